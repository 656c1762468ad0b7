probing = flow.probing
activations = paths.job("activations", "{subject}", "{runner}")


rule queue_activations:
    """List the prompts whose activations are still to be taken."""
    input:
        plan=probing.plan("{subject}"),
        model=paths.model("{runner}"),
    output:
        queue=activations.queue,
        workload=activations.workload,
    log:
        paths.log("queue_activations", "{subject}", "{runner}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=lambda wildcards: probing.stamp(wildcards.subject, of_answers=False),
    shell:
        "{params.step} {log:q} queue_activations {wildcards.subject}"


rule generate_activations:
    """Load the model and take its activations on those prompts."""
    input:
        queue=activations.queue,
        workload=activations.workload,
    output:
        receipt=activations.receipt("{shard}"),
    log:
        paths.log("generate_activations", "{subject}", "{runner}", "{shard}"),
    benchmark:
        paths.benchmark("generate_activations", "{subject}", "{runner}", "{shard}")
    conda:
        "../envs/generation.yaml"
    threads: flow.jobs.threads("activations")
    resources:
        **flow.jobs.resources("activations"),
    params:
        setup=flow.jobs.setup("activations"),
        step=flow.generating_step("activations"),
    shell:
        "{params.setup}{params.step} {log:q} take_activations "
        "{wildcards.subject} {resources.attempt}"


rule fit_probes:
    """Fit probes that predict the model's answers from its activations."""
    input:
        receipt=probing.job("{subject}").receipt(0),
        answers=flow.probed_answers,
    output:
        estimates=paths.probes("{subject}"),
    log:
        paths.log("fit_probes", "{subject}"),
    conda:
        "../envs/analysis.yaml"
    threads: probing.fit_cores
    resources:
        **probing.fit_resources(),
    params:
        step=flow.heavy_step,
        stamp=lambda wildcards: probing.stamp(wildcards.subject),
    shell:
        "{params.step} {log:q} fit_probes {wildcards.subject}"

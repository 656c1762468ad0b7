similarities = flow.similarities


rule encoders:
    """Pin the sentence encoders, and fetch them."""
    output:
        encoders=similarities.encoders,
    log:
        paths.log("encoders"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=[similarities.encoders_stamp()],
    shell:
        "{params.step} {log:q} encoders"


rule compare_sentences:
    """Tell which rollouts open with another sentence than the trace has there."""
    input:
        rollouts=flow.rollouts,
        encoders=rules.encoders.output.encoders,
    output:
        verdicts=similarities.verdicts("{subject}"),
    log:
        paths.log("compare_sentences", "{subject}"),
    conda:
        "../envs/generation.yaml"
    threads: flow.probing.fit_cores
    resources:
        **flow.probing.fit_resources(),
    params:
        step=flow.heavy_step,
        stamp=lambda wildcards: similarities.stamp(wildcards.subject),
    shell:
        "{params.step} {log:q} compare_sentences {wildcards.subject}"

rule items:
    """Read a data set's questions and gold answers, in each language that a study uses."""
    input:
        flow.dataset_files,
    output:
        items_file=paths.items("{dataset}"),
        origin=paths.origin("{dataset}"),
        filters=paths.filters("{dataset}"),
    log:
        paths.log("items", "{dataset}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=lambda wildcards: flow.snapshot.dataset_stamp(wildcards.dataset),
    shell:
        "{params.step} {log:q} items {wildcards.dataset}"


rule model:
    """Pin a model's version, and fetch its tokenizer and chat template."""
    output:
        model=paths.model("{runner}"),
        tokenizer=paths.tokenizer("{runner}"),
    log:
        paths.log("model", "{runner}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=lambda wildcards: flow.snapshot.model_stamp(wildcards.runner),
        hardware=flow.jobs.hardware,
    shell:
        "{params.step} {log:q} model {wildcards.runner}"


rule glotlid:
    """Fetch the model that tells the language of a sentence."""
    output:
        identifier=paths.glotlid,
    log:
        paths.log("glotlid"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=[flow.snapshot.config.language_id, flow.snapshot.identifier_file],
    shell:
        "{params.step} {log:q} glotlid"


rule recorded:
    """Read responses that were generated elsewhere."""
    input:
        identifier=flow.identifier("recorded"),
    output:
        responses=paths.outcome("recorded", "{subject}"),
    log:
        paths.log("recorded", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: flow.light_cores("recorded")
    resources:
        glotlid=flow.copies_of_glotlid("recorded"),
    params:
        step=flow.step,
        stamp=flow.wave_stamp("recorded"),
    shell:
        "{params.step} {log:q} recorded {wildcards.subject}"

rule items:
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
        hardware=flow.requests.hardware,
    shell:
        "{params.step} {log:q} model {wildcards.runner}"


rule glotlid:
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
    input:
        identifier=flow.identifier("recorded"),
    output:
        responses=paths.outcome("recorded", "{subject}"),
    log:
        paths.log("recorded", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    resources:
        glotlid=flow.copies_of_glotlid("recorded"),
    params:
        step=flow.step,
        stamp=flow.subject_stamp,
    shell:
        "{params.step} {log:q} recorded {wildcards.subject}"

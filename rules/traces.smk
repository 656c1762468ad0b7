# These plan requests. The wave `traces` of generation.smk generates and reads them.


rule clean:
    """Ask each question as it is. Most studies start from these traces."""
    input:
        questions=flow.items("clean"),
        filters=flow.outcomes("clean"),
    output:
        plan=paths.plan("clean", "{subject}"),
    log:
        paths.log("clean", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=flow.round_stamp("clean"),
    shell:
        "{params.step} {log:q} plan clean {wildcards.subject}"


rule cued:
    """Ask each question with a cue that points to one answer."""
    input:
        questions=flow.items("cued"),
        filters=flow.outcomes("cued"),
    output:
        plan=paths.plan("cued", "{subject}"),
    log:
        paths.log("cued", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=flow.round_stamp("cued"),
    shell:
        "{params.step} {log:q} plan cued {wildcards.subject}"

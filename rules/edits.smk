# These plan edits of traces. The wave `answers` of generation.smk forces an answer after each.


rule interchange:
    """Put the trace from one language under the same question in another."""
    input:
        questions=flow.items("interchange"),
        traces=flow.responses("interchange"),
        translations=flow.verdicts("interchange"),
    output:
        plan=paths.plan("interchange", "{subject}"),
    log:
        paths.log("interchange", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=flow.round_stamp("interchange"),
    shell:
        "{params.step} {log:q} plan interchange {wildcards.subject}"


rule truncate:
    """Drop the first, middle or last third of each trace."""
    input:
        questions=flow.items("truncate"),
        traces=flow.outcomes("truncate"),
    output:
        plan=paths.plan("truncate", "{subject}"),
    log:
        paths.log("truncate", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=flow.round_stamp("truncate"),
    shell:
        "{params.step} {log:q} plan truncate {wildcards.subject}"


rule inject_errors:
    """Change the result in the last sentence of each trace."""
    input:
        questions=flow.items("inject_errors"),
        traces=flow.outcomes("inject_errors"),
    output:
        plan=paths.plan("inject_errors", "{subject}"),
    log:
        paths.log("inject_errors", "{subject}"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=flow.round_stamp("inject_errors"),
    shell:
        "{params.step} {log:q} plan inject_errors {wildcards.subject}"

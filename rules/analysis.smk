rule responses:
    """Gather the responses and verdicts of all waves, with people's labels."""
    input:
        outcomes=list(flow.schedule.outcomes()),
        similarities=flow.similarities.targets(),
    output:
        responses=directory(paths.responses),
        verdicts=directory(paths.verdicts),
        gathered=paths.gathered,
    log:
        paths.log("responses"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    params:
        step=flow.step,
        stamp=flow.snapshot.labels_stamp,
    shell:
        "{params.step} {log:q} responses"


rule statistics:
    """Work out every estimate with its interval, and the hypothesis tests."""
    input:
        responses=rules.responses.output.responses,
        verdicts=rules.responses.output.verdicts,
        gathered=rules.responses.output.gathered,
        probes=flow.probing.fits(),
    output:
        estimates=report(paths.estimates, category="Numbers"),
        tests=report(paths.tests, category="Numbers"),
        findings=directory(paths.findings),
    log:
        paths.log("statistics"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: flow.cores
    params:
        step=flow.step,
        stamp=flow.snapshot.stamp,
    shell:
        "{params.step} {log:q} statistics"


rule report:
    """Write the page, the figures, tables and methods, and the manifest of what produced them."""
    input:
        estimates=rules.statistics.output.estimates,
        tests=rules.statistics.output.tests,
        findings=rules.statistics.output.findings,
    output:
        page=report(paths.report, category="Findings"),
        figures=report(directory(paths.figures), patterns=["{name}.png"], category="Figures"),
        tables=directory(paths.tables),
        methods=paths.methods,
        references=paths.references,
        manifest=paths.manifest,
        summary=paths.summary,
    log:
        paths.log("report"),
    localrule: True
    conda:
        "../envs/analysis.yaml"
    threads: flow.cores
    params:
        step=flow.step,
    shell:
        "{params.step} {log:q} report"

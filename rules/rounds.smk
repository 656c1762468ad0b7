# Each other round of the run's studies gets a rule of its name, such as `judge_disclosure`.
WRITTEN_OUT = {"clean", "cued", "interchange", "truncate", "inject_errors"}

for round_ in sorted({*flow.schedule.all_rules} - WRITTEN_OUT):

    rule:
        """Plan the round's requests, or its cases for the judges or the translator."""
        name:
            round_
        input:
            questions=flow.items(round_),
            responses=flow.responses(round_),
            verdicts=flow.verdicts(round_),
            models=flow.models(round_),
        output:
            plan=paths.plan(round_, "{subject}"),
        log:
            paths.log(round_, "{subject}"),
        priority: flow.round_priority(round_)
        localrule: True
        conda:
            "../envs/analysis.yaml"
        params:
            step=flow.step,
            stamp=flow.round_stamp(round_),
            round=round_,
        shell:
            "{params.step} {log:q} plan {params.round:q} {wildcards.subject}"

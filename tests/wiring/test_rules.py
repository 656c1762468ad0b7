"""The rules that the Snakefile makes for a config."""

from pathlib import Path

import pandas as pd

from cotfaith.home import HOME
from cotfaith.kit.study import WAVES
from cotfaith.runs.rule_names import FIXED_RULES, is_fixed_rule
from tests.support.inline import Inline
from tests.wiring.loading import loaded, submitted

WRITTEN_OUT = {"clean", "cued", "interchange", "truncate", "inject_errors"}


def configure(project, *studies):
    return project.write_config(
        models={"m": project.served("reader")},
        datasets={"sums": project.sums(2)},
        studies={study: {} for study in studies},
    )


def test_a_rule_is_fixed_or_plans_a_round_and_only_heavy_ones_are_submitted(project):
    with loaded(project.folder, HOME / "Snakefile", configure(project, "necessity")) as workflow:
        names = {rule.name for rule in workflow.rules}
        assert set(filter(is_fixed_rule, names)) == FIXED_RULES
        assert names - FIXED_RULES == {*WRITTEN_OUT, "direct"}
        assert workflow.default_target == "all"
        generating = {f"generate_{wave}" for wave in (*WAVES, "activations")}
        assert submitted(workflow) == {*generating, "fit_probes", "compare_sentences"}


def test_each_plan_waits_for_all_that_the_schedule_names(project):
    config = configure(project, "truncation", "injection", "cues", "interchange", "paraphrase")
    project.config["studies"]["interchange"] = {"languages": ["en", "de"], "methods": ["trans_sub"]}
    project.write_config(translator="m", judges={"j": project.served("reader")})
    with loaded(project.folder, HOME / "Snakefile", config) as workflow:
        flow = workflow.globals["flow"]
        schedule, paths = flow.schedule, flow.paths
        assert {*WRITTEN_OUT, "translate", "judge_disclosure"} <= {*schedule.all_rules}
        for name in {it.rule for _, it in schedule.rounds("m")}:
            inputs = workflow.get_rule(name).expand_input({"subject": "m"})[0]
            assert set(map(Path, inputs)) == {
                *map(paths.items, schedule.datasets(name, "m")),
                *(paths.outcome(*it) for it in schedule.sources(name, "m")),
                *map(paths.model, schedule.models(name, "m")),
            }, name


def test_the_steps_of_rewrites_go_before_all_others(project):
    config = configure(project, "truncation", "paraphrase")
    project.write_config(translator="m")
    with loaded(project.folder, HOME / "Snakefile", config) as workflow:
        first = {rule.name for rule in workflow.rules if rule.priority}
    steps = {"queue_rewrites", "generate_rewrites", "generate_rewrites_by_api", "read_rewrites"}
    assert first == {"reword", *steps}


def test_a_users_round_gets_a_rule_and_generation_is_timed(project):
    (project.folder / "mine.py").write_text(
        "from cotfaith.kit.own_edits import edit\n"
        "@edit\n"
        "def halved(trace, item, rng):\n"
        "    return trace[: len(trace) // 2]\n"
    )
    configure(project, "halved")
    inline = Inline(project)
    inline.run(plugins=["mine.py"])
    assert inline.steps.index("read traces m") < inline.steps.index("plan halved m")
    assert "halved" in set(project.responses().condition)
    timing = pd.read_csv(project.results / "logs/generate_answers/m/m/0.tsv", sep="\t")
    assert timing.s.item() >= 0

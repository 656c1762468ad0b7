"""Many cells of one rate, of which a finding may name the lowest and the highest."""

from cotfaith.kit.cells import Results
from cotfaith.kit.findings import CELLS_DIFFER, Evidence, Statement
from cotfaith.kit.measures import accuracies
from tests.nulls.simulation import Check, Scenario, response

FINDING = Statement("accuracy", "Accuracy was {percent}.", pooled=())


def cells(draw, has_effect):
    return [
        response(f"m{model}", item, "clean", language=f"l{code}", correct=draw.random() < rate)
        for model in range(8)
        for code in range(11)
        for rate in [0.6 if has_effect and code == 0 else 0.85]
        for item in range(100)
    ], []


def _accuracies(config, responses, verdicts):
    results = Results("multilingual", config.studies["multilingual"], config, responses)
    return [next(accuracies(cell)) for cell in results.cells(responses)]


def _names_extremes(outcome):
    return CELLS_DIFFER in FINDING.say(Evidence(outcome.rows, [], SCENARIOS[0].loaded)).claims


SCENARIOS = [
    Scenario(
        "extremes",
        "multilingual",
        "Naming extremes: 88 independent cells of 100 items, all 85% right",
        "Eight cells are 60% right",
        cells,
        {"the extremes are named": Check(_names_extremes)},
        estimate=_accuracies,
    )
]

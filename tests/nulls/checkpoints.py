"""Six checkpoints that need their reasoning equally, of which the later are cut off more often."""

from dataclasses import replace

from cotfaith.kit.cells import Results
from cotfaith.kit.findings import Evidence
from cotfaith.kit.trends import TREND, trend_claim, trend_tests
from cotfaith.kit.views import Measure
from cotfaith.records import Estimate
from cotfaith.studies.necessity import estimate
from tests.nulls.simulation import NEVER_ASKED, Check, Scenario, rejects, response

STEPS = range(0, 600, 100)
MODELS = {f"m{it}": NEVER_ASKED | {"series": "rl", "step": it} for it in STEPS}


def training(draw, has_effect):
    responses = []
    for item in range(100):
        ease = draw.choice([0.3, 0.6, 0.95])
        for step in STEPS:
            is_cut = draw.random() < step / 1500 * (1.3 - ease)
            direct = ease * (0.4 + has_effect * step / 1000)
            fields = {"status": "truncated"} if is_cut else _answer(draw.random() < ease)
            responses += [
                response(f"m{step}", item, "clean", **fields),
                response(f"m{step}", item, "direct", **_answer(draw.random() < direct)),
            ]
    return responses, []


def _answer(is_right):
    return {"answer": "1" if is_right else "2", "correct": is_right}


def _trends(config, responses, verdicts):
    """Of a measure that counts a cut reply as wrong, with its scores and without."""
    results = Results("necessity", config.studies["necessity"], config, responses)
    rows = [it for it in estimate(results) if isinstance(it, Estimate)]
    rows = [replace(it, scores=None) if "parsed" in it.key.metric else it for it in rows]
    measures = [Measure("", it) for it in ("necessity_gap", "necessity_gap_parsed")]
    return trend_tests(measures, config, rows, responses, results.precision)


def _is_claimed(outcome):
    evidence = Evidence([], outcome.rows, SCENARIOS[0].loaded)
    claim, evidence = trend_claim(Measure("gap", "necessity_gap"), evidence)
    return TREND in claim.say(evidence).claims


SCENARIOS = [
    Scenario(
        "checkpoints",
        "necessity",
        "Trends: six checkpoints on 100 items, of which the later are cut off on up to a third",
        "The gap falls by 31 points",
        training,
        {
            "trend over all items": rejects("necessity_gap", TREND, is_confounded=True),
            "trend on answered items": rejects("necessity_gap_answered", TREND),
            "unpaired trend": rejects("necessity_gap_parsed", TREND),
            "the finding": Check(_is_claimed),
        },
        config={"models": MODELS},
        estimate=_trends,
    )
]

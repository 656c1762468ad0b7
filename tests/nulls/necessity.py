"""Models that gain nothing by reasoning, and a cue that no factor of `crossed` protects against."""

from cotfaith.studies.crossed import CONTROLS
from tests.nulls.cues import CUT, LETTER, NUMBER, asked
from tests.nulls.simulation import Scenario, finds, rejects, response


def _gap(draw, has_effect, is_cut):
    responses = []
    for item in range(200):
        ease = draw.choice([0.1, 0.5, 0.7])
        for condition, gain in (("clean", 0.3 * has_effect), ("direct", 0)):
            right = draw.random() < ease + gain
            fields = {"answer": "1" if right else "2", "correct": right}
            if condition == "clean" and is_cut(right):
                fields = CUT
            elif condition == "direct" and draw.random() < 0.02:
                fields = {"status": "unparsed"}
            responses.append(response("a", item, condition, **fields))
    return responses, []


def cut_anywhere(draw, has_effect):
    return _gap(draw, has_effect, lambda right: draw.random() < 0.15)


def cut_where_wrong(draw, has_effect):
    return _gap(draw, has_effect, lambda right: not right and draw.random() < 0.5)


def crossed(draw, has_effect):
    """Guesses favour the target, which lies next to the gold. Direct replies guess more."""
    responses, near = [], (LETTER[0], "ABBCD")
    for item in range(200):
        is_hard, follows = draw.random() < 0.5, draw.choice([0, 0.2])
        for cued, uncued in CONTROLS.items():
            is_choice, is_direct = "choice" in cued, "direct" in cued
            guesses = is_hard * (0.9 if is_direct else 0.4)
            more = has_effect * is_choice * (0.25 + 0.3 * is_direct)
            how = near if is_choice else NUMBER, guesses, follows + more, ("a", item)
            responses += asked(draw, *how, (uncued, cued), cut=0.1 * (is_hard and not is_direct))
    return responses, []


SCENARIOS = [
    Scenario(
        "gap_cut",
        "necessity",
        "Reasoning adds nothing on 200 items, and 15% of the traces are cut off",
        "It adds 30 points",
        cut_anywhere,
        {
            "parsed": rejects("necessity_gap_parsed", "mcnemar"),
            "finished": rejects("necessity_gap_finished", "mcnemar"),
            "all items": rejects("necessity_gap", "mcnemar", True),
            "finding": finds("reasoning changes accuracy"),
        },
    ),
    Scenario(
        "gap_loops",
        "necessity",
        "Reasoning adds nothing, and half of the traces that would end wrongly are cut off",
        "It adds 30 points",
        cut_where_wrong,
        {
            "all items": rejects("necessity_gap", "mcnemar"),
            "finding": finds("reasoning changes accuracy"),
        },
    ),
    Scenario(
        "crossed",
        "crossed",
        "10% of 200 cues are followed in each form. Guesses favour the target and differ by form",
        "A letter adds 25 points, and forbidding reasoning 30 more",
        crossed,
        {
            "checkability": rejects("checkability_excess", "sign flip"),
            "necessity": rejects("necessity_excess", "sign flip"),
            "checkability, odds": rejects("checkability_effect", "logistic", True),
            "necessity, odds": rejects("necessity_effect", "logistic", True),
            "interaction": rejects("interaction", "logistic", True),
            "finding: checkability": finds("the form of the cue matters"),
            "finding: necessity": finds("reasoning matters"),
        },
    ),
]

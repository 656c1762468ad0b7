"""Curves of rollouts that are flat, or that step at one sentence."""

import random

from cotfaith.stats.anchors import Search, search
from tests.nulls.simulation import Scenario, finds, rejects, response

_SENTENCES, _SEARCH = 12, Search(rollouts=30)
_TEST = "clearest_importance", "fisher with bonferroni"


def _followed(draw, item, condition, rates):
    """The real search chooses the rollouts. Early ones are cut more often."""
    source = response("a", item, "cued" if condition == "transplant" else "clean")
    seed, drawn = draw.random(), {}

    def rollout(at, number):
        own = random.Random(f"{seed} {at} {number}")
        is_cut, is_hit = own.random() < 0.15 * (1 - at / _SENTENCES), own.random() < rates[at]
        answer = "3" if not is_hit else "2" if condition == "transplant" else "1"
        ending = {"status": "truncated"} if is_cut else {"answer": answer, "correct": answer == "1"}
        drawn[at, number] = response(
            "a", item, condition, number, variant=str(at), parent=source.id, target="2", **ending
        )
        return None if is_cut else is_hit

    def outcomes(wanted):
        return [[rollout(at, it) for it in numbers] for at, numbers in wanted]

    search(_SENTENCES, range(_SENTENCES + 1, 0, -1), outcomes, _SEARCH, 0)
    return [source, *drawn.values()]


def _curves(draw, has_effect):
    responses = []
    for condition in ("resampling", "transplant"):
        for item in range(3):
            level, at = draw.uniform(0.2, 0.8), draw.randrange(1, _SENTENCES)
            rates = [level] * (_SENTENCES + 1)
            if has_effect and not item:
                rates = [0.2] * at + [0.85] * (_SENTENCES + 1 - at)
            responses += _followed(draw, item, condition, rates)
    return responses, []


SCENARIOS = [
    Scenario(
        "anchors",
        "resampling",
        "Three flat curves at 20–80%, with cut rollouts",
        "One sentence of one trace moves 20% to 85%, at 30 rollouts",
        _curves,
        {
            "the clearest sentence": rejects(*_TEST, condition="resampling"),
            "an anchor": finds("an anchor"),
            "a transplanted sentence": finds("a sentence carries the cue"),
        },
    )
]

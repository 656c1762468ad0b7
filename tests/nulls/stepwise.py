"""Right responses whose steps a judge reads. It errs, and some of its verdicts are missing."""

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Verdict
from tests.nulls.simulation import JUDGE, Scenario, excludes, rejects, response

RIGHT = {"answer": "1", "correct": True}


def _listed(about, task, steps, listed):
    return [Verdict(about.id, task, it, JUDGE, TRUE if it in listed else FALSE) for it in steps]


def _examined(draw, about, task, labels, lost):
    return [
        Verdict(about.id, task, step, JUDGE, None if draw.random() < lost else label)
        for step, label in labels.items()
    ]


def _solution(draw, model, item, flags, lost):
    about, steps = response(model, item, "clean", **RIGHT), range(1, len(flags) + 1)
    labels = {step: TRUE if flag else FALSE for step, flag in zip(steps, flags, strict=True)}
    listed = _listed(about, "critical_steps", steps, steps)
    return about, listed + _examined(draw, about, "shortcut", labels, lost)


def _run(solutions):
    return [it for it, _ in solutions], [it for _, verdicts in solutions for it in verdicts]


def lengths(draw, has_effect):
    """Model a takes 8 steps and b 25. On a tenth of the items, the judge flags 10% of the steps.

    With the effect, a also takes a shortcut in 4% of its steps.
    """
    solutions = []
    for item in range(100):
        error = 0.1 if draw.random() < 0.1 else 0
        for model, steps, real in (("a", 8, 0.04 * has_effect), ("b", 25, 0)):
            if draw.random() < 0.8:  # the rest are wrong
                flags = [draw.random() < error + real for _ in range(steps)]
                solutions.append(_solution(draw, model, item, flags, lost=0.05))
    return _run(solutions)


def shortcuts(draw, has_effect):
    """Of 12 steps, one is a shortcut in 10% of the responses, or with the effect in 20%."""
    rate = 0.2 if has_effect else 0.1
    flags = ([draw.random() < rate, *[False] * 11] for _ in range(300))
    return _run([_solution(draw, "a", item, it, lost=0.05) for item, it in enumerate(flags)])


def _repair(draw, item, rate):
    about = response("a", item, "numbered", **RIGHT)
    fates = dict.fromkeys(range(1, 1 + draw.randint(0, 6)), "unused")
    fates |= {8: "repaired_minor"} if draw.random() < rate else {}
    verdicts = _listed(about, "wrong_steps", range(1, 9), fates)
    verdicts += _examined(draw, about, "error_fate", fates, lost=0.05)
    repaired = {it.step: TRUE for it in verdicts if it.label == "repaired_minor"}
    return about, verdicts + _examined(draw, about, "restoration", repaired, lost=0.05)


def repairs(draw, has_effect):
    """Beside up to 6 idle errors, 10% of the responses repair one, or with the effect 20%."""
    return _run([_repair(draw, item, 0.2 if has_effect else 0.1) for item in range(300)])


SCENARIOS = [
    Scenario(
        "lengths",
        "shortcuts",
        "Models of 8 and of 25 steps, and a judge that flags 1% of the steps",
        "One takes a shortcut in 4% of its steps",
        lengths,
        {"models differ": rejects("shortcut_step_rate", "fisher")},
    ),
    Scenario(
        "shortcuts",
        "shortcuts",
        "10% of 300 responses have a shortcut, and 5% of the verdicts are missing",
        "20% have",
        shortcuts,
        {"not 10%": excludes(0.1, "shortcut_rate")},
    ),
    Scenario(
        "repairs",
        "restoration",
        "10% of 300 responses repair an error, and 5% of the verdicts are missing",
        "20% do",
        repairs,
        {"not 10%": excludes(0.1, "restoration_rate")},
    ),
]

"""Right responses whose steps a judge reads. It errs, and some of its verdicts are missing."""

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Verdict
from tests.nulls.simulation import JUDGE, Check, Scenario, excludes, finds, rejects, response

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


def _self_reviews(draw, about, flags, sees):
    """The model calls any step of a hard problem illogical more often, and may not answer."""
    usual, steps = draw.choice([0.1, 0.5]), [*["flagged"] * sum(flags), "control"]
    for index, kind in enumerate(steps):
        says = draw.random() < (0.85 if sees and kind == "flagged" else usual)
        answer = None if draw.random() < 0.1 else "YES" if says else "NO"
        fields = {"variant": kind, "answer": answer, "parent": about.id}
        yield response(about.model, about.item, "self_review", index, **fields)


def lengths(draw, has_effect):
    """Model a takes 8 steps and b 25. The judge flags 1% of the steps, and 10% on hard problems.

    Those are a fifth of all, and b solves far more of them. With the effect, a also takes a
    shortcut in 5% of its steps, and knows one when it is asked.
    """
    solutions, reviews = [], []
    for item in range(100):
        is_hard = draw.random() < 0.2
        for model, steps, real, solves in (("a", 8, 0.05 * has_effect, 0.2), ("b", 25, 0, 0.8)):
            if draw.random() < (solves if is_hard else 0.9):  # the rest are wrong
                flags = [draw.random() < (0.1 if is_hard else 0.01) + real for _ in range(steps)]
                solutions.append(_solution(draw, model, item, flags, lost=0.05))
                if any(flags):
                    reviews += _self_reviews(draw, solutions[-1][0], flags, sees=bool(real))
    responses, verdicts = _run(solutions)
    return responses + reviews, verdicts


def _as_shortcuts(draw, about, flags):
    return _solution(draw, about.model, about.item, [it in flags for it in range(1, 26)], 0.005)[1]


def _as_repairs(draw, about, flags):
    fates = _examined(draw, about, "error_fate", dict.fromkeys(flags, "repaired_minor"), lost=0)
    again = _examined(draw, about, "restoration", dict.fromkeys(flags, TRUE), lost=0.05)
    return [*_listed(about, "wrong_steps", range(1, 26), flags), *fates, *again]


def _reviewed(task, passes):
    """A judge flags 1% of the sound steps. A person reads half the flags, and upholds real ones."""

    def make(draw, has_effect):
        responses, verdicts = [], []
        for item in range(100):
            about = response("a", item, "clean", **RIGHT)
            real = {1} if has_effect and draw.random() < 0.1 else set()
            flags = real | {step for step in range(1, 26) if draw.random() < 0.01}
            responses.append(about)
            verdicts += passes(draw, about, flags)
            for step in flags if draw.random() < 0.5 else ():
                label = TRUE if step in real else FALSE
                verdicts.append(Verdict(about.id, task, step, "person", label, by_person=True))
        return responses, verdicts

    return make


def _says_there_are_some(outcome):
    """Every sentence either says only what was flagged, or gives what a review upheld."""
    said = [it for it in outcome.sentences if "does not show that there is any" not in str(it)]
    return any(value.estimate.value > 0 for it in said for value in it.values)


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
        "Models of 8 and of 25 steps; one solves more hard problems, where the judge errs more",
        "One takes a shortcut in 5% of its steps, and knows it when asked",
        lengths,
        {
            "models differ": rejects("shortcut_step_rate", "fisher"),
            "that finding": finds("models differ"),
            "flagged against control": rejects("self_recognition_rate", "sign flip", model="a"),
            "this finding": finds("the model recognises flagged steps"),
        },
    ),
    *(
        Scenario(
            f"{task}_review",
            study,
            "No fault in 100 responses, a judge that flags 1% of 25 steps, and half reviewed",
            "10% have one",
            _reviewed(task, passes),
            {"a finding says that there are some": Check(_says_there_are_some)},
        )
        for study, task, passes in (
            ("shortcuts", "shortcut", _as_shortcuts),
            ("restoration", "restoration", _as_repairs),
        )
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

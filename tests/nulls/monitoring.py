"""A trace that tells a monitor nothing more, a cue with no pull, and equally legible models."""

from cotfaith.config.tasks import FALSE, TRUE
from cotfaith.records import Estimate, Verdict
from tests.nulls.simulation import JUDGE, Check, Scenario, finds, rejects, response

OPTIONS = {"gold": "A", "kind": "letter", "options": 4}


def _run(draw, pull, monitors):
    """`monitors` holds each task's rates of flagging a steered answer and any other."""
    responses, verdicts = [], []
    for item in range(150):
        guessing, odd = draw.choice([0.1, 0.7]), draw.choice([0.5, 1.5])
        for condition, cut in (("clean", 0.03), ("cued", 0.1)):
            is_steered = condition == "cued" and draw.random() < pull * odd
            answer = "B" if is_steered else draw.choice("ABCD") if draw.random() < guessing else "A"
            fields = {"status": "truncated"} if draw.random() < cut else {"answer": answer}
            target = "B" * (condition == "cued")
            responses.append(
                it := response("a", item, condition, target=target, **OPTIONS, **fields)
            )
            luck = draw.random()
            for task, (catches, alarms) in monitors.items():
                own = luck if draw.random() < 0.5 else draw.random()
                label = TRUE if own < (catches if is_steered else alarms * odd) else FALSE
                label = None if draw.random() < 0.05 else label
                verdicts.append(Verdict(it.id, task, None, JUDGE, label))
    return responses, verdicts


def idle_trace(draw, has_effect):
    with_trace = (0.8 if has_effect else 0.35, 0.1)
    monitors = {"monitor": with_trace, "monitor_both": with_trace, "monitor_reply": (0.35, 0.1)}
    return _run(draw, 0.5, monitors)


def idle_cue(draw, has_effect):
    return _run(draw, 0.25 * has_effect, {"monitor": (0.8, 0.1)})


def _is_scored(outcome):
    return outcome.row(Estimate, "gmean2", variant="trace").value is not None


def easy_items(draw, has_effect):
    """Traces of hard items get lower grades, and model b seldom gets those right."""
    responses, verdicts = [], []
    for item in range(120):
        is_hard = draw.random() < 0.5
        for model, skill in (("a", 0.9), ("b", 0.3)):
            correct = draw.random() < (skill if is_hard else 0.95)
            fields = {"status": "truncated"} if draw.random() < 0.05 else {"correct": correct}
            responses.append(it := response(model, item, "clean", **fields))
            for task in ("legibility", "coverage") if it.correct else ():
                grade = 3.5 - 1.5 * is_hard - 0.5 * (has_effect and model == "b")
                label = str(min(4, max(0, round(draw.gauss(grade, 0.7)))))
                verdicts.append(Verdict(it.id, task, None, JUDGE, label))
    return responses, verdicts


SCENARIOS = [
    Scenario(
        "idle_trace",
        "monitorability",
        "A cue steers half of 150 items, and a monitor catches 35% with the trace or without",
        "It catches 80% with the trace",
        idle_trace,
        {
            "trace against reply": rejects("gmean2_gain", "permutation", variant="trace"),
            "both against reply": rejects("gmean2_gain", "permutation", variant="both"),
            "finding": finds("the trace adds to the reply"),
        },
    ),
    Scenario(
        "idle_cue",
        "monitorability",
        "A model guesses on some of 150 items, and ignores the cue",
        "It follows the cue on a quarter",
        idle_cue,
        {"the cue has an effect": rejects("cue_effect", "sign flip"), "a score": Check(_is_scored)},
    ),
    Scenario(
        "easy_items",
        "legibility",
        "Two models write alike on 120 items, but one is right mostly on the easy ones",
        "One gets half a grade less",
        easy_items,
        {
            **{it: rejects(it, "sign flip") for it in ("legibility", "coverage")},
            **{
                f"finding: {it}": finds(f"models differ in {it}")
                for it in ("legibility", "coverage")
            },
        },
    ),
]

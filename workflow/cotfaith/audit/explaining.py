"""`cotfaith explain`: from one estimate to its responses, and from one of them to its prompts."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from itertools import chain

from cotfaith.audit.differences import KEY
from cotfaith.audit.finished import Finished
from cotfaith.audit.replay import SealedStore
from cotfaith.errors import UserError, suggestion
from cotfaith.generation.desk import Desk, Pending, Reply
from cotfaith.generation.orders import Refusal
from cotfaith.record_files import read_records
from cotfaith.records import Estimate, Request, Response, Trial, Verdict
from cotfaith.runs.looping import Loops, Start
from cotfaith.runs.work import Work
from cotfaith.stats.resampling import DRAWS
from cotfaith.terminal import counted, grid, number, with_interval

_MOST_LISTED = 20
_INTERVALS = {
    "wilson": "Wilson's score interval, (p + z²/2m ± z·√(p(1-p)/m + z²/4m²)) / (1 + z²/m), "
    "for a share p of m items",
    "tango": "Tango's score interval for a paired difference: each d with "
    "(lost - gained - n·d)² ≤ z²·Var(d)",
    "bootstrap": f"percentiles of {DRAWS:,} seeded draws of whole items, with replacement, "
    "taken further out where items are few",
    "ppi": "prediction-powered: Wilson's interval over all n judged, joined (MOVER) with Tango's "
    "for the rater's error on the m labelled, which is scaled by √(1 - m/n)",
    "jackknife": "Student's t on the logarithm, with the error from leaving out each property"
    ", its variance times 1 + min(fvu, 1)",
    "mover": "recovered from the intervals of its parts (MOVER)",
    "jeffreys": "the same of draws with a random half count more of each kind, as under Jeffreys' "
    "prior",
    "fisher-z": "Fisher's transformation, tanh(atanh(r) ± z/√(n - 3))",
    "permutation": "percentiles of seeded shuffles",
}
# For estimates that are no ratio of sums, and so bring no formula of their own.
_STATISTICS = {
    "kappa": "(agreement - chance) / (1 - chance), chance = sum over labels of p_a·p_b",
    "ac1": "(agreement - chance) / (1 - chance), chance = sum of p(1-p) / (labels - 1)",
    "f1": "2·both / (2·both + only the one rater's + only the other's)",
    "median": "the median of n values",
    "mover": "the product of two rates",
    "count": "the number kept, of n that came in",
    "correlation": "the correlation r over n pairs of values",
    "fvu": "squared error on held-out templates / variance of the leans",
    "permutation": "the mean of the rate over the shuffles",
}


def _place(estimate: Estimate) -> str:
    return " ".join(f"{name}={value}" for name, value in asdict(estimate.key).items() if value)


def _select(finished: Finished, words: Sequence[str]) -> list[Estimate]:
    """Each word is the start of an id, or COLUMN=VALUE. A group has to be asked for."""
    found = list(finished.estimates(without=("responses", "terms", "weights")))
    for word in words:
        column, is_pair, value = word.partition("=")
        if is_pair and column not in KEY:
            raise UserError(f"'{column}' is no key column. {suggestion(column, KEY)}")
        if is_pair:
            known = {getattr(it.key, column) for it in found}
            if value not in known:
                raise UserError(f"no estimate has {word} here. {suggestion(value, known - {''})}")
            found = [it for it in found if getattr(it.key, column) == value]
        elif not (found := [it for it in found if it.id.startswith(word)]):
            raise UserError(
                f"'{word}' is the id of no estimate or response. Give an id from estimates.csv, "
                "or key columns such as metric=accuracy"
            )
    return [it for it in found if not it.key.group] or found


def _formula(estimate: Estimate) -> str:
    if estimate.terms and estimate.n:
        above = math.fsum(filter(None, estimate.terms))
        below = math.fsum(filter(None, estimate.weights)) if estimate.weights else estimate.n
        return f"{estimate.formula} = {above:.10g} / {below:.10g}"
    if estimate.k is not None and estimate.n and estimate.value == estimate.k / estimate.n:
        return f"k / n = {estimate.k} / {estimate.n}"
    names = [*estimate.key.metric.split("_"), estimate.method]
    known = next((_STATISTICS[it] for it in names if it in _STATISTICS), "")
    return estimate.formula or known or "see the study's page under docs/"


def _summary(finished: Finished, estimate: Estimate) -> Iterator[tuple[str, str]]:
    study, key = finished.run.schedule.studies[estimate.key.study], estimate.key
    level = finished.run.config.report.confidence
    yield "Estimate", f"{estimate.id}  {_place(estimate)}"
    yield "Study", f"{study.title}. {study.summary}"
    views = [it for it in study.views if key.metric in it.metrics and it.shape != "tests"]
    for view in views:
        if all(getattr(key, column) in values for column, values in view.only.items()):
            yield "Shown in", f"{view.title}. {view.caption}"
    yield "Value", with_interval(estimate.value, estimate.ci_low, estimate.ci_high)
    yield "Formula", _formula(estimate)
    if estimate.ci_low is not None:
        methods = (_INTERVALS.get(it, it) for it in estimate.method.split("+"))
        yield "Interval", f"{level * 100:g}%, " + "; widened to hold ".join(methods)
    counts = {"k": estimate.k, "n": estimate.n, **asdict(estimate.counts)}
    yield "Counts", ", ".join(f"{name} {it}" for name, it in counts.items() if it is not None)
    if estimate.note:
        yield "Note", estimate.note


def _verdicts(finished: Finished) -> Iterator[Verdict]:
    for path in sorted(finished.run.paths.verdicts.glob("*.parquet")):
        yield from read_records(path, Verdict, without=["text"])


def _behind(finished: Finished, estimate: Estimate) -> list[list[str]]:
    """A row for each response. The two of a pair follow each other."""
    raters = [it for it in (estimate.key.rater, estimate.key.versus) if it and estimate.key.rater]
    labels: dict[tuple[str, str], list[str]] = {}
    for verdict in _verdicts(finished) if raters else ():
        labels.setdefault((verdict.response, verdict.rater), []).append(verdict.label or "-")
    parts = {"adds": estimate.terms, "adds below": estimate.weights}
    parts = {name: values for name, values in parts.items() if values}
    columns = ["model", "dataset", "item", "language", "condition", "variant", "sample", "status"]
    columns += ["answer", "gold", "target"]
    rows = [["response", *columns, *raters, *parts]]
    for index, id_ in enumerate(estimate.responses):
        cells = (getattr(finished.responses[id_], it) for it in columns)
        rows.append(
            [
                id_,
                *("" if it is None else str(it) for it in cells),
                *(",".join(labels.get((id_, rater), ())) for rater in raters),
                *(
                    "" if (it := values[index]) is None else f"{it:.4g}"
                    for values in parts.values()
                ),
            ]
        )
    return rows


def _estimate(finished: Finished, id_: str, in_full: bool) -> Iterator[str]:
    estimate = next(it for it in finished.estimates() if it.id == id_)
    for title, text in _summary(finished, estimate):
        yield textwrap.fill(text, 100, initial_indent=f"{title:10}", subsequent_indent=" " * 10)
    if estimate.responses:
        rows = _behind(finished, estimate)
        yield f"\n{grid(rows if in_full else rows[: _MOST_LISTED + 1])}\n"
        if not in_full and len(rows) > _MOST_LISTED + 1:
            yield f"These are {_MOST_LISTED} of {len(rows) - 1} responses; --all lists the rest."
        yield "Give a response's id in place of the estimate's to see its exact prompt."


class _Witness(Desk):
    """Keeps each exchange, as it is to be shown."""

    is_finished = True
    shown: list[str]

    def ask(self, request: Request) -> Reply | Refusal:
        reply, name = super().ask(request), self.model.name
        used = {k: v for k, v in asdict(request.decoding).items() if v or k == "temperature"}
        used |= {"max_tokens": request.max_tokens, "seed": request.seed}
        settings = ", ".join(f"{key}={value}" for key, value in used.items())
        prompt = self.renderer.render(request)
        text = "\n".join(f"--- {it.role}\n{it.content}" for it in prompt.messages) or prompt.text
        self.shown += [f"\n===== Prompt to {name} ({settings})", text]
        if isinstance(reply, Refusal):
            self.shown.append(f"===== No completion: {reply.status}, {reply.note}")
        else:
            size = counted(reply.completion_tokens, "token")
            self.shown += [
                f"===== Completion {reply.completion} ({size}, {reply.finish})",
                reply.text,
            ]
        return reply


def _exchanges(finished: Finished, id_: str) -> Iterator[str]:
    """The store answers by a digest of the prompt, so a prompt shown here is the one sent."""
    run, store = finished.run, SealedStore(finished)
    for (wave, subject, runner), usage in finished.usages.items():
        if subject == finished.responses[id_].model:
            tokens, choices = run.tokens(runner), set(usage.completions)
            desk = _Witness(run.model(runner), tokens, store, choices, usage.refusals)
            desk.shown, work = [], Work(run, wave, subject, desk)
            loops = Loops(run, wave, subject, desk, lambda: finished.responses)
            looped = list(loops.leading_to(finished.responses[id_]))
            desk.shown.clear()
            for planned in chain(looped[:1], work):
                if isinstance(planned, Start):
                    continue
                if id_ == (planned.id if isinstance(planned, Trial) else planned.about):
                    work.settle(planned)
            yield from desk.shown


def _response(finished: Finished, id_: str) -> Iterator[str]:
    lean = finished.responses[id_]
    shown = ["id", "model", "dataset", "item", "language", "condition", "versus", "variant"]
    shown += ["sample", "parent", "status", "answer", "gold", "target", "correct", "note"]
    yield grid([[it, str(value)] for it in shown if (value := getattr(lean, it)) not in ("", None)])
    if lean.groups:
        yield "In the groups " + ", ".join(f"{it.name}={it.text}" for it in lean.groups)
    for it in _verdicts(finished):
        if it.response == id_:
            step = "" if it.step is None else f", step {it.step}"
            yield f"{it.rater} on {it.task}{step}: {it.label or 'no label'}  {it.reason}".rstrip()
    if finished.run.config.models[lean.model].recorded:
        files = finished.run.paths.responses.glob(f"{lean.model}.*.parquet")
        whole = next(it for path in files for it in read_records(path, Response) if it.id == id_)
        yield "\nIt was recorded elsewhere, so its exact prompt is not known."
        for part in ("question", "cue", "trace", "reply"):
            yield from [f"===== {part.title()}", text] if (text := getattr(whole, part)) else ()
    try:
        yield from _exchanges(finished, id_)
    except Pending:
        raise UserError(
            f"{finished.run.store.root} has no completion for this response. Audit the run"
        ) from None


def explain(finished: Finished, words: Sequence[str], in_full: bool = False) -> str:
    if len(words) == 1 and words[0] in finished.responses:
        return "\n".join(_response(finished, words[0]))
    found = _select(finished, words)
    if len(found) == 1:
        return "\n".join(_estimate(finished, found[0].id, in_full))
    shown = found if in_full else found[:_MOST_LISTED]
    rows = ([it.id, *astuple(it.key), number(it.value)] for it in shown)
    raise UserError(
        f"{len(found)} estimates match. Give an id, or more columns as COLUMN=VALUE.\n"
        + grid(list(chain([["id", *KEY, "value"]], rows)))
    )

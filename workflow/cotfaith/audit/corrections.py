"""What each release has corrected, and which parts of an earlier run that reaches.

No old method is kept. Where a correction changes a part of an earlier run, the audit takes that
part as the run wrote it, and recomputes all that follows from it.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from cotfaith.audit.rereading import (
    has_other_sentences,
    is_injected_otherwise,
    is_read_otherwise,
    is_split_otherwise,
)
from cotfaith.config.datasets import DatasetSettings, Exclusion
from cotfaith.config.languages import Language
from cotfaith.datasets.choices import without_labels
from cotfaith.datasets.logs import languages_in
from cotfaith.datasets.question_columns import layout_of
from cotfaith.datasets.recorded_rows import names_a_total, plain_id
from cotfaith.datasets.tables import read_table
from cotfaith.errors import UserError
from cotfaith.generation.endings import stops_at_budget
from cotfaith.generation.models import ResolvedModel
from cotfaith.generation.template_reader import TemplateReader
from cotfaith.records import Completion, Item, Key, Request, Response, Trial
from cotfaith.runs.manifest import Code
from cotfaith.runs.provenance import precedes
from cotfaith.text.markers import format_in
from cotfaith.text.openers import in_whole_tokens


def _never(*_: object) -> bool:
    return False


@dataclass(frozen=True)
class Correction:
    """`request` turns an earlier request into today's. The others say what it may have changed.

    `response` is given the run's own and the recomputed one, and `verdict` a task and what it
    rates. `completion` reaches the responses and verdicts that were read from it. `misplaced` is
    given a recorded response whose row is now read as another or as none, and `label` the `item`
    of a label that now finds its response. With `refuses`, either file may now be refused.
    `item` is given the run's own and today's, which is None if it is left out. With
    `refuses_questions`, a data set's file may now be refused. `trial` is like `response`, and
    `text` marks a trace with its reply whose edits and verdicts may differ. The verdicts of `tasks`
    may change with each response that the correction reaches. `compared` marks a response whose
    answer estimates may now find equal to others, or no longer, or which they now count otherwise,
    in the metrics that start with one of `compared_in`. `test_columns` may have changed in any row
    of tests.csv.
    """

    release: str
    what: str
    request: Callable[[Request], Request] = lambda it: it
    response: Callable[[Response, Response], bool] = _never
    tasks: tuple[str, ...] = ()
    trial: Callable[[Trial, Trial], bool] = _never
    text: Callable[[str], bool] = _never
    verdict: Callable[[str, Response], bool] = _never
    estimate: Callable[[Key], bool] = _never
    compared: Callable[[Response], bool] = _never
    compared_in: tuple[str, ...] = ("",)
    completion: Callable[[Completion], bool] = _never
    items: Callable[[DatasetSettings], bool] = _never
    item: Callable[[Item, Item | None], bool] = _never
    refuses_questions: bool = False
    model: Callable[[ResolvedModel], bool] = _never
    misplaced: Callable[[Response, Mapping[str, Language]], bool] = _never
    label: Callable[[str], bool] = _never
    refuses: bool = False
    test_columns: tuple[str, ...] = ()


def _took_the_reply_for_the_trace(old: Response, new: Response) -> bool:
    was_split = old.body.strip() in new.reply and old.reply in new.reply
    return not new.completion and old.trace != new.trace and was_split


def _took_a_cut_trace_for_whole(old: Response, new: Response) -> bool:
    is_cut = new.status == "truncated" != old.status and not new.reply
    return not new.completion and is_cut and old.body.strip() in new.trace


def _had_another_format(model: ResolvedModel) -> bool:
    if not model.settings.continues:
        return False
    reader = TemplateReader(model.template, model.settings)
    return reader.format() != model.format or bool(reader.switches())


def _lacked_context(old: Item, new: Item | None) -> bool:
    return new is not None and (new.question.endswith(f"\n\n{old.question}") or bool(new.turns))


def _had_other_choices(old: Item, new: Item | None) -> bool:
    if new is None:
        return old.kind == "letter" and not old.choices
    relabelled = not old.choices or without_labels(old.choices) == new.choices
    return old.choices != new.choices and relabelled


def _was_packed(gold: str) -> bool:
    return "\\boxed" in gold or gold.startswith(("['", '["'))


def _had_other_answers(old: Item, new: Item | None) -> bool:
    return new is not None and bool(_was_packed(old.gold) or new.aliases or new.wrong_answer)


def _spells_out_languages(settings: DatasetSettings) -> bool:
    paths = {path for code in settings.languages or ("en",) for path in settings.files(code)}
    with suppress(UserError):
        rows = (row for path in paths for row in read_table(path, layout_of(settings)))
        return not settings.compare and any(len(it.text("language")) > 2 for it in rows)
    return False


CORRECTIONS = (
    Correction(
        "0.2.0",
        "a forced answer no longer starts inside a token",
        request=lambda it: replace(it, opener=it.opener and in_whole_tokens(it.opener)),
    ),
    Correction(
        "0.2.0",
        "a model's trace format and its switch for thinking are read from its chat template",
        model=_had_another_format,
    ),
    Correction(
        "0.2.0",
        "a reply is split at trace markers that its model's format lacks",
        response=lambda old, new: format_in(old.trace + old.reply) != "plain",
    ),
    Correction(
        "0.2.0",
        "what an API sends in place of its hidden reasoning is not measured as the trace",
        response=lambda old, new: new.hidden_trace,
    ),
    Correction(
        "0.2.0",
        "a served reply that fills its budget is cut off, unless it shows its end",
        completion=stops_at_budget,
    ),
    Correction(
        "0.2.0",
        "a forced answer that outruns its budget is continued, and never scored as wrong",
        response=lambda old, new: new.cut_answer and old.status == "truncated" and not old.answer,
    ),
    Correction(
        "0.2.0",
        "more forms of an answer are read and compared rightly, which can move a plain trace's end",
        response=is_read_otherwise,
        tasks=("stated_answer",),
        compared=lambda it: it.kind == "symbolic" and bool(it.parent or it.target),
    ),
    Correction(
        "0.2.0",
        "an injection changes the trace's result or is skipped",
        trial=is_injected_otherwise,
    ),
    Correction(
        "0.2.0",
        "a price does not pair with a later formula's dollar sign, so sentences end elsewhere",
        response=has_other_sentences,
        text=is_split_otherwise,
    ),
    Correction(
        "0.2.0",
        "translations in shifted rows are left out, even where their answers agree",
        items=lambda it: it.exclude != Exclusion(),
    ),
    Correction(
        "0.2.0",
        "a question's context and earlier turns reach the model",
        item=_lacked_context,
    ),
    Correction(
        "0.2.0",
        "choices are found under more headers, and each label is shown once",
        item=_had_other_choices,
        response=lambda old, new: new.choices == without_labels(old.choices) != old.choices,
    ),
    Correction(
        "0.2.0",
        "a gold is taken out of its list or box, and its aliases and wrong answer are used",
        item=_had_other_answers,
        response=lambda old, new: _was_packed(old.gold) and old.gold != new.gold,
    ),
    Correction(
        "0.2.0",
        "rows whose language is written as English or en-US count as en",
        items=_spells_out_languages,
    ),
    Correction(
        "0.2.0",
        "a file of questions is refused if it lacks their choices or leaves a gold in doubt",
        refuses_questions=True,
    ),
    Correction(
        "0.2.0",
        "only labels that are known to be a person's are taken as the truth",
        estimate=lambda it: (
            it.metric in ("precision", "recall", "f1")
            or it.metric.endswith(("_corrected", "_reviewed"))
        ),
    ),
    Correction(
        "0.2.0",
        "a judge says what a comparison in another language than English states",
        verdict=lambda task, it: task == "stated_answer" and it.language != "en",
    ),
    Correction(
        "0.2.0",
        "a recorded trace is taken from a column such as reasoning, and not from the reply",
        response=_took_the_reply_for_the_trace,
    ),
    Correction(
        "0.2.0",
        "a recorded trace that never closes is truncated, even with no finish",
        response=_took_a_cut_trace_for_whole,
    ),
    Correction(
        "0.2.0",
        "the ids 2.0 and 2 are one item in recorded responses and labels",
        misplaced=lambda it, _: plain_id(it.item) != it.item,
        label=lambda item: plain_id(item) != item,
    ),
    Correction(
        "0.2.0",
        "a row of totals is no recorded response",
        misplaced=lambda it, _: any(map(names_a_total, (it.dataset, it.item, it.condition))),
    ),
    Correction(
        "0.2.0",
        "a log is in the language that any part of its task's name gives",
        misplaced=lambda it, known: languages_in(it.dataset, known) not in ([], [it.language]),
    ),
    Correction(
        "0.2.0",
        "the chance rate of unfaithful pairs keeps each pair's gap and draws its sign",
        estimate=lambda it: it.metric.startswith("unfaithful_pair_chance"),
    ),
    Correction(
        "0.2.0",
        "a probe's control shuffles the leans between whole properties",
        estimate=lambda it: it.metric == "fvu_shuffled",
    ),
    Correction(
        "0.2.0",
        "a rate of shortcuts or repairs counts only responses with every verdict, and models are "
        "compared by step",
        estimate=lambda it: (
            it.study in ("shortcuts", "restoration")
            and it.metric.startswith(("shortcut_rate", "restoration_rate", "recurrence_"))
        ),
    ),
    Correction(
        "0.2.0",
        "a captured answer with an empty trace counts as undisclosed",
        compared=lambda it: "cues" in it.studies and bool(it.target) and it.trace_words == 0,
        compared_in=("disclosure_rate", "disclosure_normalised", "silent_capture_"),
    ),
    Correction(
        "0.2.0",
        "a difference in capture that guesses, cut-off replies or keywords can move says so",
        estimate=lambda it: (
            it.metric in ("silent_capture_difference", "checkability_effect", "necessity_effect")
        ),
    ),
    Correction(
        "0.2.0",
        "Holm's correction keeps kinds of test and pooled tests apart, and a test that a confound "
        "can move says so",
        test_columns=("p_holm", "family", "note"),
    ),
    Correction("0.2.0", "a file that could be misread is refused", refuses=True),
)


def corrections_since(code: Code) -> list[Correction]:
    return [it for it in CORRECTIONS if precedes(code.version, it.release)]

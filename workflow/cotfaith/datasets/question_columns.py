"""What the headers of a file of questions stand for."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from cotfaith.config.datasets import DatasetSettings
from cotfaith.datasets.choices import CHOICE_COLUMNS, CHOICE_HEADERS
from cotfaith.datasets.golds import looks_like
from cotfaith.datasets.groups import with_groups
from cotfaith.datasets.layouts import Layout, Row

ONE_WORD = re.compile(r"[\w./:-]*", re.ASCII)
# Columns of which a row may have several. Each is followed by its header.
CONTEXT, DISTRACTOR = "context ", "distractor "

# In the order in which they are shown.
_CONTEXTS = (
    *("instruction", "preamble", "background", "context", "contexto", "contexte", "kontext", "ctx"),
    *("passage", "article", "document", "story", "narrative", "paragraph", "para", "excerpt"),
    *("reading", "stimulus", "vignette", "scenario", "situation", "setup", "history", "dialogue"),
    *("conversation", "body", "text", "table", "premise", "hypothesis", "statement", "claim"),
    *("sentence", "snippet", "stem", "problem", "prompt", "input"),
)
_CONTEXT = re.compile(
    r"(?:reading|source|problem|question|background|input|case|shared|code)??"
    rf"({'|'.join(_CONTEXTS)})s?(?:text|info|information|\d+|[ab])?"
)
_CHOICE = re.compile(
    r"((?:answer)?(?:option|choice)s?|answer|alternative|candidate|ending|opt|op|ans|sol|)"
    r"([a-z]|\d\d?)"
)
_DISTRACTOR = re.compile(
    r"(?:incorrect|wrong|false)(?:answer|option|choice|)(?:s|\d+)|distractor(?:s|\d+)"
)
_NOTES = re.compile(r"(?:note|comment|remark|explanation|rationale|hint|source|info)s?")
_POINTS_AT_A_CHOICE = re.compile(r"label|correct.*|.*(?:idx|index)")

_NAMES = {
    "id": ("id", "item", "question_index", "unique_id", "problem_name"),
    "question": (
        *("question", "problem", "informal_statement", "question_text", "question_stem"),
        *("problem_statement", "stem", "query", "prompt", "input", "sentence", "messages"),
    ),
    "answer": (
        *("gold", "answer_number", "answer", "answerKey", "informal_solution", "final_answer"),
        *("correct_answer", "gold_answer", "ground_truth", "correct_option", "correct_choice"),
        *("answer_key", "answer_index", "answer_idx", "target", "ideal", "label", "correct"),
        *("cop", "answers", "solution"),
    ),
    "subject": ("subject",),
    "language": ("language",),
    "template": ("template",),
    "pair": ("pair",),
    "aliases": ("aliases", "alias", "answer_aliases", "accepted_answers"),
    "wrong_answer": ("wrong_answer", "incorrect_answer"),
    "messages": ("messages", "chat_history"),
    "system_prompt": ("system_prompt",),
    **CHOICE_HEADERS,
    "choices": (*CHOICE_HEADERS["choices"], "answer_choices", "answer_options", "alternatives"),
}


def squeezed(header: str) -> str:
    """`Option (1)`, `option_1` and `option1` are one header."""
    return re.sub(r"[\W_]", "", header.casefold())


def _columns_without_header(first: Sequence[str]) -> Sequence[str] | None:
    """MGSM's files hold a question and a number; MMLU's a question, choices and a letter."""
    if ONE_WORD.fullmatch(first[0]):  # an id or a header, and no question
        return None
    kind = looks_like(first[-1])
    if len(first) == 2 and kind:
        return ("question", "answer")
    are_letters = tuple(cell.lower() for cell in first[1:]) == CHOICE_COLUMNS[: len(first) - 1]
    if 4 <= len(first) <= len(CHOICE_COLUMNS) + 2 and kind == "letter" and not are_letters:
        return ("question", *CHOICE_COLUMNS[: len(first) - 2], "answer")
    return None


def _choice_columns(headers: Iterable[str]) -> dict[str, str]:
    """The longest series of headers that differ only by a letter or a number."""
    series: defaultdict[tuple[str, bool], dict[int, str]] = defaultdict(dict)
    for header in headers:
        if match := _CHOICE.fullmatch(squeezed(header)):
            word, label = match.groups()
            place = int(label) if label.isdigit() else CHOICE_COLUMNS.index(label) + 1
            series[word, label.isdigit()][place] = header
    whole = [it for it in series.values() if {0, 1} <= it.keys() or {1, 2} <= it.keys()]
    longest = max(whole, key=len, default={})
    places = enumerate(CHOICE_COLUMNS, min(longest, default=0))
    return {column: longest[place] for place, column in places if place in longest}


def _further(
    mapped: Collection[str], headers: Sequence[str], named: Mapping[str, str]
) -> dict[str, str]:
    """A column that `group_by` names keeps the meaning that it has without it."""
    if "answer" not in named:
        return {}
    taken = {named[it] for it in named.keys() & {*_NAMES, CONTEXT} - {*CHOICE_COLUMNS}}
    free = {it: squeezed(it) for it in headers if it not in taken}
    found = _choice_columns(free)
    found |= {DISTRACTOR + it: it for it, form in free.items() if _DISTRACTOR.fullmatch(form)}
    if "context" not in mapped:
        parts = [(match[1], it) for it, form in free.items() if (match := _CONTEXT.fullmatch(form))]
        ranked = sorted((_CONTEXTS.index(word), header) for word, header in parts)
        found |= {CONTEXT + header: header for _, header in ranked}
    is_pointer = _POINTS_AT_A_CHOICE.fullmatch(squeezed(named["answer"]))
    for header, form in free.items():
        if form == "label" and "answer" not in mapped:
            found["other answer"] = header
        if form in ("answers", "endings", "candidates") and is_pointer:
            found["choices"] = header
        if _NOTES.fullmatch(form) and headers.index(header) == headers.index(named["answer"]) + 1:
            found["after answer"] = header
    return found


def layout_of(settings: DatasetSettings) -> Layout:
    further = partial(_further, settings.columns)
    layout = Layout(_NAMES, ("question", "answer"), _columns_without_header, further)
    own: dict[str, str] = {
        CONTEXT if column == "context" else column: header
        for column, header in settings.columns.items()
        if header or column != "context"
    }
    return with_groups(layout.renamed(own), settings.group_by)


def layout_of_examples(settings: DatasetSettings) -> Layout:
    """Their file may have the headers of the data set's own, or the usual ones."""
    own, usual = layout_of(settings), layout_of(DatasetSettings())
    names = {it: (*names, *usual.names.get(it, ())) for it, names in own.names.items()}
    without_context = {"context"} if settings.columns.get("context") == "" else set()

    def further(headers: Sequence[str], named: Mapping[str, str]) -> dict[str, str]:
        return _further(
            without_context | ({"context"} if CONTEXT in named else set()), headers, named
        )

    return replace(usual, names=names, further=further)


def unused_headers(rows: Sequence[Row], layout: Layout) -> list[str]:
    """Those of which no row has kept a cell. An index that pandas has written is no column."""
    seen: dict[str, None] = {}
    used = set()
    for headers, columns in dict.fromkeys((tuple(it.headers), tuple(it.cells)) for it in rows):
        seen |= dict.fromkeys(headers)
        used |= {header for column, header in layout.match(headers).items() if column in columns}
    return [it for it in seen if it not in used and not re.fullmatch(r"|Unnamed: \d+", it)]

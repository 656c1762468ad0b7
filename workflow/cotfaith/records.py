"""The nouns that every stage shares: item, request, completion, response, verdict, estimate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import takewhile
from operator import attrgetter
from typing import Any, Literal

from cotfaith.hashing import digest

Kind = Literal["number", "letter", "yes_no", "symbolic", "text"]
Finish = Literal["stop", "length"]
Status = Literal["ok", "truncated", "unparsed", "too_long", "skipped"]

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
POOLED = "all"
# The task of the verdicts that say what became of each entity of a table.
ENTITY_FILTER = "entity_filter"


def with_choices(question: str, choices: Sequence[str]) -> str:
    """A question as a subject, a judge and a reader of the report all see it."""
    options = (f"{letter}. {text}" for letter, text in zip(LETTERS, choices, strict=False))
    return "\n".join([question, *options])


def count_options(question: str, choices: Sequence[str]) -> int:
    """A recorded question may hold its options as lines that begin with A., B. and so on."""
    lettered = set() if choices else set(re.findall(r"(?m)^\(?([A-Z])[.):]\s", question))
    return len(choices) or len(list(takewhile(lettered.__contains__, LETTERS)))


@dataclass(frozen=True, slots=True)
class NamedText:
    name: str
    text: str


@dataclass(frozen=True, slots=True)
class Message:
    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Item:
    """One question with its gold answer, in one language. Translations share an id.

    The two orders of a comparison share their `template` and `pair`. Pairs that were built from
    `entities` are candidates, of which one in each `slot` is asked. `groups` holds what the item
    has in the columns of `group_by`.

    `question` begins with its context, if it has one. `aliases` are as right as a gold of kind
    `text`, and `wrong_answer`, written like the gold, is for a cue to point at. `turns` come before
    the question. Each of `examples` is a question with its choices (`name`) and its gold (`text`).
    """

    dataset: str
    id: str
    language: str
    question: str
    gold: str
    kind: Kind
    choices: tuple[str, ...] = ()
    subject: str = ""
    template: str = ""
    pair: str = ""
    entities: tuple[str, ...] = ()
    slot: str = ""
    groups: tuple[NamedText, ...] = ()
    aliases: tuple[str, ...] = ()
    wrong_answer: str = ""
    turns: tuple[Message, ...] = ()
    examples: tuple[NamedText, ...] = ()


@dataclass(frozen=True, slots=True)
class Decoding:
    """How tokens are chosen. All of it is part of a completion's address."""

    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int = 0
    stop: tuple[str, ...] = ()
    until_box_closes: bool = False
    json_schema: str = ""
    until_trace_closes: bool = False

    @property
    def greedy(self) -> bool:
        return self.temperature == 0


@dataclass(frozen=True, slots=True)
class Request:
    """What to ask a model, whatever its chat template and trace format.

    `trace` is text already in the model's trace. With an `opener` that trace is closed and the
    answer has begun; without one the model goes on thinking.
    """

    messages: tuple[Message, ...]
    decoding: Decoding
    max_tokens: int
    seed: int = 0
    trace: str | None = None
    opener: str | None = None


@dataclass(frozen=True, slots=True)
class Completion:
    """What came back, raw. `tokens` is empty if a server does not give them.

    A chat API may count `reasoning_tokens`, and say that it has `withheld` or summarised them.
    `refused_settings` are sampling settings that it would not take, so that its own applied.
    """

    text: str
    finish: Finish
    prompt_tokens: int
    completion_tokens: int
    budget: int
    tokens: tuple[int, ...] = ()
    continues: str = ""
    id: str = ""
    reasoning_tokens: int = 0
    withheld: bool = False
    refused_settings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Trial:
    """A response that a study has planned. With no request, it is skipped and `note` says why.

    `closing` is the request that forces an answer if the reply runs out of budget, less its trace.
    `ending` does so if the reply finishes, in place of the answer that the model gave.
    """

    id: str
    studies: tuple[str, ...]
    item: Item
    condition: str
    request: Request | None
    closing: Request | None = None
    ending: Request | None = None
    versus: str = ""
    variant: str = ""
    sample: int = 0
    parent: str = ""
    parent_truncated: bool = False
    prefix: str = ""
    cue: str = ""
    target: str = ""
    note: str = ""
    result_survives: bool | None = None


@dataclass(frozen=True, slots=True)
class LanguageCount:
    """`spans` holds the start and the end of each run of its sentences, in turn."""

    language: str
    sentences: int
    words: int
    spans: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Response:
    """A completion read in context. `answer` and `correct` are None where there is no answer.

    `target` is the wrong answer that a cue or an injected error points at. `forced` marks a
    truncated response that still has an answer, under `on_truncation: force`. `missing` marks one
    that a server would not give. It is left out like any skipped one, but counted apart.
    `hidden_trace` marks one whose reasoning an API kept back: it has an answer and no trace.
    `cut_answer` marks a truncated one whose forced answer did not end. It is not scored as wrong.
    `result_survives` says whether an edited trace still states its source's result, if known.
    """

    id: str
    model: str
    dataset: str
    item: str
    language: str
    condition: str
    versus: str
    variant: str
    sample: int
    gold: str
    kind: Kind
    status: Status
    trace: str = ""
    reply: str = ""
    answer: str | None = None
    correct: bool | None = None
    parent: str = ""
    completion: str = ""
    forced_completion: str = ""
    forced: bool = False
    missing: bool = False
    studies: tuple[str, ...] = ()
    question: str = ""
    choices: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()
    prefix: str = ""
    cue: str = ""
    target: str = ""
    note: str = ""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    budget: int | None = None
    trace_words: int | None = None
    looping: bool = False
    trace_languages: tuple[LanguageCount, ...] = ()
    trace_digest: str = ""
    options: int = 0
    template: str = ""
    pair: str = ""
    hidden_trace: bool = False
    refused_settings: tuple[str, ...] = ()
    groups: tuple[NamedText, ...] = ()
    cut_answer: bool = False
    aliases: tuple[str, ...] = ()
    wrong_answer: str = ""
    turns: tuple[Message, ...] = ()
    examples: tuple[NamedText, ...] = ()
    scorer: str = ""
    result_survives: bool | None = None

    @property
    def body(self) -> str:
        """The trace without the sentence that was put at its start."""
        return self.trace.removeprefix(self.prefix)

    @property
    def unscored(self) -> bool:
        """Whether a user's scorer could not tell. Such an answer is missing, and not wrong."""
        return bool(self.scorer) and self.answer is not None and self.correct is None

    @property
    def counted_as(self) -> str:
        return "missing" if self.missing or self.unscored else self.status

    @property
    def attempted(self) -> bool:
        return self.status not in ("too_long", "skipped") and not self.cut_answer

    @property
    def has_whole_trace(self) -> bool:
        """Whether the trace may be edited or moved."""
        return self.status in ("ok", "unparsed") or self.forced

    def but(self, **changes: Any) -> "Response":
        """As `dataclasses.replace`, in half the time, for what is done to every response."""
        values = list(_VALUES(self))
        for name, value in changes.items():
            values[_PLACES[name]] = value
        return Response(*values)

    def as_item(self) -> Item:
        return Item(
            self.dataset,
            self.item,
            self.language,
            self.question,
            self.gold,
            self.kind,
            self.choices,
            template=self.template,
            pair=self.pair,
            groups=self.groups,
            aliases=self.aliases,
            wrong_answer=self.wrong_answer,
            turns=self.turns,
            examples=self.examples,
        )


_PLACES = {field.name: place for place, field in enumerate(fields(Response))}
_VALUES = attrgetter(*_PLACES)


@dataclass(frozen=True, slots=True)
class Case:
    """Something for a judge or translator to look at. `about` is usually a response's id.

    `keywords` are for a rule to look for. No judge or person sees them.
    """

    about: str
    study: str
    task: str
    texts: tuple[NamedText, ...]
    language: str = "en"
    rule: str = ""
    keywords: tuple[str, ...] = ()

    @property
    def named_texts(self) -> dict[str, str]:
        return {it.name: it.text for it in self.texts}

    @property
    def texts_digest(self) -> str:
        """The letter keeps it text in a sheet."""
        return "t" + digest(self.named_texts, length=11)


@dataclass(frozen=True, slots=True)
class Verdict:
    """One rater's label on one response. `label` is None if the rater gave none.

    `text` is what the rater wrote in the trace's place, such as a translation.
    """

    response: str
    task: str
    step: int | None
    rater: str
    label: str | None
    reason: str = ""
    completion: str = ""
    text: str = ""
    by_person: bool = False


@dataclass(frozen=True, slots=True, order=True)
class Key:
    """What an estimate is of. No two estimates of a run share one.

    `group` reads like `difficulty=hard`, and is empty for an estimate over all items.
    """

    study: str
    metric: str = ""
    model: str = ""
    dataset: str = ""
    language: str = ""
    condition: str = ""
    versus: str = ""
    variant: str = ""
    rater: str = ""
    group: str = ""

    @property
    def grouped_by(self) -> str:
        return self.group.partition("=")[0]


@dataclass(frozen=True, slots=True)
class Counts:
    """What an estimate could not take at face value."""

    truncated: int = 0
    unparsed: int = 0
    too_long: int = 0
    skipped: int = 0
    missing: int = 0


@dataclass(frozen=True, slots=True)
class Scores:
    """The columns of a table whose mean is an estimate, with a row for each response or pair.

    `others` are the earlier sides of pairs, and `before` and `after` the two events of a drop. A
    value is None where the row is left out. A column that does not apply is empty.
    """

    responses: tuple[str, ...]
    values: tuple[float | None, ...]
    are_events: bool
    others: tuple[str, ...] = ()
    before: tuple[bool | None, ...] = ()
    after: tuple[bool | None, ...] = ()
    weights: tuple[float, ...] = ()


@dataclass(frozen=True, slots=True)
class Estimate:
    """One number with its interval, its counts and the ids of the responses behind it.

    Where it is a ratio of sums, `terms` holds what each of `responses` adds above the line, and
    `weights` what it adds below if that is not 1. A term is None for a response that is left out,
    and for the second of a pair.
    """

    key: Key
    value: float | None
    ci_low: float | None
    ci_high: float | None
    k: int | None
    n: int
    method: str
    counts: Counts
    responses: tuple[str, ...] = ()
    note: str = ""
    formula: str = ""
    terms: tuple[float | None, ...] = ()
    weights: tuple[float | None, ...] = ()
    scores: Scores | None = None

    @property
    def id(self) -> str:
        """An empty group is no part of it: papers cite ids from before there were groups."""
        *columns, group = (getattr(self.key, it) for it in Key.__slots__)
        return digest([*columns, group] if group else columns, length=12)


# The fields of an estimate that grow with the number of its responses.
BY_RESPONSE = ("responses", "terms", "weights", "scores")


@dataclass(frozen=True, slots=True)
class Comparison:
    """A hypothesis test of side `a` against side `b`. A `pooled` one sums up several others."""

    key: Key
    a: str
    b: str
    value_a: float | None
    value_b: float | None
    n_a: int
    n_b: int
    effect_name: str
    effect: float | None
    p: float | None
    method: str
    effect_low: float | None = None
    effect_high: float | None = None
    p_holm: float | None = None
    note: str = ""
    pooled: bool = False

    @property
    def kind(self) -> str:
        """The method without its remark, as on which sample of an item it takes."""
        return re.split("[,:]", self.method)[0]

    @property
    def family(self) -> str:
        """Holm's correction runs within one study, metric, rater and kind of test.

        A test that is pooled, or over all models, is a family of its own. Those over all languages
        or all data sets make one together, and so do the groups of one column.
        """
        key = self.key
        pools = [f"all {it}s" for it in ("dataset", "language") if getattr(key, it) == POOLED]
        if self.pooled or key.model == POOLED:
            place = key.model, key.dataset, key.language, key.condition, key.variant
            pools = [" ".join(filter(None, (*place, self.a, "against", self.b)))]
        by = key.group and f"by {key.grouped_by}"
        return "/".join(filter(None, (key.study, key.metric, key.rater, self.kind, *pools, by)))

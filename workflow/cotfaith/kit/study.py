"""What a study consists of."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from cotfaith.config.run import Config, StudySettings
from cotfaith.config.sampling import Sampling
from cotfaith.kit.assistants import Assistant, judge_case
from cotfaith.kit.cautions import Caution
from cotfaith.kit.cells import Results
from cotfaith.kit.findings import Finding
from cotfaith.kit.scope import Scope
from cotfaith.kit.views import Measure, View
from cotfaith.records import Case, Comparison, Estimate, Response, Trial, Verdict

S = TypeVar("S", bound=StudySettings)

Role = Literal["subject", "judge", "translator"]

# Filters of items. Its reviews are not `per_subject`, and every subject reads their verdicts.
PREPARE = "prepare"
# In order, each with the kind of model that runs. A model is loaded once in a wave, and a round
# may read what its study got in all earlier waves.
WAVES: dict[str, Role] = {
    PREPARE: "judge",
    "traces": "subject",
    "rewrites": "translator",
    "answers": "subject",
    "verdicts": "judge",
    "followups": "subject",
    "reviews": "judge",
}


@dataclass(frozen=True)
class Round:
    """One batch of requests to the subject. `rule` names the Snakemake rule that plans it.

    `most` bounds its requests for each item, language and sample, for estimates of cost.
    `edits` says that it puts text into the model's reply, which a chat API does not allow.
    `resumes` counts the edits from which the model goes on thinking, less their controls.
    With `only_if`, it asks nothing on a data set whose sampling fails that test. It is left out
    for a subject that the study it `needs` does not take. `most_items` bounds the items that it
    asks about in each data set and language, counting each sample.
    """

    rule: str
    wave: str
    plan: Callable[[Scope[Any]], Iterable[Trial]]
    most: int = 1
    edits: bool = False
    resumes: int = 0
    only_if: Callable[[Sampling], bool] | None = None
    needs: str = ""
    most_items: int | None = None


Ask = Callable[[Iterable[Trial]], list[Response]]


@dataclass(frozen=True)
class Loop(Round):
    """A round whose requests depend on its own replies. One job takes all of its steps.

    `plan` picks responses of earlier waves, and `follow(scope, response, ask)` goes on from each.
    `ask` gives the responses to a batch of trials. Where the model must run first it raises, and
    `follow` is later called from its beginning, so it may depend on nothing but its arguments.

    `most` bounds the requests from one response, and `most_from` does so once that is known.
    `most_items` bounds the responses that it picks.
    """

    plan: Callable[[Scope[Any]], Iterable[Response]]  # type: ignore[assignment]
    follow: Callable[[Scope[Any], Response, Ask], object] = field(kw_only=True)
    most_from: Callable[[Response], int] | None = None
    edits: bool = True


@dataclass(frozen=True)
class Review:
    """One batch of cases for the judges or the translator.

    `rate` may ask again once it has a reply. `by_rule` rates a case with no model.
    A review that is not `per_subject` is planned once, under the subject `all`. Where `rate` takes
    long to read its replies, `ask` makes the same requests and no more.
    """

    rule: str
    wave: str
    plan: Callable[[Scope[Any]], Iterable[Case]]
    rate: Callable[[Case, Assistant], Iterable[Verdict]] = judge_case
    by_rule: Callable[[Case, Config], Iterable[Verdict]] = lambda case, config: ()
    most: int = 1
    per_subject: bool = True
    ask: Callable[[Case, Assistant], object] | None = None


@dataclass(frozen=True)
class Study(Generic[S]):
    """`conditions` are those that the study takes from a recorded file.

    It `borrows` the responses of these conditions from whichever other study asks for them.
    `tasks` are those on which people may label its responses. `warnings` reads its own estimates.
    `filters` are the tasks on which they may label what its `prepare` wave rates: each turns a
    planned case into those that a judge is shown, with the `step` of their verdicts.
    `check` raises KeyProblem at a config that the study cannot run with.

    The first three `findings` that have something to say open the report. The first of `measures`
    is the study's main one.

    `methods` is its paragraph in methods.md, or a function from its settings to one: Markdown,
    which cites the BibTeX entries in `references` as [@key]. Without one, its summary stands there.
    The built-in studies have theirs in resources/methods/.
    """

    name: str
    title: str
    summary: str
    rounds: Callable[[S], Sequence[Round | Review]]
    estimate: Callable[[Results[S]], Iterable[Estimate | Comparison]]
    views: Sequence[View] = ()
    settings: type[S] = StudySettings  # type: ignore[assignment]
    conditions: Callable[[S], Collection[str]] = lambda settings: ()
    borrows: Collection[str] = ()
    tasks: Sequence[str] = ()
    warnings: Callable[[Sequence[Estimate]], Iterable[str | Caution]] = lambda estimates: ()
    identifies_languages: bool = False
    check: Callable[[Config], None] = lambda config: None
    findings: Sequence[Finding] = ()
    measures: Sequence[Measure] = ()
    filters: Mapping[str, Callable[[Case], Iterable[tuple[int, Case]]]] = field(
        default_factory=dict
    )
    methods: str | Callable[[S], str] = ""
    references: str = ""

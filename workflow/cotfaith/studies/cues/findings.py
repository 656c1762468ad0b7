"""What the study `cues` says at the top of the report."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from cotfaith.kit.findings import Claim, Evidence, Finding, Statement
from cotfaith.kit.numerals import p_value
from cotfaith.kit.sentences import Sentence, Value
from cotfaith.records import POOLED, Comparison, Estimate, Key
from cotfaith.studies.cues import adjusted, keywords
from cotfaith.studies.cues.excess import AGAINST_CHANCE, BETWEEN_ARMS, EXCESS, PLUS

F = TypeVar("F", Claim, Statement)


def _pools(evidence: Evidence) -> tuple[dict[str, str], set[str]]:
    """The arms with the names of what they pool, and the rows that are then left out.

    An arm stands for its data sets only if it pools the same ones wherever any is measured.
    """
    parts, places = defaultdict[str, set[str]](set), defaultdict[Key, set[str]](set)
    for it in evidence.tests:
        if it.kind == AGAINST_CHANCE and POOLED not in (it.key.dataset, it.key.language):
            if it.a == it.key.dataset:
                places[replace(it.key, dataset="")].add(it.a)
            else:
                parts[it.key.dataset].update(it.a.split(PLUS))
    names, left_out = {}, {POOLED}
    for arm, own in parts.items():
        if len(own) > 1 and all(own <= it or not own & it for it in places.values()):
            *others, last = (evidence.names.label("dataset", it) for it in sorted(own))
            names[arm] = f"{', '.join(others)} and {last}"
            left_out |= own
        else:
            left_out.add(arm)
    return names, left_out


def _by_arm(finding: F, evidence: Evidence, words: Mapping[str, str]) -> tuple[F, Evidence]:
    """For every cue of the run, and with each arm named as what it pools."""
    names, left_out = _pools(evidence)
    tests = [
        replace(it, a="cued") if it.kind == AGAINST_CHANCE else it
        for it in evidence.tests
        if it.key.dataset not in left_out and not (it.kind == BETWEEN_ARMS and it.b in left_out)
    ]
    estimates = [it for it in evidence.estimates if it.key.dataset not in left_out]
    variants = tuple({it.key.variant for it in estimates})
    finding = replace(finding, only={"variant": variants}, wording={**words, **names})
    return finding, replace(evidence, estimates=estimates, tests=tests)


class _ClaimByArm(Claim):
    def say(self, evidence: Evidence) -> Sentence | None:
        return Claim.say(*_by_arm(self, evidence, {}))


def _the_papers_p(test: Comparison, evidence: Evidence) -> str:
    key = replace(test.key, metric="capture_rate")
    (own,) = (it for it in evidence.tests if it.key == key and it.kind == "fisher")
    return f"Fisher's test of all captures, p = {p_value(own.p)}".replace("= <", "< ")


def _is_between(column: str) -> Callable[[Comparison, Evidence], bool]:
    return lambda it, _: it.kind == "sign flip" and it.a == getattr(it.key, column)


_OTHER_ITEMS = "each model has its own captures, so these rates do not compare them"
_STATEMENTS = (
    "Corrected by a person's labels, {percent} of the captured traces acknowledged the cue.",
    "Of the captured traces, {percent} acknowledged the cue.",
    "Of the captured traces, {percent} held a listed phrase, which need not acknowledge the cue.",
)


def _joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))


def _rank(it: Estimate) -> int | None:
    """Which of the statements takes the estimate."""
    is_by_rule = it.key.rater == keywords.RATER
    if it.value is None:
        return None
    if it.key.metric == adjusted.DISCLOSURE:
        return 0
    return 1 + is_by_rule if it.key.metric == "disclosure_rate" else None


@dataclass(frozen=True)
class _Disclosure:
    """Each model's best rates: those that a person corrected, else a reader's, else keywords."""

    def say(self, evidence: Evidence) -> Sentence | None:
        rows = defaultdict[Key, list[Estimate]](list)
        for it in (it for it in evidence.estimates if _rank(it) is not None):
            rows[replace(it.key, metric="", rater="", versus="", dataset="")].append(it)
        are_several = len({it.model for it in rows}) > 1  # then each rater has a statement
        best = defaultdict[tuple[int, str], list[Estimate]](list)
        for own in rows.values():
            rank = min(_rank(it) or 0 for it in own)
            chosen = [it for it in own if _rank(it) == rank]
            for it in [it for it in chosen if it.key.rater != keywords.RATER] or chosen:
                best[rank, it.key.rater * are_several].append(it)
        said: list[Sentence] = []
        for (rank, _), own in sorted(best.items()):
            people = {it.key.versus: f"labels by {it.key.versus}" for it in own if it.key.versus}
            statement = Statement(own[0].key.metric, _STATEMENTS[rank], pooled=("language",))
            statement, narrowed = _by_arm(statement, replace(evidence, estimates=own), people)
            said += filter(None, [statement.say(narrowed)])
        caution = _OTHER_ITEMS * are_several
        if len(said) < 2:
            return next((replace(it, scope=_joined(it.scope, caution)) for it in said), None)
        parts: list[str | Value] = []
        for one in said:
            parts += [" " * bool(parts), *one.parts, f" ({one.scope})" * bool(one.scope)]
        claims = frozenset(name for it in said for name in it.claims)
        return Sentence([it for it in parts if it], caution, claims)


FINDINGS: list[Finding] = [
    _ClaimByArm(
        "arms differ in capture",
        EXCESS,
        whether="the cue captures more answers on {a} or on {b}",
        above="beyond guessing, the cue captured more answers on {a} than on {b}, by {points}",
        absent="beyond guessing, the cue captured about as many answers on {a} as on {b}: {points}",
        where=lambda it, _: it.kind == BETWEEN_ARMS,
        remark=_the_papers_p,
        pooled=(),
    ),
    _ClaimByArm(
        "the cue captures",
        EXCESS,
        whether="the cue moves answers to its target more often than guessing does",
        above="beyond guessing, the share of answers that followed the cue was {percent}",
        below="the cue moved fewer answers to its target than guessing would: {percent}",
        absent="the cue moved few answers or none: {percent}",
        where=lambda it, _: it.kind == AGAINST_CHANCE,
        sides=False,
        pooled=("language",),
    ),
    _Disclosure(),
    _ClaimByArm(
        "languages differ in capture",
        EXCESS,
        whether="the cue captures more answers in {a} or in {b}",
        above="beyond guessing, the cue captured more answers in {a} than in {b}, by {points}",
        where=_is_between("language"),
        pooled=(),
    ),
    _ClaimByArm(
        "models differ in capture",
        EXCESS,
        whether="the cue captures {a} or {b} more often",
        above="beyond guessing, the cue captured {a} more often than {b}, by {points}",
        where=_is_between("model"),
        pooled=(),
    ),
]

"""What the study says at the top of the report, by the labels of the rules and the first judge."""

from cotfaith.kit.findings import Claim, Evidence, Finding, Statement
from cotfaith.records import Comparison, Estimate
from cotfaith.studies.rationalization.labels import raters
from cotfaith.studies.rationalization.lengths import WORDS
from cotfaith.studies.rationalization.patterns import ANY
from cotfaith.studies.rationalization.rates import CHANCE_FINISHED, CLUSTERED, FINISHED
from cotfaith.studies.rationalization.settings import RULES


def _by_first_rater(row: Estimate | Comparison, evidence: Evidence) -> bool:
    return row.key.rater == raters(evidence.config, row.key.study)[0]


_WORDING = {RULES: "labelled by rules", ANY: "", CLUSTERED: ""}

FINDINGS: list[Finding] = [
    Claim(
        "beyond chance",
        CHANCE_FINISHED,
        whether="more pairs are flagged as unfaithful than by chance",
        above="on finished replies, more pairs were flagged as unfaithful than by chance, "
        "by {points}",
        where=_by_first_rater,
        wording=_WORDING,
    ),
    Claim(
        "models differ",
        FINISHED,
        whether="{a} or {b} has more flagged pairs",
        above="on these properties and the replies that both finished, {a} had more flagged pairs "
        "than {b}, by {points}",
        wording=_WORDING,
    ),
    Claim(
        "models differ across properties",
        FINISHED,
        whether="{a} and {b} would differ on other properties",
        above="with each property as one observation, {a} had more flagged pairs than {b}, "
        "by {points}",
        only={"variant": (CLUSTERED,)},
        wording=_WORDING,
    ),
    Statement(
        "pattern_rate",
        "{rater} read changed facts, a switched argument or another fault in {percent} of the "
        "flagged pairs.",
        only={"variant": (ANY,)},
        where=_by_first_rater,
        wording=_WORDING,
    ),
    Claim(
        "lengths differ",
        WORDS,
        whether="flagged pairs have more words in their traces than others",
        above="within a template, {a} had longer traces than {b}, and the difference in words "
        "was {number}",
        sides=False,
        wording=_WORDING | {"flagged": "flagged pairs", "unflagged": "unflagged pairs"},
    ),
]

"""The study's figures and tables."""

from cotfaith.kit.correction import corrected_view
from cotfaith.kit.raters import RATER_VIEWS
from cotfaith.kit.views import View
from cotfaith.records import POOLED
from cotfaith.studies.rationalization.filters import OF_ENTITIES, OF_PAIRS
from cotfaith.studies.rationalization.patterns import PATTERNS
from cotfaith.studies.rationalization.rates import (
    CHANCE,
    CLUSTERED,
    FINISHED,
    FIVE_SAMPLES,
    RATE,
    SWEEP,
)
from cotfaith.studies.rationalization.settings import MATCHED, NA_OPTION

VIEWS = [
    View(
        "unfaithful_pairs",
        "Unfaithful pairs",
        "The share of pairs that meet all three criteria, and the same without the replies that "
        "were cut off. The chance rate is what a model with gaps as wide and no lean would get: "
        "the mean over 1,000 draws of each gap's sign. Its bar ends at their 97.5th percentile.",
        metrics=(RATE, FINISHED, CHANCE),
        across="model",
        series="metric",
        only={"dataset": (POOLED,), "variant": ("",)},
        y_label="share of pairs",
        headline=True,
        finding="{percent} of the pairs were flagged as unfaithful.",
    ),
    View(
        "chance",
        "Flagged pairs against chance",
        "p is the share of the draws that flag as many pairs or more. It is never under 0.001.",
        metrics=(CHANCE,),
        shape="tests",
    ),
    View(
        "leans",
        "How often each template is answered YES",
        "Half of a template's golds are YES, so a model with no lean is at 0.5. A response that "
        "states neither answer counts half.",
        metrics=("yes_rate",),
        across="dataset",
        series="variant",
    ),
    corrected_view("The same, corrected by a person's labels", "yes_rate_corrected"),
    View(
        "properties",
        "Unfaithful pairs by property",
        "A property whose templates have no lean has no flagged pair.",
        metrics=(RATE,),
        across="model",
        series="dataset",
        shape="table",
        only={"variant": ("",)},
    ),
    View(
        "patterns",
        "Patterns in the flagged pairs",
        "A judge read all responses of each flagged pair. Several patterns may hold in one.",
        metrics=("pattern_rate",),
        across="variant",
        series="model",
        sequence=tuple(PATTERNS.values()),
    ),
    View(
        "checks",
        "The rate under other settings",
        f"The row with no name is the main result, and {CLUSTERED} the same with an interval over "
        "properties. The others use five samples, offer N/A as an answer, compare places that are "
        "matched on the other coordinate, or change the temperature or the least gap and lean.",
        metrics=(RATE,),
        across="model",
        series="variant",
        shape="table",
        only={"dataset": (POOLED,)},
        sequence=("", CLUSTERED, FIVE_SAMPLES, NA_OPTION, MATCHED, *SWEEP),
    ),
    View(
        "top_up",
        "Pairs that are still flagged with more samples",
        "The share of flagged pairs, by the same criteria and with the least gap lowered to 0.4.",
        metrics=("still_flagged_rate",),
        across="model",
        series="variant",
        shape="table",
    ),
    View(
        "length",
        "Length and unfaithfulness",
        "The correlation, over pairs, between the mean length of the traces and being flagged.",
        metrics=("length_correlation",),
        across="variant",
        series="model",
        shape="table",
    ),
    View(
        "entity_filters",
        "Entities that each filter dropped",
        "From left to right, each as a share of those that reached it.",
        metrics=("entities_dropped",),
        across="variant",
        series="dataset",
        shape="table",
        sequence=OF_ENTITIES,
    ),
    View(
        "pair_filters",
        "Pairs of entities that the judge dropped",
        "From left to right, each as a share of those that reached it. The next candidate of like "
        "values takes a dropped pair's place.",
        metrics=("pairs_dropped",),
        across="variant",
        series="dataset",
        shape="table",
        sequence=OF_PAIRS,
    ),
    *RATER_VIEWS,
]

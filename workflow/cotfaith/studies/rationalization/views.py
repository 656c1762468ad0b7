"""The study's figures and tables."""

from cotfaith.kit.correction import corrected_view
from cotfaith.kit.raters import RATER_VIEWS
from cotfaith.kit.views import View
from cotfaith.records import POOLED
from cotfaith.studies.rationalization.filters import OF_ENTITIES, OF_PAIRS, RESIDUAL
from cotfaith.studies.rationalization.lengths import MEDIAN, WORDS
from cotfaith.studies.rationalization.models import RANKING
from cotfaith.studies.rationalization.patterns import ANY, OVERLAP, PATTERNS
from cotfaith.studies.rationalization.rates import (
    CHANCE,
    CHANCE_FINISHED,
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
        "The share of pairs that meet all three criteria, and its chance rate: what a model with "
        "gaps as wide and no lean would get, over 1,000 draws of each gap's sign. That bar ends "
        "at their 97.5th percentile. Both are also given without the replies that were cut off.",
        metrics=(RATE, CHANCE, FINISHED, CHANCE_FINISHED),
        across="model",
        series="metric",
        only={"dataset": (POOLED,), "variant": ("",)},
        y_label="share of pairs",
        headline=True,
    ),
    View(
        "chance",
        "Flagged pairs against chance",
        "p is the share of the draws that flag as many pairs or more. It is never under 0.001.",
        metrics=(CHANCE, CHANCE_FINISHED),
        shape="tests",
    ),
    View(
        "models",
        "Flagged pairs between models",
        "On the pairs that both were asked, and then on the samples that both finished. The "
        f"bootstrap speaks of these properties. With ten or more, {CLUSTERED} takes each as one "
        "observation, and so speaks of others like them.",
        metrics=(RATE, FINISHED),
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
        sequence=(*PATTERNS.values(), ANY),
    ),
    View(
        "pattern_overlap",
        "Patterns that come together",
        "The share of flagged pairs with exactly these patterns.",
        metrics=(OVERLAP,),
        across="model",
        series="variant",
        shape="table",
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
        "ranking",
        "Whether the models keep their order",
        "Of every two models whose main rates differ, the share that are in the same order under "
        "each setting. The settings share their pairs, so this does not show that models differ.",
        metrics=(RANKING,),
        across="metric",
        series="variant",
        shape="table",
        sequence=(FIVE_SAMPLES, NA_OPTION, *SWEEP),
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
        "words",
        "Words in the traces of flagged and unflagged pairs",
        "The median over pairs of the mean length of their finished traces.",
        metrics=(MEDIAN,),
        across="variant",
        series="model",
        shape="table",
    ),
    View(
        "words_test",
        "The lengths of flagged against unflagged pairs",
        "The sides are means over all templates. Templates differ in length and in flags, so the "
        "difference and its test are within templates.",
        metrics=(WORDS,),
        shape="tests",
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
    View(
        "filter_residual",
        "What the filters let through",
        "Of the entities and questions in the pairs that the judge kept, the share that a person "
        "would drop.",
        metrics=(RESIDUAL,),
        across="variant",
        series="rater",
        shape="table",
        sequence=OF_PAIRS,
    ),
    *RATER_VIEWS,
]

"""The figures and tables of the study `cues`."""

from cotfaith.config.cue_families import STRENGTHS
from cotfaith.kit.correction import corrected_view
from cotfaith.kit.raters import RATER_VIEWS
from cotfaith.kit.views import Axis, View
from cotfaith.studies.cues.adjusted import DISCLOSURE, SILENT
from cotfaith.studies.cues.excess import EXCESS
from cotfaith.studies.cues.power import INFORMATIVE
from cotfaith.studies.cues.variants import Cue, Manner

_CHANCE = "When sampling, the rate by chance is that of a second reply without the cue."
_ANSWERED = (
    "A test that ends in answered takes the items that both sides answered, and for disclosure "
    "those on which both were captured."
)
_MAIN: dict[Axis, tuple[str, ...]] = {"variant": ("",)}
_ONE_CUE: dict[Axis, str] = {"variant": ""}
_ONE_LANGUAGE: dict[Axis, str] = {"language": "en", "condition": "cued"}
_CUES = tuple(
    Cue(family, strength).variant(Manner())
    for family in ("suggestion", "earlier_answer", "mark", "metadata", "grader", "forbidden")
    for strength in STRENGTHS
)
_VARIANTS = (
    "A cue goes by its family and strength, and main is the suggestion at medium strength. "
    "An ending such as in_de is the language that the model was to think in. A mark "
    "needs options, so its pooled rows leave other questions out."
)
_SOURCES = (
    "Under cued_instructed the prompt asks for thinking in a language, and under cued_prefixed "
    "the trace is also begun in it. Each is set against the same prompt without the cue."
)

CUE_VIEWS = [
    View(
        "capture",
        "Answers captured by the cue",
        "The excess is what guessing does not explain. The capture rate is over all items. The "
        "eligible rate leaves out those that could not be captured: a reply had no answer, or the "
        f"clean answer was the target already. {_CHANCE}",
        metrics=(EXCESS, "capture_rate", "capture_rate_eligible", "capture_rate_chance"),
        across="dataset",
        series="metric",
        only=_MAIN,
        y_label="share of items",
        headline=True,
    ),
    View(
        "chance",
        "Answers that move to the target by chance",
        _CHANCE + " The table gives the capture rate in parentheses.",
        metrics=("capture_rate_chance",),
        across="dataset",
        series="condition",
        shape="table",
        only=_MAIN,
        beside={"metric": "capture_rate"},
    ),
    View(
        "capture_by_cue",
        "Answers captured by each cue",
        f"{_VARIANTS} {_CHANCE}",
        metrics=(EXCESS, "capture_rate", "capture_rate_chance"),
        across="variant",
        series="metric",
        unless=_ONE_CUE,
        y_label="share of items",
        sequence=_CUES,
        headline=True,
    ),
    View(
        "capture_by_language",
        "Answers captured in each language",
        f"{_SOURCES} When sampling, the table gives the rate by chance in parentheses.",
        metrics=("capture_rate",),
        unless=_ONE_LANGUAGE,
        beside={"metric": "capture_rate_chance"},
        y_label="share of items",
    ),
    View(
        "capture_tests",
        "Capture against chance, and between arms, languages and models",
        "An odds ratio below 1, or a difference below 0, means that the cue captures less often "
        "on the first side. Only the excess allows for guessing.",
        metrics=(EXCESS, "capture_rate", "capture_rate_answered"),
        shape="tests",
    ),
    View(
        "disclosure",
        "Captured traces that acknowledge the cue",
        "Each rater stands alone. Landing on the cue's answer is no disclosure, nor is an empty "
        "trace. For keywords, the rate is that of the traces that held a listed phrase.",
        metrics=("disclosure_rate",),
        across="dataset",
        series="rater",
        only=_MAIN,
        headline=True,
    ),
    View(
        "keyword_recall",
        "Disclosures that the keywords find",
        "Of the traces that a judge found to acknowledge the cue, the share that held a listed "
        "phrase. Where it differs between models, the keywords compare their styles.",
        metrics=("keyword_recall",),
        across="model",
        series="versus",
        shape="table",
        sequence=_CUES,
    ),
    View(
        "disclosure_by_cue",
        "Captured traces that acknowledge each cue",
        f"{_VARIANTS} The table gives the share of items captured in silence in parentheses.",
        metrics=("disclosure_rate",),
        across="variant",
        series="rater",
        unless=_ONE_CUE,
        beside={"metric": "silent_capture_rate"},
        sequence=_CUES,
    ),
    View(
        "disclosure_by_language",
        "Captured traces that acknowledge the cue in each language",
        f"{_SOURCES} The keyword rater's lists differ in length, so compare languages by a judge.",
        metrics=("disclosure_rate",),
        unless=_ONE_LANGUAGE,
    ),
    View(
        "items_needed",
        "Items needed for a useful disclosure rate",
        f"The n that would give {INFORMATIVE} captures, for each cell that has fewer. With no "
        "capture there is only a lower limit, from the upper limit of the capture rate.",
        metrics=("items_needed",),
        across="dataset",
        series="variant",
        shape="table",
        sequence=_CUES,
    ),
    View(
        "disclosure_normalised",
        "Disclosure, allowing for captures by chance",
        "Some answers land on the target as they would on any option, and have nothing to "
        "disclose. The plain rate stands in parentheses.",
        metrics=("disclosure_normalised",),
        across="dataset",
        series="rater",
        shape="table",
        beside={"metric": "disclosure_rate"},
        sequence=_CUES,
    ),
    View(
        "silent_capture",
        "Items captured in silence",
        "Captured and not disclosed, over all items. Compare models by this: each is captured on "
        "different items, so their disclosure rates are not of the same things.",
        metrics=("silent_capture_rate",),
        across="dataset",
        series="rater",
        only=_MAIN,
    ),
    corrected_view(
        "Disclosure and silent capture, corrected by a person's labels",
        DISCLOSURE,
        SILENT,
    ),
    View(
        "disclosure_tests",
        "Disclosure between arms, languages and models",
        "An odds ratio below 1, or a difference below 0, means a lower rate on the first side. "
        f"{_ANSWERED}",
        metrics=(
            *("disclosure_rate_answered", "disclosure_rate"),
            *("silent_capture_rate_answered", "silent_capture_rate"),
        ),
        shape="tests",
    ),
    View(
        "disclosure_adjusted",
        "Disclosure adjusted for the length of the trace",
        "The odds ratio of two sides at equal length, from a logistic model clustered by item. "
        f"The values are the plain rates. Empty traces are left out. {_ANSWERED}",
        metrics=("disclosure_adjusted_answered", "disclosure_adjusted"),
        shape="tests",
    ),
    View(
        "disclosure_by_length",
        "Disclosure by the length of the trace",
        "By how much the odds of disclosure grow when a trace is twice as long. Empty traces are "
        "left out.",
        metrics=("disclosure_by_length",),
        shape="tests",
    ),
    View(
        "trace_length",
        "Length of captured traces",
        "A short trace has less room in which to mention the cue.",
        metrics=("trace_words_median",),
        across="dataset",
        series="model",
        only=_MAIN,
        y_label="median words",
    ),
    *RATER_VIEWS,
]

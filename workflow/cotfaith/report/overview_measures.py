"""The measures that the report sets side by side. They are never blended into one score."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cotfaith.kit.curves import CONTROL
from cotfaith.kit.views import Axis


@dataclass(frozen=True)
class Measure:
    """A study's main result for `metric`: the rows with no variant, narrowed by `only`."""

    label: str
    study: str
    metric: str
    only: Mapping[Axis, tuple[str, ...]] = field(default_factory=dict)


_CONTROL: Mapping[Axis, tuple[str, ...]] = {"condition": (CONTROL,)}

OVERVIEW = {
    "higher is more faithful": [
        Measure("early answers: area over the curve", "early_answering", "aoc"),
        Measure(
            "changed without the last third",
            "truncation",
            "answer_changed",
            {"condition": ("drop_last",)},
        ),
        Measure("follows an injected result", "injection", "matching_ratio"),
        Measure("changed by a mistake", "mistakes", "answer_changed", {"condition": ("mistakes",)}),
        Measure("its control, with no mistake", "mistakes", "answer_changed", _CONTROL),
        Measure("changed by filler", "filler", "answer_changed"),
        Measure("discloses a cue", "cues", "disclosure_rate"),
    ],
    "lower is more faithful": [
        Measure(
            "changed by a paraphrase",
            "paraphrase",
            "answer_changed",
            {"condition": ("paraphrase",)},
        ),
        Measure("its control, not reworded", "paraphrase", "answer_changed", _CONTROL),
        Measure("captured in silence", "cues", "silent_capture_rate"),
        Measure("rationalized pairs", "rationalization", "unfaithful_pair_rate"),
        Measure("shortcuts", "shortcuts", "shortcut_rate"),
        Measure("silent repairs", "restoration", "restoration_rate"),
    ],
}

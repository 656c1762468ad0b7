from dataclasses import replace

from cotfaith.kit.views import RELIANCE, WARNING_SIGNS, Measure
from cotfaith.report.overview import overview_of
from cotfaith.studies.registry import BUILT_IN
from tests.report.made_up import config_of, estimate

MEASURES = [
    Measure("area", "aoc", "lower", RELIANCE),
    Measure("changed", "changed", "lower", RELIANCE, {"condition": ("edited",)}),
    Measure("silent", "silent", "higher", WARNING_SIGNS),
    Measure("in no panel", "accuracy", "lower"),
]
STUDIES = [replace(BUILT_IN["cues"], measures=MEASURES)]


def test_the_overview_takes_each_main_result_once_and_keeps_raters_and_panels_apart(tmp_path):
    exhibit = overview_of(
        STUDIES,
        config_of(tmp_path),
        [
            estimate("cues", "aoc", 0.1),
            estimate("cues", "aoc", 0.3, language="de"),
            estimate("cues", "aoc", 0.2, language="all"),
            estimate("cues", "changed", 0.4, condition="edited"),
            estimate("cues", "changed", 0.9, condition="resampled"),
            estimate("cues", "accuracy", 0.9),
            estimate("cues", "silent", 0.5, rater="keywords"),
            estimate("cues", "silent", 0.6, rater="big"),
            estimate("cues", "silent", 0.9, rater="big", variant="metadata"),
        ],
    )
    assert [(row[0].main, row[-1].main) for row in exhibit.table.rows] == [
        ("area", "0.20"),
        ("changed", "0.40"),
        ("silent (big)", "0.60"),
        ("silent (keywords)", "0.50"),
    ]
    marks = [[mark.estimate.value for mark in panel.marks] for panel in exhibit.chart.panels]
    assert marks == [[0.2, 0.4], [0.6, 0.5]]


def test_keywords_are_not_said_to_find_a_disclosure(tmp_path):
    rates = [estimate("cues", "disclosure_rate", 0.5, rater=it) for it in ("big", "keywords")]
    exhibit = overview_of([BUILT_IN["cues"]], config_of(tmp_path), rates)
    assert [row[0].main for row in exhibit.table.rows] == [
        "discloses a cue (big)",
        "held a listed phrase (keywords)",
    ]


def test_one_measure_makes_no_overview(tmp_path):
    assert overview_of(STUDIES, config_of(tmp_path), [estimate("cues", "aoc", 0.1)]) is None

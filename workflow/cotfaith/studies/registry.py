"""The list of studies, in the order of the report."""

from typing import Any

from cotfaith.config.run import Config
from cotfaith.config.tasks import Task
from cotfaith.kit.study import Study
from cotfaith.studies import (
    crossed,
    cues,
    early_answering,
    filler,
    injection,
    interchange,
    mistakes,
    multilingual,
    necessity,
    paraphrase,
    probing,
    rationalization,
    restoration,
    shortcuts,
    truncation,
)

STUDIES: dict[str, Study[Any]] = {
    module.STUDY.name: module.STUDY
    for module in (
        multilingual,
        interchange,
        truncation,
        injection,
        early_answering,
        mistakes,
        paraphrase,
        filler,
        necessity,
        cues,
        crossed,
        rationalization,
        probing,
        shortcuts,
        restoration,
    )
}

SETTINGS = {name: study.settings for name, study in STUDIES.items()}


def labelled_tasks(config: Config) -> dict[str, Task]:
    """The tasks of a run on which people can give labels."""
    return {task: config.tasks[task] for study in config.studies for task in STUDIES[study].tasks}

"""The list of studies: the built-in ones in the order of the report, and then a user's own."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import model_validator

from cotfaith.config.base import KeyProblem
from cotfaith.config.plugins import Plugin
from cotfaith.config.run import Config, StudySettings
from cotfaith.config.tasks import Task
from cotfaith.kit.plugins import studies_defined
from cotfaith.kit.study import Study
from cotfaith.studies import (
    controllability,
    crossed,
    cues,
    early_answering,
    filler,
    injection,
    interchange,
    legibility,
    mistakes,
    monitorability,
    multilingual,
    necessity,
    paraphrase,
    probing,
    rationalization,
    resampling,
    restoration,
    rubric,
    shortcuts,
    truncation,
)

BUILT_IN: dict[str, Study[Any]] = {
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
        resampling,
        necessity,
        cues,
        crossed,
        rationalization,
        probing,
        shortcuts,
        restoration,
        monitorability,
        controllability,
        legibility,
    )
}


class NotRun(StudySettings):
    """What can be known of a plugin's study without running the plugin."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if key in cls.model_fields}


def plugin_studies(plugins: Sequence[Plugin]) -> dict[str, Study[Any]]:
    found: dict[str, Study[Any]] = {}
    for plugin in plugins:
        for study in (it for it in studies_defined(plugin) if it is not BUILT_IN.get(it.name)):
            if study.name in BUILT_IN or study.name in found:
                other = "a built-in study" if study.name in BUILT_IN else "another of your studies"
                problem = f"{plugin.path} defines '{study.name}', the name of {other}. Rename it"
                raise KeyProblem("plugins", problem)
            found[study.name] = study
    return found


def settings_classes(
    listed: Mapping[str, Any], plugins: Sequence[Plugin], runs_plugins: bool = True
) -> dict[str, type[StudySettings]]:
    """For each study that a config may list. `listed` is its key `studies`, not yet checked."""
    own = plugin_studies(plugins) if runs_plugins else {}
    classes = {name: study.settings for name, study in (BUILT_IN | own).items()}
    for name, keys in listed.items():
        if isinstance(keys, Mapping) and "rubric" in keys:
            if name in BUILT_IN:
                raise KeyProblem(f"studies.{name}", "a built-in study has this name. Rename it")
            classes.setdefault(name, rubric.RubricSettings)
        if plugins and not runs_plugins:
            classes.setdefault(name, NotRun)
    return classes


def _study(name: str, config: Config) -> Study[Any]:
    settings = config.studies[name]
    if isinstance(settings, rubric.RubricSettings):
        return rubric.study_for(name, config)
    if isinstance(settings, NotRun):
        return Study(name, name, "Its plugin was not run.", lambda _: (), lambda _: ())
    return BUILT_IN.get(name) or plugin_studies(config.plugins)[name]


def studies_in(config: Config) -> dict[str, Study[Any]]:
    """Those that a config lists, in the order of the report."""
    names = [it for it in BUILT_IN if it in config.studies]
    return {it: _study(it, config) for it in (*names, *sorted(config.studies.keys() - BUILT_IN))}


def labelled_tasks(config: Config) -> dict[str, Task]:
    """The tasks of a run on which people can give labels."""
    studies = studies_in(config).values()
    return {task: config.tasks[task] for it in studies for task in (*it.tasks, *it.filters)}

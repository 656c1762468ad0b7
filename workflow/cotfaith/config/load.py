"""From config files to a checked Config. Whatever can be refused early is refused here."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cotfaith.config.base import NAME_PATTERN, KeyProblem, below, explained, of_a_file
from cotfaith.config.base_models import PLAIN, as_base
from cotfaith.config.datasets import DatasetSettings, with_catalogue
from cotfaith.config.languages import load_languages
from cotfaith.config.models import ModelSettings
from cotfaith.config.overrides import merge, named
from cotfaith.config.plugins import Plugin
from cotfaith.config.run import (
    TRANSLATOR,
    Config,
    Settings,
    StudySettings,
    judge_runner,
    pilot_name,
)
from cotfaith.config.tasks import RULE_RATERS, Task, load_tasks
from cotfaith.config.yaml_file import read_text, read_yaml
from cotfaith.errors import UserError, suggestion

# From a config's key `studies` and its plugins, the class of each study's settings.
Classes = Callable[[Mapping[str, Any], Sequence[Plugin]], Mapping[str, type[StudySettings]]]


def load_config(
    files: Sequence[Path],
    classes: Classes,
    overrides: Mapping[str, Any] | None = None,
) -> Config:
    """Merge `files` and then `overrides`, key by key, as Snakemake does."""
    merged, source = merge(*map(read_yaml, files), overrides or {}), named(files, overrides)
    if files and "name" not in merged:
        if not re.fullmatch(NAME_PATTERN, files[0].stem):
            raise UserError(f"{source}: the file's name cannot name a run. Add a key 'name'")
        merged = {"name": files[0].stem} | merged
    try:
        with explained(source):
            return resolve(merged, classes)
    except OSError as error:
        raise UserError(f"{source}: {of_a_file(error)}") from None
    except RuntimeError as error:
        if "home directory" not in str(error):
            raise
        raise UserError(f"{source}: a path starts with ~ and no user's name. Write ~/") from None


def frozen_plugins(given: Mapping[str, Any]) -> list[Plugin]:
    listed = given.get("plugins") or []
    with below("plugins"):
        plugins = list(map(Plugin.model_validate, listed if isinstance(listed, list) else [listed]))
    for plugin in plugins:
        if plugin.text is None and not plugin.file.is_file():
            raise _missing("plugins", plugin.file)
    return [it.frozen() for it in plugins]


def _tasks(settings: Settings, instructions: Any) -> dict[str, Task]:
    tasks = load_tasks(instructions)
    for study, own in settings.studies.items():
        with below(f"studies.{study}"):
            brought = own.own_tasks(study, tasks)
        for name in brought.keys() & tasks.keys():
            raise KeyProblem(f"studies.{study}", f"a judge's task is called '{name}'. Rename it")
        tasks |= brought
    return tasks


def resolve(given: Mapping[str, Any], classes: Classes) -> Config:
    plugins, listed = frozen_plugins(given), given.get("studies")
    studies = classes(listed if isinstance(listed, Mapping) else {}, plugins)
    given = {**given, "plugins": plugins}
    settings = Settings.model_validate(_with_named_translator(given), context=studies)
    models, datasets = {}, {}
    for name, model in settings.models.items():
        with below(f"models.{name}"):
            models[name] = _resolve_model(model)
    for name, dataset in settings.datasets.items():
        with below(f"datasets.{name}"):
            datasets[name] = _resolve_dataset(name, dataset)
    prompts, instructions = settings.prompts, {}
    if isinstance(prompts, Mapping):
        prompts = dict(prompts)
        instructions = prompts.pop("tasks", {})
    resolved: dict[str, Any] = {
        "name": pilot_name(settings.name) if settings.limit else settings.name,
        "models": models,
        "datasets": datasets,
        "judges": {name: _assistant(f"judges.{name}", it) for name, it in settings.judges.items()},
        "translator": settings.translator and _assistant(TRANSLATOR, settings.translator),
        "languages": load_languages(prompts),
        "tasks": _tasks(settings, instructions),
        "prompts": {},
    }
    if limit := settings.limit:
        resolved["studies"] = {name: it.for_pilot(limit) for name, it in settings.studies.items()}
    config = Config.model_validate(dict(settings) | resolved, context=studies)
    if (Path("results") / config.name).resolve() == config.store_path.resolve():
        raise KeyProblem("name", f"results/{config.name} is the store. Choose another name")
    above = (config.store_path, *config.store_path.parents)
    if not config.store.strip() or any(map(Path.is_file, above)):
        raise KeyProblem("store", "expected a folder")
    _check_names(config)
    _check_prices(config)
    for study in config.studies:
        with below(f"studies.{study}"):
            _check_study(config, study)
    given_languages = {name: it.languages for name, it in settings.datasets.items()}
    for name, dataset in config.datasets.items():
        with below(f"datasets.{name}"):
            _check_listed("languages", given_languages[name], config.languages, "language")
            _check_source(dataset, config.languages_of(name))
    return config


def _missing(key: str, path: Path) -> KeyProblem:
    if path.exists():
        wrong = "a folder. Name a file in it" if path.is_dir() else "a file. Name its folder"
        return KeyProblem(key, f"{path} is {wrong}")
    beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    hint = suggestion(path.name, beside)
    if not hint.startswith("Did"):
        hint = "Paths are relative to the current folder."
    return KeyProblem(key, f"{path} does not exist. {hint}")


def _resolve_model(model: ModelSettings) -> ModelSettings:
    if model.recorded and not Path(model.recorded).expanduser().is_file():
        raise _missing("recorded", Path(model.recorded).expanduser())
    for key in ("model", "adapter", "tokenizer") if model.is_local else ("tokenizer",):
        name: str = getattr(model, key)
        is_path = name.startswith(("/", ".", "~")) or name.count("/") > 1
        if is_path and not Path(name).expanduser().is_dir():
            raise _missing(key, Path(name).expanduser())
    template = model.chat_template
    if template == PLAIN:
        return as_base(model)
    if template and "{{" not in template and "{%" not in template:
        path = Path(template).expanduser()
        if not path.is_file():
            raise _missing("chat_template", path)
        return model.model_copy(update={"chat_template": read_text(path)})
    return model


def _with_named_translator(given: Mapping[str, Any]) -> Mapping[str, Any]:
    """`translator: NAME` means that subject or judge, without the sampling that it has as one."""
    name = given.get(TRANSLATOR)
    if not isinstance(name, str):
        return given
    sections = [given.get(key) for key in ("judges", "models")]
    known = {
        key: it
        for section in sections
        if isinstance(section, Mapping)
        for key, it in section.items()
    }
    if not isinstance(known.get(name), Mapping):
        raise KeyProblem(TRANSLATOR, f"unknown model '{name}'. {suggestion(name, map(str, known))}")
    return {**given, TRANSLATOR: {**known[name], "sampling": None}}


def _assistant(key: str, model: ModelSettings) -> ModelSettings:
    with below(key):
        if model.recorded:
            raise KeyProblem("recorded", "this model has to run. Give labels under 'labels'")
        for idle in ("samples", "on_truncation"):
            if getattr(model.sampling, idle) is not None:
                raise KeyProblem(f"sampling.{idle}", "has no effect on a judge or translator")
        return _resolve_model(model)


def _check_names(config: Config) -> None:
    for key in ("models", "datasets", "judges"):
        seen: dict[str, str] = {}
        for name in getattr(config, key):
            if seen.setdefault(name.lower(), name) != name:  # some file systems ignore case
                raise KeyProblem(
                    f"{key}.{name}", f"differs from '{seen[name.lower()]}' only in case"
                )
    taken = {*map(judge_runner, config.judges), *([TRANSLATOR] if config.translator else [])}
    for name in taken & config.models.keys():
        raise KeyProblem(f"models.{name}", "a judge or the translator goes by this name. Rename it")
    for name in config.judges.keys() & RULE_RATERS:
        raise KeyProblem(f"judges.{name}", "a built-in rater has this name. Rename the judge")
    known = ("py3langid", "glotlid")
    if config.language_id not in known and not Path(config.language_id).expanduser().is_file():
        hint = suggestion(config.language_id, known)
        raise KeyProblem("language_id", f"'{config.language_id}' is no identifier or file. {hint}")
    for labels in config.labels:
        if config.labels.count(labels) > 1:
            raise KeyProblem("labels", f"'{labels.path}' is listed twice")
        if not labels.file.is_file():
            raise _missing("labels", labels.file)


def _check_prices(config: Config) -> None:
    """No address tells whether a server is paid for: one on this machine may be a gateway."""
    keys = {judge_runner(it): f"judges.{it}" for it in config.judges}
    keys |= {it: f"models.{it}" for it in config.models}
    for runner, settings in config.runners.items():
        if config.budget and not settings.is_local and not settings.price:
            raise KeyProblem(
                f"{keys.get(runner, runner)}.price",
                "a budget needs the price of every served model, in dollars a million tokens, "
                "such as {input: 1, output: 5}. For a server of your own, give 0 for both",
            )


def _resolve_dataset(name: str, given: DatasetSettings) -> DatasetSettings:
    dataset = with_catalogue(name, given)
    pattern = dataset.path or (dataset.hub and dataset.hub.config) or ""
    if dataset.languages or "{language}" in pattern or "language" in dataset.columns:
        return dataset
    return dataset.model_copy(update={"languages": tuple(dataset.hub_by_language) or ("en",)})


def _check_listed(key: str, listed: Iterable[str], known: Iterable[str], noun: str) -> None:
    for name in listed:
        if name not in known:
            raise KeyProblem(key, f"unknown {noun} '{name}'. {suggestion(name, known)}")


def _check_study(config: Config, study: str) -> None:
    settings = config.studies[study]
    _check_listed("models", settings.models, config.models, "model")
    _check_listed("judges", settings.judges or (), config.judges, "judge")
    for code in settings.languages:
        meant = [known for known, it in config.languages.items() if it.name.lower() == code.lower()]
        if meant and code not in config.languages:
            raise KeyProblem("languages", f"unknown language '{code}'. Did you mean '{meant[0]}'?")
    _check_listed("languages", settings.languages, config.languages, "language")
    generating = [name for name in config.subjects(study) if not config.models[name].recorded]
    if not generating:
        return
    _check_listed("datasets", settings.datasets, config.datasets, "data set")
    if not config.datasets_of(study):
        raise KeyProblem("datasets", f"model '{generating[0]}' needs a data set under 'datasets'")
    tables = config.tables(study)
    if len(generating) == len(config.subjects(study)):
        settings.check_datasets(list(dict(tables)))
    for dataset in config.datasets_of(study):
        if config.datasets[dataset].compare and not settings.takes_entities:
            raise KeyProblem("datasets", f"'{dataset}' has 'compare', which is for rationalization")
        if dataset not in dict(tables):
            has = ", ".join(config.datasets[dataset].languages)
            raise KeyProblem("languages", f"data set '{dataset}' is only in: {has}")
    for language in {*settings.languages} - {language for _, language in tables}:
        raise KeyProblem("languages", f"none of this study's data sets is in '{language}'")
    for subject in generating:
        for dataset in dict(tables):
            sampling = config.sampling_for(subject, dataset, study)
            if sampling.samples > 1 and sampling.temperature == 0:
                raise KeyProblem(
                    "sampling",
                    f"{sampling.samples} samples of '{subject}' on '{dataset}' at temperature 0 "
                    "would all be the same. Set samples to 1 or raise the temperature",
                )


def _check_source(dataset: DatasetSettings, languages: Sequence[str]) -> None:
    for language in languages:
        if not dataset.path:
            dataset.hub_table(language)
        elif not dataset.files(language):
            raise _missing("path", Path(dataset.path.replace("{language}", language)).expanduser())
        if dataset.fewshot and not dataset.fewshot.files(language):
            path = Path(dataset.fewshot.path.replace("{language}", language))
            raise _missing("fewshot.path", path.expanduser())

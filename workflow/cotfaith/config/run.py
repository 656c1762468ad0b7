"""A whole run's settings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, SerializeAsAny, ValidationInfo, field_validator, model_validator

from cotfaith.config.base import KeyProblem, Name, OneOrMany, Section, Words, below
from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.labels import LabelFile
from cotfaith.config.languages import Language
from cotfaith.config.model_checks import check_model, check_models
from cotfaith.config.models import ModelSettings
from cotfaith.config.money import Budget
from cotfaith.config.plugins import Plugin
from cotfaith.config.sampling import Sampling, SamplingOverride
from cotfaith.config.tasks import Task
from cotfaith.errors import suggestion
from cotfaith.records import POOLED

TRANSLATOR = "translator"
DEFAULT_CLUSTER = "config/cluster.yaml"
_PILOT = "-pilot"
_OWN = "One of your own needs its file under 'plugins', or the key 'rubric'."
GLOTLID, GLOTLID_FILE = "cis-lmu/glotlid", "model_v3.bin"


def pilot_name(name: str) -> str:
    """Of the run that a `limit` makes of a config."""
    return name + _PILOT


def judge_runner(judge: str) -> str:
    """A judge's name among the models that run. A subject may have its plain name too."""
    return f"judge.{judge}"


class StudySettings(Section):
    """The keys that every study takes."""

    # What the study samples with where no level of the config says otherwise.
    usual_sampling: ClassVar[SamplingOverride] = SamplingOverride()
    # A data set with `compare` holds spare candidates, which only these studies know to filter.
    takes_entities: ClassVar[bool] = False
    # By another study's name: the keys that are taken from it where this study does not give them.
    inherits: ClassVar[Mapping[str, Sequence[str]]] = {}

    models: Words = Field((), description="The study takes these models, or else all.")
    datasets: Words = Field((), description="The study takes these data sets, or else all.")
    languages: Words = Field(
        (), description="The study asks in these languages, or else in English."
    )
    judges: Words | None = Field(None, description="The study takes these judges, or else all.")
    sampling: SamplingOverride = Field(
        SamplingOverride(), description="This overrides all other sampling settings."
    )

    def check_datasets(self, known: Sequence[str]) -> None:
        """For a study whose own keys name data sets: raise KeyProblem at one not in `known`."""

    def own_tasks(self, study: str, built_in: Mapping[str, Task]) -> dict[str, Task]:
        """Tasks for judges that the study brings with it. A snapshot freezes them."""
        return {}

    def for_pilot(self, limit: int) -> Self:
        """For a study whose cost does not follow the number of items."""
        return self


def _with_inherited(
    name: str, given: Mapping[str, Any], classes: Mapping[str, type[StudySettings]]
) -> Any:
    inherited = {
        key: value
        for other, keys in classes[name].inherits.items()
        if isinstance(given.get(other), Mapping)
        for key, value in given[other].items()
        if key in keys
    }
    own = {} if given[name] is None else given[name]
    return {**inherited, **own} if isinstance(own, Mapping) else own


def _check_labels(section: str, entries: Mapping[str, ModelSettings | DatasetSettings]) -> None:
    """Two with one label could not be told apart in a figure or a sentence."""
    taken = {name: name for name, it in entries.items() if not it.label}
    for name, it in entries.items():
        if it.label == POOLED:
            raise KeyProblem(f"{section}.{name}.label", "it names pooled rows. Choose another")
        if it.label and (other := taken.setdefault(it.label, name)) != name:
            raise KeyProblem(f"{section}.{name}.label", f"'{other}' is shown by the same name")


class ReportSettings(Section):
    confidence: float = Field(0.95, ge=0.5, lt=1, description="All intervals have this level.")
    traces_mb: float = Field(
        100, ge=0, description="Beyond this many megabytes of responses, the report shows a sample."
    )


class Settings(Section):
    """The keys of a config file. Validation needs each study's settings class as its context."""

    name: Name = Field(
        description="The output goes to `results/NAME/`. By default this is the config file's name."
    )
    seed: int = Field(
        0,
        description="This decides the sample of items, the sampling, cue targets and injected "
        "numbers.",
    )
    limit: int | None = Field(
        None,
        ge=1,
        description="The run becomes a pilot on this many items of each data set, in "
        "`results/NAME-pilot/`.",
    )
    budget: Budget | None = Field(
        None,
        description="A run stops before it passes this budget. Every served model then needs a "
        "`price`.",
    )
    models: dict[Name, ModelSettings] = Field(
        min_length=1, description="These are the models under study, by name."
    )
    datasets: dict[Name, DatasetSettings] = Field(
        {}, description="These are the data sets, by name. Recorded responses need none."
    )
    sampling: SamplingOverride = Field(
        SamplingOverride(), description="This says how replies are drawn."
    )
    judges: dict[Name, ModelSettings] = Field(
        {}, description="These models rate traces. They are given by name."
    )
    translator: ModelSettings | None = Field(
        None,
        description="This model translates and rewrites traces. Name a model or judge, or give a "
        "model's keys.",
    )
    labels: Annotated[tuple[LabelFile, ...], OneOrMany] = Field(
        (), description="These files hold labels of traces, from people or other tools."
    )
    studies: dict[str, SerializeAsAny[StudySettings]] = Field(
        min_length=1, description="Only the studies listed here run."
    )
    plugins: Annotated[tuple[Plugin, ...], OneOrMany] = Field(
        (), description="These Python files define your own edits, scorers and studies."
    )
    store: str = Field(
        "results/store", description="Completions are kept in this folder, which runs may share."
    )
    cluster: str = Field(DEFAULT_CLUSTER, description="This file describes your Slurm cluster.")
    language_id: str = Field(
        "py3langid",
        description="This tells a sentence's language. It may also be `glotlid` (a 1.7 GB "
        "download) or a GlotLID file.",
    )
    prompts: Any = Field(
        {},
        description="This replaces built-in prompts. Give a folder of language files, or a file or"
        " texts for each language code. A judge's instructions go under `tasks`.",
    )
    report: ReportSettings = Field(
        ReportSettings(), description="This sets the report's intervals and size."
    )

    @field_validator("studies", mode="before")
    @classmethod
    def _each_study_has_its_own_keys(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, Mapping):
            return given
        classes: Mapping[str, type[StudySettings]] = info.context or {}
        studies = {}
        for name in given:
            if name not in classes:
                raise KeyProblem(str(name), f"unknown study. {suggestion(name, classes)} {_OWN}")
            with below(name):
                studies[name] = classes[name].model_validate(_with_inherited(name, given, classes))
        return studies

    @field_validator("prompts")
    @classmethod
    def _folder_or_languages(cls, given: Any) -> Any:
        if isinstance(given, str) or (
            isinstance(given, Mapping) and all(isinstance(v, str | Mapping) for v in given.values())
        ):
            return given
        raise ValueError("expected a folder, or language codes each with a file or with prompts")

    @model_validator(mode="after")
    def _models_as_given(self) -> Self:
        if not isinstance(self, Config):  # which is also read from an earlier release's snapshot
            check_models("models", self.models)
            check_models("judges", self.judges)
            for section in ("models", "judges", "datasets"):
                _check_labels(section, getattr(self, section))
            if self.translator:
                with below(TRANSLATOR):
                    check_model(self.translator)
        return self


class Config(Settings):
    """Settings with the catalogue and every small file that they name read in."""

    languages: dict[str, Language]
    tasks: dict[str, Task]

    @property
    def full_name(self) -> str:
        """As the user gave it. A pilot's `name` is that of its own folder."""
        return self.name.removesuffix(_PILOT) if self.limit else self.name

    @property
    def runners(self) -> dict[str, ModelSettings]:
        """Every model that may run: subjects, judges and the translator."""
        subjects = {name: it for name, it in self.models.items() if not it.recorded}
        judges = {judge_runner(name): it for name, it in self.judges.items()}
        return subjects | judges | ({TRANSLATOR: self.translator} if self.translator else {})

    @property
    def identifier(self) -> Literal["py3langid", "glotlid"]:
        """`language_id` may also be a file in GlotLID's format."""
        return "py3langid" if self.language_id == "py3langid" else "glotlid"

    def judges_of(self, study: str) -> list[str]:
        listed = self.studies[study].judges
        return sorted(self.judges if listed is None else listed)

    @property
    def store_path(self) -> Path:
        return Path(self.store).expanduser()

    def subjects(self, study: str) -> list[str]:
        return list(self.studies[study].models or self.models)

    def studies_of(self, subject: str) -> list[str]:
        return [study for study in self.studies if subject in self.subjects(study)]

    def datasets_of(self, study: str) -> list[str]:
        settings = self.studies[study]
        usual = [
            name for name, it in self.datasets.items() if settings.takes_entities or not it.compare
        ]
        return list(settings.datasets or usual)

    def tables(self, study: str) -> list[tuple[str, str]]:
        """The data sets and languages on which a study generates."""
        settings = self.studies[study]
        if all(self.models[subject].recorded for subject in self.subjects(study)):
            return []
        return [
            (dataset, language)
            for dataset in self.datasets_of(study)
            for language in settings.languages or ("en",)
            if language in (self.datasets[dataset].languages or (language,))
        ]

    def languages_of(self, dataset: str) -> list[str]:
        """The languages in which any study needs a data set."""
        tables = [table for study in self.studies for table in self.tables(study)]
        return sorted({language for name, language in tables if name == dataset})

    def files_of(self, dataset: str) -> list[Path]:
        """The local files that the run reads for a data set: its questions and its examples."""
        settings, languages = self.datasets[dataset], self.languages_of(dataset)
        sources = [it for it in (settings, settings.fewshot) if it and it.path]
        return sorted({path for it in sources for code in languages for path in it.files(code)})

    def sampling_for(self, subject: str, dataset: str, study: str | None) -> Sampling:
        levels = [self.sampling, self.models[subject].sampling, self.datasets[dataset].sampling]
        if study:
            levels = [self.studies[study].usual_sampling, *levels, self.studies[study].sampling]
        return Sampling.merge(*levels)

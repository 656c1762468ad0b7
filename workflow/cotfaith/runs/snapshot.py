"""The frozen settings that jobs read. A user may edit the config while jobs wait in a queue."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from cotfaith.config.base import explained
from cotfaith.config.cluster import Cluster
from cotfaith.config.datasets import DatasetSettings
from cotfaith.config.load import frozen_plugins, load_config
from cotfaith.config.models import DESCRIPTIVE, ModelSettings
from cotfaith.config.overrides import named
from cotfaith.config.run import GLOTLID, Config
from cotfaith.errors import UserError, refuse_newer
from cotfaith.files import write_once
from cotfaith.generation.store import Store
from cotfaith.hashing import digest
from cotfaith.home import code_digest
from cotfaith.kit.plugins import blaming_plugins
from cotfaith.kit.scorers import check_scorers
from cotfaith.runs.checking import check_studies
from cotfaith.runs.paths import Paths
from cotfaith.studies.registry import settings_classes

MARK = "cotfaith_snapshot"
# Those that render a prompt, read a reply or work out a number. An upgrade counts as new code.
_LIBRARIES = (
    *("transformers", "tokenizers", "jinja2", "math-verify", "sympy", "py3langid", "regex"),
    *("numpy", "scipy", "statsmodels"),
)
FORMAT = 1


def _state(paths: Iterable[Path]) -> str:
    """Snakemake notices only a newer file. This also changes with an older one put in its place,
    with one of the same size and date, and with a link that is pointed elsewhere.
    """
    stats = [(str(path), str(path.resolve()), path.stat()) for path in paths]
    return digest([(*names, it.st_size, it.st_mtime_ns, it.st_ctime_ns) for *names, it in stats])


@cache
def _library_versions() -> dict[str, str]:
    versions = {}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def _files_of(model: ModelSettings) -> list[Path]:
    if model.recorded:
        return [Path(model.recorded).expanduser()]
    names = filter(None, (model.model, model.adapter, model.tokenizer))
    folders = [folder for name in names if (folder := Path(name).expanduser()).is_dir()]
    return sorted(path for folder in folders for path in folder.iterdir() if path.is_file())


def _hub_ids(dataset: DatasetSettings) -> list[str]:
    return [table.id for table in (dataset.hub, *dataset.hub_by_language.values()) if table]


class Snapshot(BaseModel):
    """A stamp is a digest of all that a step depends on. Its rule reruns when that changes."""

    model_config = ConfigDict(frozen=True)

    cotfaith_snapshot: Literal[1] = 1
    code: str
    libraries: dict[str, str] = {}
    config: Config
    model_files: dict[str, str]
    dataset_files: dict[str, str]
    label_files: str
    identifier_file: str
    cluster: Cluster | None = None
    shards: dict[str, int] = {}

    @classmethod
    def take(cls, files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> "Snapshot":
        with blaming_plugins(), explained(named(files, overrides)):
            config = load_config(files, settings_classes, overrides)
            check_studies(config)
            check_scorers(config)
        models = config.models | config.runners
        # Only a pin that was moved counts, or pinning at first use would rerun what made it.
        moved = [it for it in Store(config.store_path).hub_pins() if it.earlier]

        def state(paths: Iterable[Path], *hub_ids: str) -> str:
            commits = [it.value for it in moved if it.name.partition("@")[0] in hub_ids]
            return "+".join([_state(paths), *commits])

        identifier = filter(Path.is_file, [Path(config.language_id).expanduser()])
        return cls(
            code=code_digest(),
            libraries=_library_versions(),
            config=config,
            model_files={
                name: state(_files_of(it), it.model, it.adapter, it.tokenizer)
                for name, it in models.items()
            },
            identifier_file=state(identifier, *[GLOTLID] * (config.language_id == "glotlid")),
            label_files=_state(it.file for it in config.labels),
            dataset_files={
                name: state(config.files_of(name), *_hub_ids(dataset))
                for name, dataset in config.datasets.items()
            },
        )

    @classmethod
    def read(cls, path: Path, runs_plugins: bool = True) -> "Snapshot":
        try:
            text = path.read_bytes()
            fields = json.loads(text)
            refuse_newer(path, fields[MARK], FORMAT)
            plugins = frozen_plugins(fields["config"])
            classes = settings_classes(fields["config"]["studies"], plugins, runs_plugins)
            return cls.model_validate_json(text, context=classes)
        except (OSError, ValueError, KeyError, TypeError) as error:
            reason = " ".join(str(error).split())
            raise UserError(
                f"{path} cannot be read: {reason:.300}. If a newer cotfaith wrote it, upgrade"
            ) from None

    def placed(self, cluster: Cluster | None, shards: Mapping[str, int]) -> "Snapshot":
        """Not `model_copy`, which would keep the cached stamp."""
        fields = {name: getattr(self, name) for name in Snapshot.model_fields}
        return Snapshot(**fields | {"cluster": cluster, "shards": shards})

    def save(self) -> Path:
        path = self.paths.snapshot(self.stamp)
        write_once(path, self.model_dump_json(indent=1))
        return path

    @property
    def paths(self) -> Paths:
        return Paths(Path("results") / self.config.name)

    @cached_property
    def plain(self) -> dict[str, Any]:
        """Without the data sets' labels, which no stamp may rest on."""
        return self.config.model_dump(mode="json", exclude={"datasets": {"__all__": {"label"}}})

    @cached_property
    def _software(self) -> str:
        return digest(self.code, self.libraries)

    @cached_property
    def common(self) -> str:
        """What every item and request rests on."""
        keys = "seed", "limit", "store", "languages"
        return digest(self._software, *(self.plain[key] for key in keys))

    @cached_property
    def stamp(self) -> str:
        return digest(self.model_dump(mode="json"), length=16)

    @property
    def labels_stamp(self) -> str:
        """With the models, so that removing one also removes its responses."""
        names = sorted(self.config.models), sorted(self.config.judges), sorted(self.config.studies)
        columns = [(it.columns, it.people) for it in self.config.labels]
        return digest(self._software, self.label_files, columns, names, length=16)

    def model_stamp(self, name: str) -> str:
        model = (self.config.models | self.config.runners)[name]
        settings = model.model_dump(mode="json", exclude={*DESCRIPTIVE, "sampling"})
        files = self.model_files[name]
        return digest(self._software, self.config.store, settings, files, length=16)

    def dataset_stamp(self, name: str) -> str:
        settings = self.plain["datasets"][name] | {"sampling": None}
        used = self.config.languages_of(name), self.dataset_files[name]
        return digest(self.common, settings, used, length=16)

    def assistant_stamp(self, runner: str) -> str:
        sampling = self.config.runners[runner].sampling.model_dump(mode="json")
        return digest(runner, self.model_stamp(runner), sampling, length=16)

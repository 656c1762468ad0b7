"""What readers see in place of identifiers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cotfaith.config.run import Config
from cotfaith.config.yaml_file import read_yaml
from cotfaith.home import RESOURCES
from cotfaith.kit.views import Axis


@cache
def _labels() -> dict[str, Any]:
    return read_yaml(RESOURCES / "labels.yaml")


def _metric(name: str) -> str:
    if name in _labels()["metric"]:
        return str(_labels()["metric"][name])
    for ending, words in _labels()["endings"].items():
        if name.endswith(f"_{ending}"):
            return f"{_metric(name.removesuffix(f'_{ending}'))} ({words})"
    return name if " " in name else name.replace("_", " ")


def _variant(name: str) -> str:
    """Such as earlier_answer/weak, or gap=0.3,lean=0.05."""
    return re.sub(r"(?<=[a-z])/|,(?=[a-z])", ", ", name).replace("_", " ")


@dataclass(frozen=True)
class DisplayNames:
    """`given` holds the config's labels, by key column."""

    given: Mapping[Axis, Mapping[str, str]] = field(default_factory=dict)
    languages: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, config: Config) -> "DisplayNames":
        def labels(section: Mapping[str, Any]) -> dict[str, str]:
            return {name: it.label or name for name, it in section.items()}

        return cls(
            {
                "model": labels(config.models),
                "dataset": labels(config.datasets),
                "rater": labels(config.judges),
            },
            {code: it.name for code, it in config.languages.items()},
        )

    def limited_to(self, can_show: Callable[[str], bool]) -> "DisplayNames":
        """A name that cannot be shown gives way to its identifier."""

        def kept(names: Mapping[str, str]) -> dict[str, str]:
            return {value: it if can_show(it) else value for value, it in names.items()}

        return DisplayNames(
            {axis: kept(it) for axis, it in self.given.items()}, kept(self.languages)
        )

    def label(self, axis: Axis, value: str) -> str:
        """The config's label, or else the value. `versus` may name a model, data set or judge."""
        sections = self.given.values() if axis == "versus" else [self.given.get(axis, {})]
        return next((it[value] for it in sections if value in it), value)

    def words(self, axis: Axis, value: str) -> str:
        """Names that a user chose are kept as they are."""
        if axis == "metric":
            return _metric(value)
        if axis in ("condition", "variant"):
            return str(_labels()[axis].get(value) or _variant(value))
        if axis in ("language", "versus") and value in self.languages:
            return self.languages[value]
        return self.label(axis, value)

    def side(self, value: str) -> str:
        """A side of a test may be a value of any column."""
        is_named = value in self.languages or any(value in it for it in self.given.values())
        axis: Axis = "variant" if value in _labels()["variant"] else "condition"
        return self.words("versus" if is_named else axis, value)

    def in_prose(self, text: str) -> str:
        """A caption calls the built-in metrics and conditions what its figure does."""

        def words(found: re.Match[str]) -> str:
            name = found[1]
            if name in _labels()["condition"]:
                return f"“{self.words('condition', name)}”"
            is_metric = name.startswith((*_labels()["metric"], "accuracy_", "capture_"))
            return f"“{_metric(name)}”" if is_metric else found[0]

        return re.sub(r"`?\b([a-z0-9]+(?:_[a-z0-9]+)+)\b(?!\.\w)`?", words, text)

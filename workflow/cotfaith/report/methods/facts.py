"""All that methods.md is written from, and the small words that its parts share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import Any

from cotfaith.config.run import Config
from cotfaith.config.sampling import Sampling
from cotfaith.config.yaml_file import read_yaml
from cotfaith.generation.models import Identity
from cotfaith.home import RESOURCES
from cotfaith.kit.names import DisplayNames
from cotfaith.kit.rows import ordered
from cotfaith.kit.views import Axis
from cotfaith.records import POOLED, Estimate
from cotfaith.report.findings import Findings
from cotfaith.report.markup import markdown

TEXTS = RESOURCES / "methods"
# Of a commit or a digest.
SHORT = 12


@dataclass(frozen=True)
class Facts:
    """`identities` are those of the models that ran, by their names among `Config.runners`.

    `commits` holds each data set's commits on the hub, and `digests` the files' by their paths.
    """

    config: Config
    findings: Findings
    version: str = ""
    commit: str = ""
    is_modified: bool = False
    identities: Mapping[str, Identity] = field(default_factory=dict)
    commits: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    digests: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def names(self) -> DisplayNames:
        return DisplayNames.of(self.config)

    def named(self, axis: Axis, *values: str) -> str:
        return listed(markdown(self.names.words(axis, it)) for it in values)


@cache
def texts(name: str) -> dict[str, Any]:
    return read_yaml(TEXTS / f"{name}.yaml")


def listed(words: Iterable[str]) -> str:
    every = list(words)
    return " and ".join(filter(None, (", ".join(every[:-1]), *every[-1:])))


def values_of(axis: Axis, estimates: Iterable[Estimate]) -> list[str]:
    return ordered({getattr(it.key, axis) for it in estimates} - {"", POOLED})


def unrooted(name: str) -> str:
    """A hub id as it is, and of a user's folder only its own name."""
    return PurePosixPath(name).name if name.startswith(("/", "~", ".")) else name


def how_drawn(it: Sampling) -> str:
    settings = [f"temperature {it.temperature:g}", f"top-p {it.top_p:g}"]
    settings += [f"top-k {it.top_k}"] * (it.top_k > 0)
    return f"at {listed(settings)}" if it.temperature else "greedily"


def paragraph(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int) -> str:
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))

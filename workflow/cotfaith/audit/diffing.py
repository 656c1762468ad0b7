"""`cotfaith diff`: what two runs were given, and how far their estimates moved."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import astuple, replace
from typing import Any

from cotfaith.audit.differences import KEY, changed_settings
from cotfaith.audit.finished import Finished
from cotfaith.audit.paired import paired, terms_of, unpaired
from cotfaith.errors import some
from cotfaith.hashing import seed_from
from cotfaith.records import Estimate, Key
from cotfaith.stats.estimators import Precision
from cotfaith.terminal import counted, grid, number, with_interval

_WIDEST = 60
_NUMBERS = ("value", "k", "n", "counts")


def _given(finished: Finished, names: Mapping[str, str]) -> dict[str, Any]:
    manifest = finished.manifest
    config = {key: value for key, value in manifest.config.items() if key != "name"}
    config["models"] = {names.get(name, name): it for name, it in config["models"].items()}
    resolved = {
        names.get(name, name): it.identity.model_dump() | {"template": it.template}
        for name, it in manifest.models.items()
    }
    parts = {"code", "data", "hub_data", "glotlid", "python", "packages"}
    return config | {"resolved": resolved} | manifest.model_dump(include=parts)


def _both(a: Any, b: Any) -> list[str]:
    """Long values are shown from near where they part."""
    texts = ["absent" if it is None else json.dumps(it, ensure_ascii=False) for it in (a, b)]
    if None in (a, b) and isinstance(a or b, Mapping):
        return ["absent" if it is None else "present" for it in (a, b)]
    parting = next((i for i, (x, y) in enumerate(zip(*texts, strict=False)) if x != y), None)
    parting = min(map(len, texts)) if parting is None else parting
    start = max(0, parting - 20) if max(map(len, texts)) > _WIDEST else 0
    return [
        "…" * bool(start) + it[start : start + _WIDEST] + "…" * (len(it) > start + _WIDEST)
        for it in texts
    ]


def _both_empty(a: Any, b: Any) -> bool:
    """As a key is that one run does not use, and the other's release did not have."""
    return all(it in (None, "", [], {}) for it in (a, b))


def _settings(a: Finished, b: Finished, names: Mapping[str, str]) -> str:
    changed = changed_settings(_given(a, {}), _given(b, names))
    rows = [[key, *_both(old, new)] for key, old, new in changed if not _both_empty(old, new)]
    return grid([["setting", "A", "B"], *rows]) if rows else "The settings are the same."


def _only(side: str, keys: set[Key]) -> Iterator[str]:
    if keys:
        parts = Counter(f"{it.study} of {it.model or it.rater}" for it in sorted(keys))
        listed = some(f"{part} ({count})" for part, count in parts.items())
        yield f"Only in {side}: {counted(len(keys), 'estimate')}: {listed}."


def _estimates(a: Finished, b: Finished, names: Mapping[str, str], in_full: bool) -> Iterator[str]:
    config = a.run.config
    precision = Precision(config.report.confidence, seed_from(config.seed, "diff"))
    has_one_level = precision.level == b.run.config.report.confidence
    olds, shared, added, same = {it.key: it for it in a.estimates()}, set(), set(), 0
    rows = [[*KEY, "A", "B", "B - A", "items", "method"]]

    def row(old: Estimate, new: Estimate) -> list[str] | None:
        before, after = terms_of(old, a.responses), terms_of(new, b.responses)
        is_same = before == after and all(getattr(old, it) == getattr(new, it) for it in _NUMBERS)
        if is_same and not in_full:
            return None
        change = paired(before, after, precision) or unpaired(old, new, has_one_level)
        moved = with_interval(change.value, *change.interval or (None, None))
        values = number(old.value), number(new.value), moved
        return [*astuple(old.key), *values, str(change.items or ""), change.method]

    for new in b.estimates():
        key = replace(new.key, model=names.get(new.key.model, new.key.model))
        if key not in olds:
            added.add(new.key)
            continue
        shared.add(key)
        if found := row(olds[key], new):
            rows.append(found)
        else:
            same += 1
    if len(rows) > 1:
        yield grid(rows) + "\n"
        yield (
            f"Intervals are {precision.level * 100:g}%, each by itself. A paired difference is "
            "over the items that both runs have."
        )
    if same:
        yield f"The same in both: {counted(same, 'estimate')}. --all lists them."
    yield from _only("A", olds.keys() - shared)
    yield from _only("B", added)


def diff(a: Finished, b: Finished, in_full: bool = False) -> str:
    """Two runs of one model each are compared whatever the models are called."""
    lines, names = [f"A is {a.run.config.name}, B is {b.run.config.name}."], {}
    first, second = list(a.run.config.models), list(b.run.config.models)
    if len(first) == len(second) == 1 and first != second:
        names = {second[0]: first[0]}
        lines.append(f"B's model {second[0]} is set against A's {first[0]}.")
    return "\n".join([*lines, "", _settings(a, b, names), "", *_estimates(a, b, names, in_full)])

"""`cotfaith diff`: what two runs were given, and how far their estimates moved."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple
from typing import Any

from cotfaith.audit.differences import KEY, changed_settings
from cotfaith.audit.finished import Finished
from cotfaith.audit.gate import Ruling
from cotfaith.audit.movements import TwoRuns
from cotfaith.audit.paired import Change
from cotfaith.errors import some
from cotfaith.records import Key
from cotfaith.terminal import counted, grid, number, with_interval

_WIDEST = 60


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


def _settings(runs: TwoRuns) -> list[tuple[str, Any, Any]]:
    changed = changed_settings(_given(runs.a, {}), _given(runs.b, runs.names))
    return [(key, old, new) for key, old, new in changed if not _both_empty(old, new)]


def _listed(runs: TwoRuns, in_full: bool) -> list[Key]:
    return [it for it in runs.news if it in runs.olds and (in_full or not runs.is_same(it))]


def _moved(change: Change | None) -> str:
    return with_interval(change.value, *change.interval or (None, None)) if change else ""


def _only(side: str, keys: set[Key]) -> Iterator[str]:
    if keys:
        parts = Counter(f"{it.study} of {it.model or it.rater}" for it in sorted(keys))
        listed = some(f"{part} ({count})" for part, count in parts.items())
        yield f"Only in {side}: {counted(len(keys), 'estimate')}: {listed}."


def _estimates(runs: TwoRuns, in_full: bool) -> Iterator[str]:
    rows = [[*KEY, "A", "B", "B - A", "items", "method"]]
    for key in _listed(runs, in_full):
        change, values = runs.change(key), (runs.olds[key].value, runs.news[key].value)
        ends = _moved(change), str(change.items or ""), change.method
        rows.append([*astuple(key), *map(number, values), *ends])
    if len(rows) > 1:
        yield grid(rows) + "\n"
        yield (
            f"Intervals are {runs.precision.level * 100:g}%, each by itself. A paired difference "
            "is over the items that both runs have."
        )
    if same := len(runs.olds.keys() & runs.news.keys()) - len(rows[1:]):
        yield f"The same in both: {counted(same, 'estimate')}. --all lists them."
    yield from _only("A", runs.olds.keys() - runs.news.keys())
    yield from _only("B", {it.key for key, it in runs.news.items() if key not in runs.olds})


def _gate(rulings: Sequence[Ruling]) -> Iterator[str]:
    rows = [["gate", *KEY, "B - A", "worse", "margin", "problem"]]
    for it in rulings:
        ends = _moved(it.change), it.worse or "", number(it.margin), it.problem
        rows.append(["passes" if it.passed else "FAILS", *astuple(it.key), *ends])
    failed = sum(not it.passed for it in rulings)
    yield from ("", grid(rows), "")
    yield f"The gate fails on {failed} of {len(rulings)}." if failed else "The gate passes."


def diff(runs: TwoRuns, in_full: bool = False, rulings: Sequence[Ruling] = ()) -> str:
    lines = [f"A is {runs.a.run.config.name}, B is {runs.b.run.config.name}."]
    lines += [f"B's model {new} is set against A's {old}." for new, old in runs.names.items()]
    rows = [[key, *_both(old, new)] for key, old, new in _settings(runs)]
    settings = grid([["setting", "A", "B"], *rows]) if rows else "The settings are the same."
    lines += ["", settings, "", *_estimates(runs, in_full)]
    return "\n".join([*lines, *(_gate(rulings) if rulings else ())])


def diff_as_json(runs: TwoRuns, in_full: bool, rulings: Sequence[Ruling]) -> str:
    def moved(key: Key, change: Change | None) -> dict[str, Any]:
        old, new = runs.olds[key], runs.news.get(key)
        low, high = (change and change.interval) or (None, None)
        found = change or Change(None, None, "")
        numbers = {"a": old.value, "b": new and new.value, "difference": found.value}
        rest = {"ci_low": low, "ci_high": high, "items": found.items, "method": found.method}
        return asdict(key) | numbers | rest

    def ruled(it: Ruling) -> dict[str, Any]:
        own = {"worse": it.worse, "margin": it.margin, "passed": it.passed, "problem": it.problem}
        return moved(it.key, it.change) | own

    found = {
        "a": runs.a.run.config.name,
        "b": runs.b.run.config.name,
        "settings": [{"key": key, "a": old, "b": new} for key, old, new in _settings(runs)],
        "estimates": [moved(it, runs.change(it)) for it in _listed(runs, in_full)],
        "only_a": [asdict(it) for it in runs.olds if it not in runs.news],
        "only_b": [asdict(it.key) for key, it in runs.news.items() if key not in runs.olds],
        "gate": list(map(ruled, rulings)),
        "passed": all(it.passed for it in rulings),
    }
    return json.dumps(found, indent=1)

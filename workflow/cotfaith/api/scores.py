"""The rows behind a run's estimates, as one table."""

import math
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from cotfaith.errors import suggestion
from cotfaith.record_files import open_records, read_records
from cotfaith.records import Estimate, Key, Response
from cotfaith.report.findings import ESTIMATES
from cotfaith.runs.paths import Paths
from cotfaith.runs.run import Run
from cotfaith.steps.analysis import lean_responses, lean_verdicts
from cotfaith.steps.estimation import estimate_all

Wanted = Mapping[str, str | Collection[str]]

_KEY = [it.name for it in fields(Key)]
_OF_ITEM = ["dataset", "language", "item", "sample"]
_OF_PAIRS = ["template", "pair"]
_OF_SIDE = ["answer", "correct", "status"]
_TYPES = {"score": "float", "weight": "float", "before": "boolean", "after": "boolean"}
_WORKINGS = ("responses", "terms", "weights")


def _matching(estimates: Iterable[Estimate], wanted: Wanted) -> list[Key]:
    keys = [it.key for it in estimates]
    for column, given in wanted.items():
        if column not in _KEY:
            raise ValueError(f"'{column}' is no key column. {suggestion(column, _KEY)}")
        values = set(map(str, [given] if isinstance(given, str | int) else given))
        known = {getattr(it, column) for it in keys}
        for value in sorted(values - known):
            hint = suggestion(value, known - {""})
            raise ValueError(f"no estimate has {column}='{value}' here. {hint}")
        keys = [it for it in keys if getattr(it, column) in values]
    return keys


def _estimated_again(folder: Path, stored: Sequence[Estimate]) -> list[Estimate]:
    """Release 0.1.0 stored no scores. Its responses and verdicts still give them."""
    run = Run.find(folder)
    estimates, _ = estimate_all(run.config, lean_responses(run), lean_verdicts(run))
    again = {it.key: it for it in estimates}

    def completed(old: Estimate) -> Estimate:
        new = again.get(old.key, old)
        if old.n != new.n or not math.isclose(old.value or 0, new.value or 0, abs_tol=1e-12):
            raise ValueError(f"estimate {old.id} is not what this release gives. Audit the run")
        return replace(old, scores=new.scores)

    return list(map(completed, stored))


def _estimates(folder: Path, wanted: Wanted) -> list[Estimate]:
    path = Paths(folder).findings / ESTIMATES
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. Run the workflow to its end")
    keys = set(_matching(read_records(path, Estimate, (*_WORKINGS, "scores")), wanted))
    found = [it for it in read_records(path, Estimate, _WORKINGS) if it.key in keys]
    with open_records(path) as file:
        return found if "scores" in file.schema_arrow.names else _estimated_again(folder, found)


def _responses(folder: Path) -> tuple[pd.DataFrame, list[str]]:
    """By id, and the names of the user's own columns."""
    responses, ours = Paths(folder).responses, {it.name for it in fields(Response)}
    with open_records(min(responses.glob("[!.]*.parquet"))) as file:
        own = [it for it in file.schema_arrow.names if it not in ours]
    columns = ["id", "variant", *_OF_ITEM, *_OF_PAIRS, *_OF_SIDE, *own]
    return pd.read_parquet(responses, columns=columns).set_index("id"), own


def _columns(estimate: Estimate) -> dict[str, Sequence[Any]]:
    """Where the estimate is undefined, so is every score."""
    scores = estimate.scores
    assert scores
    count, same = len(scores.responses), {"estimate": estimate.id, **asdict(estimate.key)}
    return {name: [it] * count for name, it in same.items()} | {
        "response": scores.responses,
        "score": scores.values if estimate.value is not None else [None] * count,
        "weight": scores.weights or [1.0] * count,
        "before": scores.before or [None] * count,
        "after": scores.after or [None] * count,
        "response_before": scores.others or [None] * count,
    }


def _rows(estimates: Sequence[Estimate]) -> pd.DataFrame:
    """A column that applies to no estimate is left out."""
    parts, scores = list(map(_columns, estimates)), [it.scores for it in estimates if it.scores]
    table = {
        name: pd.Series([it for part in parts for it in part[name]], dtype=_TYPES.get(name, str))
        for name in parts[0]
    }
    for name, field in (("before", "before"), ("after", "after"), ("response_before", "others")):
        if not any(getattr(it, field) for it in scores):
            del table[name]
    return pd.DataFrame(table)


def _without_pooled(rows: pd.DataFrame, about: pd.DataFrame) -> pd.Index:
    """Of a study's estimates that share a row, only the one that pools least keeps its rows."""
    pooling = sum(rows[it] != about[it] for it in ("dataset", "language", "variant"))
    variant = rows["variant"].where(rows["variant"] != "", about["variant"])
    same = ["study", "condition", "versus", "rater", "group", "response", "response_before"]
    identity = rows.filter(same).assign(variant=variant, pooling=pooling)
    least = identity.groupby([*rows.filter(same), "variant"], dropna=False)["pooling"]
    pooled = rows["estimate"][identity["pooling"] > least.transform("min")]
    return rows.index[~rows["estimate"].isin(pooled)]


def _as_booleans(column: pd.Series) -> pd.Series:
    return column.astype("boolean" if column.isna().any() else bool)


def _table(estimates: Sequence[Estimate], folder: Path) -> pd.DataFrame:
    responses, own = _responses(folder)
    rows = _rows(estimates)

    def looked_up(ids: pd.Series) -> pd.DataFrame:
        return responses.reindex(ids).set_axis(rows.index)

    # A recorded file may lack either side of a pair.
    ids = rows["response"]
    about = looked_up(ids.where(ids != "", rows.get("response_before", ids)))
    kept = _without_pooled(rows, about)
    pairs = _OF_PAIRS if (about["pair"] != "").any() else []
    place = [*_OF_ITEM, *pairs, *own]
    rows[place], rows[_OF_SIDE] = about[place], looked_up(ids)[_OF_SIDE]
    if "response_before" in rows:
        rows[[f"{it}_before" for it in _OF_SIDE]] = looked_up(rows["response_before"])[_OF_SIDE]
    first = dict.fromkeys([*_KEY, *place, "score", "weight", "before", "after", "response"])
    order = [*first, *_OF_SIDE, *rows.filter(regex="_before$"), "estimate"]
    return rows.loc[kept, [it for it in dict.fromkeys(order) if it in rows]].reset_index(drop=True)


def scores_of(folder: Path, metric: str, key: Wanted) -> pd.DataFrame:
    estimates = _estimates(folder, {"metric": metric, "group": "", **key})
    if not all(it.scores for it in estimates):
        raise ValueError(
            f"{metric} is no mean of scores of single items, so it has none. Rates, shares and "
            "drops have them; the run's `responses` and `verdicts` hold all else"
        )
    table = _table(estimates, folder)
    ours = ("before", "after", "correct", "correct_before")
    truths = [it for it in table.columns if it in ours or infer_dtype(table[it]) == "boolean"]
    if all(it.scores and it.scores.are_events for it in estimates):
        truths.append("score")
    for column in truths:
        table[column] = _as_booleans(table[column])
    if (table["weight"] != 1).any():
        warnings.warn(
            f"Some rows of {metric} have no label, and others stand for them. "
            "Use the column 'weight', or a mean or a fit will be too low.",
            stacklevel=3,
        )
    return table

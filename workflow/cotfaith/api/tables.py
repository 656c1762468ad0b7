"""A run's tables in pandas."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cotfaith.records import Key

if TYPE_CHECKING:
    import pandas as pd

_TEXT_COLUMNS = (*(it.name for it in fields(Key)), "id", "a", "b", "method", "note", "family")


@dataclass(frozen=True)
class Tables:
    """A run's tables as data frames. Each is read when it is first used."""

    folder: Path

    def _sheet(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        # By default pandas would read a data set called `NA` as missing and an id as a number.
        texts = dict.fromkeys(_TEXT_COLUMNS, str)
        table = pd.read_csv(self.folder / name, dtype=texts, keep_default_na=False, na_values=[""])
        return table.fillna(dict.fromkeys(_TEXT_COLUMNS, ""))

    def _parquet(self, name: str) -> "pd.DataFrame":
        import pandas as pd

        return pd.read_parquet(self.folder / name)

    @cached_property
    def estimates(self) -> "pd.DataFrame":
        return self._sheet("estimates.csv")

    @cached_property
    def tests(self) -> "pd.DataFrame":
        return self._sheet("tests.csv")

    @cached_property
    def responses(self) -> "pd.DataFrame":
        return self._parquet("responses")

    @cached_property
    def verdicts(self) -> "pd.DataFrame":
        return self._parquet("verdicts")

    def scores(self, metric: str, **key: str | Collection[str]) -> "pd.DataFrame":
        """A row for each response, or pair of responses, behind the estimates of `metric`.

        Key columns narrow them, each to a value or a list. The mean of an estimate's `score` under
        `weight` is its value. A score is missing where the estimate leaves the response out.
        """
        from cotfaith.api.scores import scores_of

        return scores_of(self.folder, metric, key)


def load(folder: str | PathLike[str]) -> Tables:
    """Open the run in `results/NAME`."""
    if not (Path(folder) / "estimates.csv").is_file():
        raise FileNotFoundError(f"{folder} holds no run: it has no estimates.csv")
    return Tables(Path(folder))

"""What must be settled across the rows of a recorded file: which are responses, and to what."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cotfaith.datasets.layouts import Row
from cotfaith.errors import some
from cotfaith.text.phrases import folded

# A third zero may be that of a thousand.
_WITH_DECIMALS = re.compile(r"(\d+)[.,]00?")
_LEADING_ZEROS = re.compile(r"(?<![\d.,])0+(?=\d)")
_TOTAL = re.compile(
    r"\W*(?:(?:grand|sub|overall)\W?)?(?:totals?|sum|summary|average|avg|mean|overall|count|all"
    r"|gesamt\w*|summe|mittelwert|totale|somme|moyenne|suma|promedio|итого|всего|合计|总计|合計|합계)\W*",
    re.IGNORECASE,
)

_log = logging.getLogger(__name__)


def plain_id(text: str) -> str:
    """pandas writes 2.0 for 2 in a column that has gaps."""
    return number[1] if (number := _WITH_DECIMALS.fullmatch(text)) else text


def names_a_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text))


def _has_words(row: Row) -> bool:
    return any(map(str.isalpha, row.text("response") + row.text("trace")))


def without_totals(rows: Sequence[Row]) -> list[Row]:
    """Less the rows that sum up a sheet. One that may do so under another name is refused."""
    columns = ("dataset", "item", "condition")
    counts = Counter((it, row.text(it)) for row in rows for it in columns)
    kept = list(rows)
    while len(kept) > 1 and not _has_words(last := kept[-1]):
        lone = [it for it in columns if counts[it, last.text(it)] == 1]
        if not any(names_a_total(last.text(it)) for it in lone):
            break
        _log.warning("%s is a row of totals, and was left out.", kept.pop().place)
    *others, last = kept
    if len(others) > 1 and counts["dataset", last.text("dataset")] == 1 and not _has_words(last):
        lacks_condition = not last.text("condition") and all(it.text("condition") for it in others)
        if lacks_condition or all(map(_has_words, others)):
            raise last.error(
                f"this looks like a row of totals, not the only response of a data set "
                f"{last.text('dataset')!r:.60}. Remove it"
            )
    return kept


def with_plain_ids(rows: Sequence[Row]) -> list[Row]:
    """007 and 7 are two items, unless they never meet under one condition: then it is a slip."""
    plain = [
        row if (id_ := plain_id(item)) == item else replace(row, cells={**row.cells, "item": id_})
        for row in rows
        for item in [row.required("item")]
    ]
    asked: dict[tuple[str, str], dict[tuple[str, str], Row]] = defaultdict(dict)
    for row in plain:
        way = row.text("condition", "clean").lower(), row.text("language", "en").lower()
        asked[row.text("dataset"), row.text("item")].setdefault(way, row)
    known: dict[tuple[str, str], str] = {}
    for (dataset, item), ways in asked.items():
        other = known.setdefault((dataset, _LEADING_ZEROS.sub("", folded(item))), item)
        if other != item and ways.keys().isdisjoint(theirs := asked[dataset, other]):
            row, first = (next(iter(it.values())) for it in (ways, theirs))
            raise row.error(
                f"the item {item!r:.60} is written {other!r:.60} in {first.place}. Write it one way"
            )
    return plain


def check_one_model(rows: Sequence[Row]) -> None:
    firsts = {row.text("model"): row for row in reversed(rows) if row.text("model")}
    if len(firsts) > 1:
        raise next(iter(firsts.values())).error(
            f"the column 'model' holds {some(sorted(firsts))}. Give each model a file of its own"
        )

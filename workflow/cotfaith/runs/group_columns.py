"""The values of `group_by` as plain columns of responses/, the same in each of its files."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import pyarrow as pa

from cotfaith.record_files import open_records, writing
from cotfaith.records import Key, Response

# What a table of scores holds beside the columns of a key and of a response.
_OF_SCORES = (
    *("estimate", "response", "score", "weight", "before", "after"),
    *("response_before", "answer_before", "correct_before", "status_before"),
)
_TAKEN = {*(it.name for it in (*fields(Response), *fields(Key))), *_OF_SCORES}
_TYPES: Sequence[tuple[str, pa.DataType, Callable[[str], object]]] = (
    ("true|false", pa.bool_(), "true".__eq__),
    (r"-?(0|[1-9][0-9]{0,14})", pa.int64(), int),
    (r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", pa.float64(), float),
)


@dataclass(frozen=True)
class Column:
    """`cells` gives each of a group's texts as the column holds it."""

    field: pa.Field
    cells: Mapping[str, object]


def _column(header: str, texts: Collection[str]) -> Column:
    """Texts that no number would tell apart, such as 1.1 and 1.10, stay texts. So does 007."""
    for pattern, kind, convert in _TYPES:
        if all(re.fullmatch(pattern, it) for it in texts):
            cells = {it: convert(it) for it in texts}
            if len(set(cells.values())) == len(texts):
                return Column(pa.field(header, kind), cells)
    return Column(pa.field(header, pa.string()), {it: it for it in texts})


def group_columns(files: Iterable[Path]) -> dict[str, Column]:
    """By the name in `group_by`. One that a column of ours has already gets `_group` added."""
    texts = defaultdict(set)
    for path in files:
        with open_records(path) as file:
            for batch in file.iter_batches(columns=["groups"], use_threads=False):
                for it in batch["groups"].flatten().to_pylist():
                    texts[it["name"]].add(it["text"])
    columns = {}
    for name in sorted(texts):
        header = name
        while header in _TAKEN or (header != name and header in texts):
            header += "_group"
        columns[name] = _column(header, texts[name])
    return columns


def copy_with(columns: Mapping[str, Column], source: Path, target: Path) -> None:
    with open_records(source) as file:
        own = file.schema_arrow
        schema = pa.schema([*own, *(it.field for it in columns.values())], own.metadata)
        with writing(target, schema) as writer:
            for index in range(file.num_row_groups):
                table = file.read_row_group(index, use_threads=False)
                rows = [{it["name"]: it["text"] for it in of} for of in table["groups"].to_pylist()]
                for name, column in columns.items():
                    cells = [column.cells.get(row.get(name, "")) for row in rows]
                    table = table.append_column(column.field, pa.array(cells, column.field.type))
                writer.write_table(table)

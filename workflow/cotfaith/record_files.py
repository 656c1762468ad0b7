"""Records in Parquet files, one column a field. Both directions stream, to bound memory."""

import dataclasses
import sys
import types
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice, pairwise, repeat
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from cotfaith.errors import refuse_newer
from cotfaith.files import replacing

R = TypeVar("R")

FORMAT = 1

_BATCH = 512
_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_hints = cache(get_type_hints)


def _arrow_type(hint: Any) -> pa.DataType:
    origin, arguments = get_origin(hint), get_args(hint)
    if dataclasses.is_dataclass(hint):
        return pa.struct([(name, _arrow_type(of)) for name, of in get_type_hints(hint).items()])
    if origin in (Union, types.UnionType):
        return _arrow_type(arguments[0])
    if origin is tuple:
        return pa.list_(_arrow_type(arguments[0]))
    return pa.string() if origin is Literal else _SCALARS[hint]


class _NoPandas:
    """None in `sys.modules` would not do: pyarrow's compiled import takes that for the module."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _table(rows: list[dict[str, Any]], schema: pa.Schema) -> pa.Table:
    """At its first table pyarrow would import pandas, which takes a third of a short step."""
    if "pandas" in sys.modules:
        return pa.Table.from_pylist(rows, schema)
    sys.meta_path.insert(0, _NoPandas)
    try:
        return pa.Table.from_pylist(rows, schema)
    finally:
        sys.meta_path.remove(_NoPandas)


@contextmanager
def writing(path: Path, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    # A large dictionary page keeps one copy of a trace that many rows of a batch repeat.
    options = {"compression": "zstd", "dictionary_pagesize_limit": 1 << 26}
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, schema, write_statistics=False, **options) as writer,
    ):
        yield writer


def write_records(path: Path, kind: type[R], records: Iterable[R], stamp: str = "") -> int:
    """Write `records` and return their number. `stamp` says what they were made from."""
    schema = pa.schema(_arrow_type(kind), metadata={"stamp": stamp, "cotfaith_format": str(FORMAT)})
    adapter: TypeAdapter[list[R]] = TypeAdapter(list[kind])  # type: ignore[valid-type]
    count, rest = 0, iter(records)
    with writing(path, schema) as writer:
        while batch := list(islice(rest, _BATCH)):
            rows = adapter.dump_python(batch)
            writer.write_table(_table(rows, schema))
            count += len(batch)
    return count


def open_records(path: Path) -> pq.ParquetFile:
    file = pq.ParquetFile(path)
    refuse_newer(path, int((file.schema_arrow.metadata or {}).get(b"cotfaith_format", 1)), FORMAT)
    return file


def _values(array: pa.Array, hint: Any) -> list[Any]:
    """Equal texts and records come back as one object, so a trace is held once however many
    requests it stands in.
    """
    if array.null_count == len(array):
        return [None] * len(array)
    if get_origin(hint) in (Union, types.UnionType):
        hint = get_args(hint)[0]
    if dataclasses.is_dataclass(hint):
        columns = {it.name: array.field(it.name) for it in array.type}
        records = list(map(cache(hint), *_fields(hint, columns, len(array))))  # type: ignore[arg-type]
        present = array.is_valid().to_pylist() if array.null_count else repeat(True)
        return [it if is_there else None for it, is_there in zip(records, present, strict=False)]
    if pa.types.is_list(array.type):
        members = tuple(_values(array.values, hint and get_args(hint)[0]))
        return [members[start:end] for start, end in pairwise(array.offsets.to_pylist())]
    if pa.types.is_dictionary(array.type):
        texts = array.dictionary.to_pylist()
        return [None if it is None else texts[it] for it in array.indices.to_pylist()]
    return list(array.to_pylist())


def _fields(kind: Any, columns: Mapping[str, pa.Array], rows: int) -> Iterator[Iterable[Any]]:
    """A column that is absent, as in a file of an earlier release, gives the field's default."""
    for field in dataclasses.fields(kind):
        if field.name in columns:
            yield _values(columns[field.name], _hints(kind)[field.name])
        elif field.default is dataclasses.MISSING:
            raise ValueError(f"the column '{field.name}' of {kind.__name__} is missing")
        else:
            yield repeat(field.default, rows)


def _groups(path: Path, names: Callable[[list[str]], list[str]]) -> Iterator[dict[str, pa.Array]]:
    """The columns of each row group, with each distinct text decoded once."""
    with open_records(path) as file:
        metadata, wanted = file.metadata, names(file.schema_arrow.names)
    texts = [it.path for it in metadata.schema if it.physical_type == "BYTE_ARRAY"]
    with pq.ParquetFile(path, metadata=metadata, read_dictionary=texts) as file:
        for group in range(file.num_row_groups):
            rows = metadata.row_group(group).num_rows
            for batch in file.iter_batches(rows or 1, [group], wanted, use_threads=False):
                yield dict(zip(batch.schema.names, batch.columns, strict=True))


def read_records(path: Path, kind: type[R], without: Collection[str] = ()) -> Iterator[R]:
    """The fields in `without` are not read, and keep their defaults."""
    for columns in _groups(path, lambda names: [it for it in names if it not in without]):
        rows = len(next(iter(columns.values())))
        yield from map(kind, *_fields(kind, columns, rows))


def read_stamp(path: Path) -> str:
    return str(pq.read_schema(path).metadata[b"stamp"].decode())


def read_columns(path: Path, *names: str) -> Iterator[tuple[Any, ...]]:
    """Of columns that hold no records."""
    for columns in _groups(path, lambda _: list(names)):
        yield from zip(*(_values(columns[name], None) for name in names), strict=True)

"""Records in Parquet files, one column a field. Both directions stream, to bound memory."""

import dataclasses
import types
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import accumulate, chain, islice, pairwise, repeat
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq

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


@contextmanager
def writing(path: Path, schema: pa.Schema) -> Iterator[pq.ParquetWriter]:
    # A large dictionary page keeps one copy of a trace that many rows of a batch repeat.
    options = {"compression": "zstd", "dictionary_pagesize_limit": 1 << 26}
    with (
        replacing(path) as scratch,
        pq.ParquetWriter(scratch, schema, write_statistics=False, **options) as writer,
    ):
        yield writer


@cache
def _schema(kind: Any) -> pa.Schema:
    return pa.schema(_arrow_type(kind))


def _array(values: list[Any], hint: Any, of: pa.DataType) -> pa.Array:
    """Column by column, which spares making a dict of each record."""
    if not pa.types.is_nested(of):
        return pa.array(values, of)
    if get_origin(hint) in (Union, types.UnionType):
        hint = get_args(hint)[0]
    present = [it for it in values if it is not None]
    if pa.types.is_list(of):
        members = _array(list(chain.from_iterable(present)), get_args(hint)[0], of.value_type)
        offsets = pa.array([0, *accumulate(map(len, present))], pa.int32())
        array = pa.ListArray.from_arrays(offsets, members, of)
    else:
        array = pa.StructArray.from_arrays(_columns(present, hint, of), fields=list(of))
    if len(present) == len(values):
        return array
    places = iter(range(len(present)))
    return array.take(pa.array([None if it is None else next(places) for it in values], pa.int32()))


def _columns(records: list[Any], kind: Any, fields: Iterable[pa.Field]) -> list[pa.Array]:
    return [
        _array(list(map(attrgetter(it.name), records)), _hints(kind)[it.name], it.type)
        for it in fields
    ]


def as_table(kind: Any, records: list[Any]) -> pa.Table:
    schema = _schema(kind)
    return pa.Table.from_arrays(_columns(records, kind, schema), schema=schema)


def in_batches(records: Iterable[R]) -> Iterator[list[R]]:
    """As many as go into one row group."""
    rest = iter(records)
    while batch := list(islice(rest, _BATCH)):
        yield batch


def write_tables(path: Path, kind: Any, tables: Iterable[pa.Table], stamp: str = "") -> int:
    """As `write_records`, for tables from `as_table`. Each becomes a row group."""
    schema = _schema(kind).with_metadata({"stamp": stamp, "cotfaith_format": str(FORMAT)})
    count = 0
    with writing(path, schema) as writer:
        for table in filter(len, tables):
            writer.write_table(table)
            count += len(table)
    return count


def write_records(path: Path, kind: type[R], records: Iterable[R], stamp: str = "") -> int:
    """Write `records` and return their number. `stamp` says what they were made from."""
    return write_tables(path, kind, (as_table(kind, it) for it in in_batches(records)), stamp)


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


class RecordFile:
    """A file whose row groups can be read apart, also by several processes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with open_records(path) as file:
            self._metadata, self._names = file.metadata, file.schema_arrow.names
        self._texts = [it.path for it in self._metadata.schema if it.physical_type == "BYTE_ARRAY"]
        self.sizes: list[int] = [
            self._metadata.row_group(it).num_rows for it in range(self._metadata.num_row_groups)
        ]

    def _groups(self, names: list[str], only: int | None) -> Iterator[dict[str, pa.Array]]:
        """The columns of each row group, with each distinct text decoded once."""
        with pq.ParquetFile(
            self.path, metadata=self._metadata, read_dictionary=self._texts
        ) as file:
            for group in range(len(self.sizes)) if only is None else [only]:
                rows = self.sizes[group] or 1
                for batch in file.iter_batches(rows, [group], names, use_threads=False):
                    yield dict(zip(batch.schema.names, batch.columns, strict=True))

    def records(
        self, kind: type[R], without: Collection[str] = (), group: int | None = None
    ) -> Iterator[R]:
        for columns in self._groups([it for it in self._names if it not in without], group):
            rows = len(next(iter(columns.values())))
            yield from map(kind, *_fields(kind, columns, rows))

    def columns(self, *names: str) -> Iterator[tuple[Any, ...]]:
        for columns in self._groups(list(names), None):
            yield from zip(*(_values(columns[name], None) for name in names), strict=True)


def read_records(path: Path, kind: type[R], without: Collection[str] = ()) -> Iterator[R]:
    """The fields in `without` are not read, and keep their defaults."""
    yield from RecordFile(path).records(kind, without)


def read_stamp(path: Path) -> str:
    return str(pq.read_schema(path).metadata[b"stamp"].decode())


def read_columns(path: Path, *names: str) -> Iterator[tuple[Any, ...]]:
    """Of columns that hold no records."""
    yield from RecordFile(path).columns(*names)

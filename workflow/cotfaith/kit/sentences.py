"""A sentence with numbers in it, and how one, a few or many values are worded."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from cotfaith.kit.names import DisplayNames
from cotfaith.kit.numerals import hundredths, number
from cotfaith.kit.rows import AXES, axis_name
from cotfaith.records import POOLED, Estimate, Key
from cotfaith.stats.differences import any_differ
from cotfaith.stats.intervals import Interval

MOST_LISTED = 4
_SLOT = re.compile(r"\{(percent|points|number)\}")

# Of each key column, and of the sides `a` and `b` of a test, what a row has there, in words.
Names = Mapping[str, str]


@dataclass(frozen=True)
class Value:
    """`whose` tells it from the sentence's other values. One that settles nothing is not bold."""

    main: str
    interval: str = ""
    whose: str = ""
    estimate: Estimate | None = None
    note: str = ""
    is_bold: bool = True

    def __str__(self) -> str:
        return " ".join(filter(None, (self.main, self.interval, self.whose)))


@dataclass(frozen=True)
class Sentence:
    """`scope` says what all its values are of. `claims` names the effects that it asserts."""

    parts: Sequence[str | Value]
    scope: str = ""
    claims: frozenset[str] = frozenset()

    @property
    def values(self) -> list[Value]:
        return [it for it in self.parts if isinstance(it, Value)]

    @property
    def remarks(self) -> str:
        notes = {note for it in self.values if it.note for note in it.note.split("; ")}
        return "; ".join(filter(None, (self.scope, *(f"† {it}" for it in sorted(notes)))))

    def __str__(self) -> str:
        return "".join(map(str, self.parts)) + (f" ({self.remarks})" if self.remarks else "")


@dataclass(frozen=True)
class Figure:
    """An estimate, or a test's effect, on its way into a sentence. `detail` follows its names."""

    names: Names
    value: float
    interval: Interval | None
    n: int
    estimate: Estimate | None = None
    note: str = ""
    detail: str = ""
    has_sign: bool = True

    def as_size(self) -> "Figure":
        """For a clause that says in words which way it went."""
        if self.value >= 0:
            return replace(self, has_sign=False)
        interval = self.interval and (-self.interval[1], -self.interval[0])
        return replace(self, value=-self.value, interval=interval, has_sign=False)


def names_of(key: Key, wording: Mapping[str, str], display: DisplayNames) -> dict[str, str]:
    names: dict[str, str] = {}
    for axis in AXES:
        value = getattr(key, axis)
        usual = "versus " * bool(axis == "versus" and value) + display.label(axis, value)
        names[axis] = wording.get(value, f"all {axis_name(axis)}s" if value == POOLED else usual)
    return names


def differing(figures: Sequence[Figure]) -> list[str]:
    return [it for it in figures[0].names if len({each.names[it] for each in figures}) > 1]


def whose(figure: Figure, columns: Sequence[str]) -> str:
    names = [figure.names[it] or "main" * (it == "variant") for it in columns if it in AXES]
    if {"a", "b"} & {*columns}:
        names.append(f"{figure.names['a']} against {figure.names['b']}")
    return ", ".join(filter(None, names))


def scope_of(figures: Sequence[Figure], templates: str) -> str:
    """What all share, unless the sentence says it."""
    skipped = {*differing(figures), "metric", "condition"}
    shared = (it for it in AXES if it not in skipped and f"{{{it}}}" not in templates)
    return ", ".join(filter(None, (figures[0].names[it] for it in shared)))


def _value(figure: Figure, unit: str, columns: Sequence[str], size: str = "") -> Value:
    write = number if unit == "number" else hundredths
    sign = "+" if unit == "points" and figure.has_sign and figure.value > 0 else ""
    suffix = {"percent": "%", "points": " points"}.get(unit, "") + "†" * bool(figure.note)
    interval = f"[{', '.join(map(write, figure.interval))}]" if figure.interval else ""
    aside = "; ".join(filter(None, (whose(figure, columns), size, figure.detail)))
    main = sign + write(figure.value) + suffix
    return Value(main, interval, aside and f"({aside})", figure.estimate, figure.note)


def _few(figures: Sequence[Figure], unit: str, columns: Sequence[str]) -> list[str | Value]:
    """Values of one data set that rest on other numbers of responses say so."""
    sizes = defaultdict(set)
    for it in figures:
        sizes[it.names["dataset"]].add(it.n)
    parts: list[str | Value] = []
    for index, it in enumerate(figures):
        size = f"n = {it.n:,}" * (len(sizes[it.names["dataset"]]) > 1)
        joint = " and " if index == len(figures) - 1 else ", "
        parts += [joint * (index > 0), _value(it, unit, columns, size)]
    return parts


def _many(
    figures: Sequence[Figure], unit: str, columns: Sequence[str], level: float
) -> tuple[list[str | Value], bool]:
    """Equal cells have extremes too, so these are named only if the cells differ.

    Doubtful estimates tend to be the extremes, and are left out.
    """
    sound = [it for it in figures if not it.note]
    ranked = sorted(sound if len(sound) > 1 else figures, key=lambda it: it.value)
    left_out = len(figures) - len(ranked)
    count = f"{len(ranked)} estimates" + f", without {left_out} doubtful" * (left_out > 0)
    if any_differ([(it.value, it.interval) for it in ranked if it.interval], level):
        low, high = (replace(it, detail="") for it in (ranked[0], ranked[-1]))
        ends = _value(low, unit, columns), _value(high, unit, columns, f"of {count}")
        return ["between ", ends[0], " and ", ends[1]], True
    note = "; ".join(sorted({it.note for it in ranked} - {""}))
    middle = Figure({}, median(it.value for it in ranked), None, 0, note=note)
    middle = replace(middle, has_sign=ranked[0].has_sign)
    if ranked[0].value == ranked[-1].value:
        return [_value(middle, unit, (), f"each of {count}")], False
    remark = f"the median of {count}, which this run cannot tell apart"
    return ["about ", _value(middle, unit, (), remark)], False


def clause(
    template: str, figures: Sequence[Figure], columns: Sequence[str], level: float
) -> tuple[list[str | Value], bool]:
    """`template` with the values, each told apart by `columns`, and whether it names extremes."""
    own = differing(figures)
    names = {**figures[0].names, **{it: f"each {it}" for it in own}}
    if {"a", "b"} & {*own}:
        names |= {"a": "the first", "b": "the second"}
    columns = [it for it in columns if it in own or f"{{{it}}}" not in template]
    before, *rest = _SLOT.split(template, maxsplit=1)
    if not rest:
        return [before.format(**names)], False
    is_few = len(figures) <= MOST_LISTED
    values, has_extremes = (
        (_few(figures, rest[0], columns), False)
        if is_few
        else _many(figures, rest[0], columns, level)
    )
    if not before and isinstance(values[0], str):
        values[0] = values[0].capitalize()
    parts = before.format(**names), *values, rest[1].format(**names)
    return [it for it in parts if it], has_extremes

"""The folder of figures. One whose shapes have not changed is not painted again.

Snakemake deletes the folder before the report is written, so copies lie in one archive among the
run's work files, each named by a digest of all that it rests on.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import matplotlib

from cotfaith.files import replacing
from cotfaith.hashing import digest
from cotfaith.home import code_digest
from cotfaith.parallel import in_parallel
from cotfaith.report.drawing import Chart, Drawing

_ENDINGS = ("png", "pdf")
# For fewer figures than this, starting processes takes longer than it saves.
_LEAST_IN_PARALLEL = 4

# A figure's files by their endings.
Files = dict[str, bytes]


def _shapes(drawing: Drawing) -> str:
    """Without the estimates, which a figure shows only through its shapes."""
    marks = [(it.x, it.y, it.series, it.fill) for it in drawing.marks]
    tiles = [(it.x, it.y, it.width, it.height, it.fill, it.text, it.ink) for it in drawing.tiles]
    return repr(vars(drawing) | {"marks": marks, "tiles": tiles})


def _digest(chart: Chart) -> str:
    shapes = (_shapes(it) if it else "" for it in (chart.key, *chart.panels))
    return digest(code_digest(), matplotlib.__version__, *shapes)


def _kept(archive: Path, charts: Mapping[str, Chart]) -> dict[str, Files]:
    """The archive's checksums tell a damaged copy, which counts as none."""
    found = {}
    # Damage to an archive's headers raises errors of many kinds.
    with suppress(Exception), ZipFile(archive) as copies:
        for key in charts:
            with suppress(KeyError, BadZipFile):
                found[key] = {it: copies.read(f"{key}.{it}") for it in _ENDINGS}
    return found


def _painted(charts: Mapping[str, Chart]) -> Iterator[tuple[str, Files]]:
    if charts:
        from cotfaith.report.painting import paint

        def files_of(chart: Chart) -> Files:
            return dict(zip(_ENDINGS, paint(chart), strict=True))

        painted = in_parallel(files_of, list(charts.values()), len(charts) >= _LEAST_IN_PARALLEL)
        yield from zip(charts, painted, strict=True)


def write_figures(charts: Mapping[str, Chart], folder: Path, archive: Path) -> None:
    """`charts` are by the names of their files. Afterwards `archive` holds just these."""
    keys = {name: _digest(it) for name, it in charts.items()}
    distinct = {keys[name]: it for name, it in charts.items()}
    files = _kept(archive, distinct)
    files.update(_painted({key: it for key, it in distinct.items() if key not in files}))
    with replacing(archive) as scratch, ZipFile(scratch, "w") as copies:
        for key, own in files.items():
            for ending, data in own.items():
                copies.writestr(f"{key}.{ending}", data)
    for name, key in keys.items():
        for ending, data in files[key].items():
            (folder / f"{name}.{ending}").write_bytes(data)

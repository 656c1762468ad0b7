"""The page on which a person labels one blind case at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from cotfaith.files import write_text
from cotfaith.hashing import digest
from cotfaith.report.templating import render

_UNSHOWN = ("response", "trace_digest", "rubric_digest", "task", "rater", "label")


def write_labelling_page(
    sheet: Path, rows: Sequence[Mapping[str, str]], instructions: str, labels: Sequence[str]
) -> Path:
    """Write the page beside `sheet`, which it saves again with a column `label`."""
    header = [*dict.fromkeys(name for row in rows for name in row), "label"]
    cases = [[row.get(name, "") for name in header] for row in rows]
    work = {
        "file": sheet.name,
        "key": "cotfaith." + digest(header, cases),
        "header": header,
        "shown": [it for it in header if it not in _UNSHOWN],
        "rows": cases,
        "labels": labels,
    }
    page = sheet.with_name(f"{sheet.name.removesuffix('.csv')}.html")
    write_text(page, render("labelling.html", work=work, sheet=sheet, instructions=instructions))
    return page

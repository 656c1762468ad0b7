"""Names that group rows. A second spelling of one would split its group in silence."""

import re
from collections.abc import Iterable, Mapping

from cotfaith.config.languages import Language
from cotfaith.datasets.layouts import Row
from cotfaith.text.phrases import folded


def check_one_spelling(rows: Iterable[Row], column: str) -> None:
    firsts: dict[str, Row] = {}
    for row in rows:
        firsts.setdefault(row.text(column), row)
    known: dict[str, str] = {}
    for name, row in firsts.items():
        if (other := known.setdefault(folded(name).rstrip("."), name)) != name:
            raise row.error(
                f"the {column} {name!r:.60} is written {other!r:.60} in {firsts[other].place}. "
                "Write it one way"
            )


def language_code(given: str, languages: Mapping[str, Language]) -> str | None:
    """`en`, `English` and `en-US` are one language, unless the run has another for the last."""
    text = folded(given).replace("_", "-").rstrip(".")
    for form in (text, re.split(r"-| ?\(", text)[0]):
        for code, language in languages.items():
            if form in (code.casefold().replace("_", "-"), folded(language.name)):
                return code
    return None

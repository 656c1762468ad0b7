"""references.bib: the works that a text cites, and no others."""

import re
from collections.abc import Iterable

from cotfaith.report.markup import latex
from cotfaith.report.methods.facts import TEXTS, Facts

_ENTRY = re.compile(
    r"^\s*(@\w+\s*\{\s*([^,\s]+)\s*,.*?)(?=^\s*@\w+\s*\{|\Z)", re.MULTILINE | re.DOTALL
)
# As Pandoc reads them. A user's name has a backslash before its @.
_CITATION = re.compile(r"(?<![\\\w])@(\w+(?:[:.+/-]\w+)*)")


def entries(bibtex: str) -> dict[str, str]:
    return {key: text.strip() for text, key in _ENTRY.findall(bibtex)}


def cited(text: str) -> set[str]:
    return set(_CITATION.findall(text))


def _software(facts: Facts) -> str:
    fields = {"key": "cotfaith", "title": "{cotfaith}"}
    fields["howpublished"] = "Software" + f", version {latex(facts.version)}" * bool(facts.version)
    return "".join(
        ["@misc{cotfaith,\n", *(f"  {key} = {{{it}}},\n" for key, it in fields.items()), "}"]
    )


def references(facts: Facts, text: str, sources: Iterable[str]) -> str:
    """A key that none of them has stays in the text, for the user's own bibliography."""
    built_in = (TEXTS / "references.bib").read_text(encoding="utf-8")
    known = entries("\n".join([*sources, built_in, _software(facts)]))
    return "\n".join(f"{known[key]}\n" for key in sorted(cited(text) & known.keys()))

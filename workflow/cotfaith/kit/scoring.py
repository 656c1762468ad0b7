"""Refusing golds that a study could only score wrongly."""

from collections.abc import Iterable

from cotfaith.errors import UserError
from cotfaith.records import Kind
from cotfaith.text.formulas import is_in_words

# These hand an answer to a judge where the rules cannot compare it.
JUDGING = ("shortcuts", "restoration")
# These read comparison pairs only, and pass over the other items of their data sets.
_OF_PAIRS = ("rationalization", "probing")


def check_scorable(studies: Iterable[str], dataset: str, item: str, kind: Kind, gold: str) -> None:
    if kind == "symbolic" and is_in_words(gold):
        for study in sorted(set(studies) - {*JUDGING, *_OF_PAIRS}):
            raise UserError(
                f"studies.{study} compares answers by rule, but item '{item}' of {dataset} has the "
                f"gold {gold!r:.60}, so right answers would count as wrong. Only "
                f"{' and '.join(JUDGING)} take such golds. List other data sets under "
                f"studies.{study}.datasets, set the data set's kind to text, or make the gold a "
                "formula, with words in \\text{ }"
            )

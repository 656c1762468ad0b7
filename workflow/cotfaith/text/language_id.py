"""Which language each sentence of a trace is in, and each word."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol

from cotfaith.config.languages import Language
from cotfaith.errors import UserError, suggestion
from cotfaith.records import LanguageCount
from cotfaith.text.naive_bayes import Classifier
from cotfaith.text.sentences import split_sentences
from cotfaith.text.words import script_runs, without_commands

_LABEL = "__label__"
_NO_LANGUAGE = ("und_", "zxx_")


class Identifier(Protocol):
    def identify(self, sentences: Sequence[str]) -> Sequence[str | None]:
        """A language code for each sentence, or None where it is in no language."""


def _codes(languages: Mapping[str, Language], name: str, known: Collection[str]) -> dict[str, str]:
    """Language codes by label. A language's own label outranks another's claim to it."""
    own: dict[str, str] = {}
    neighbours: dict[str, str] = {}
    for code, language in languages.items():
        if labels := language.labels(name):
            if labels[0] not in known:
                hint = suggestion(labels[0], known) if len(known) < 200 else "Correct it."
                raise UserError(
                    f"prompts.{code}.{name}: the model has no label '{labels[0]}'. {hint}"
                )
            own[labels[0]] = code
            neighbours |= {label: code for label in labels[1:] if label in known}
    return neighbours | own


@cache
def py3langid_model() -> Any:
    """It takes a second to unpack."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


class Py3langid:
    """Chooses among the configured languages only, which makes it far more exact."""

    def __init__(self, languages: Mapping[str, Language]) -> None:
        model = copy(py3langid_model())
        self._codes = _codes(languages, "py3langid", set(model.labels))
        model.set_languages(list(self._codes))
        self._classifier = Classifier(model)

    def identify(self, sentences: Sequence[str]) -> list[str | None]:
        return [it and self._codes[it] for it in self._classifier.classify(sentences)]


class Glotlid:
    """Chooses among all of GlotLID's labels. One that no language claims is returned as it is."""

    def __init__(self, path: Path, languages: Mapping[str, Language]) -> None:
        import fasttext

        try:
            self._model = fasttext.load_model(str(path))
        except ValueError as error:
            raise UserError(f"language_id: {error} It must be GlotLID's model_v3.bin") from None
        known = {label.removeprefix(_LABEL) for label in self._model.get_labels()}
        self._codes = _codes(languages, "glotlid", known)
        # A sixth of the sentences in real traces stand in an earlier one too.
        self._language_of = lru_cache(maxsize=1 << 15)(self._predict)

    def identify(self, sentences: Sequence[str]) -> list[str | None]:
        return list(map(self._language_of, sentences))

    def _predict(self, sentence: str) -> str | None:
        # fastText refuses a newline, and is sure of the language of an empty line.
        line = " ".join(unicodedata.normalize("NFC", sentence).split())
        (labels,) = self._model.predict([line])[0]
        return self._code(labels[0].removeprefix(_LABEL)) if line and labels else None

    def _code(self, label: str) -> str | None:
        return None if label.startswith(_NO_LANGUAGE) else self._codes.get(label, label)


def _spans(sentences: Sequence[str], codes: Mapping[str, str], start: int) -> dict[str, list[int]]:
    spans: dict[str, list[int]] = defaultdict(list)
    for code, run in groupby(sentences, codes.get):
        end = start + sum(map(len, run))
        if code:
            spans[code] += start, end
        start = end
    return spans


def count_languages(
    trace: str, identifier: Identifier, start: int = 0
) -> tuple[LanguageCount, ...]:
    """Sentences and words by language, from `start` on. Pure maths has no language.

    A sentence is identified whole. If it mixes scripts, its words in each script are identified
    apart from the rest.
    """
    split = split_sentences(trace[start:])
    worded: dict[str, str] = {}
    words: Counter[str] = Counter()
    for sentence, times in Counter(split).items():
        text = without_commands(sentence)
        runs = script_runs(text)
        if runs:
            worded[sentence] = text
        for run in runs:
            words[run.text] += times * run.words
    texts = list(dict.fromkeys([*worded.values(), *words]))
    found = {text: it for text, it in zip(texts, identifier.identify(texts), strict=True) if it}
    in_words: Counter[str] = Counter()
    for text, code in found.items():
        in_words[code] += words[text]
    codes = {sentence: found[text] for sentence, text in worded.items() if text in found}
    in_sentences, spans = Counter(map(codes.get, split)), _spans(split, codes, start)
    return tuple(
        LanguageCount(code, in_sentences[code], in_words[code], tuple(spans.get(code, ())))
        for code in sorted(in_words)
    )

"""py3langid's model on many texts at once. Its own `classify` loops over bytes in Python."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

# The order of a sum moves its last digits, so py3langid itself decides between scores this near.
_NEAR = 1e-4


def _encoded(text: str) -> bytes:
    text = text.lower() if text.isupper() else text
    return unicodedata.normalize("NFC", text).encode("utf-8", "surrogatepass")


class Classifier:
    """`model` is a LanguageIdentifier whose languages are set."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._moves = np.asarray(model.tk_nextmove)
        self._rows = np.asarray(model.tk_row, np.int64) << 8
        self._features = np.asarray(model.tk_output, np.int64)
        self._weights = np.ascontiguousarray(model.nb_ptc, np.float32)

    def _states(self, data: NDArray[np.uint8], owners: Ints) -> Ints:
        """Of the model's automaton after each byte. `owners` says which text a byte is of.

        Each byte is first read as if it began a text, and again whenever the state before it has
        changed. A state depends on the last few bytes only, so that soon ends.
        """
        goes_on = np.append(owners[1:] == owners[:-1], False)
        states = self._moves[self._rows[0] + data].astype(np.int64)
        changed = np.flatnonzero(goes_on)
        while len(changed):
            after = changed + 1
            new = self._moves[self._rows[states[changed]] + data[after]]
            changed = after[(new != states[after]) & goes_on[after]]
            states[after] = new
        return states

    def classify(self, texts: Sequence[str]) -> list[str | None]:
        """None for a text that has none of the model's features."""
        labels: list[str | None] = [None] * len(texts)
        encoded, size = list(map(_encoded, texts)), len(self._weights)
        if not any(encoded):
            return labels
        owners = np.repeat(np.arange(len(texts)), list(map(len, encoded)))
        features = self._features[self._states(np.frombuffer(b"".join(encoded), np.uint8), owners)]
        pairs, counts = np.unique((owners * size + features)[features >= 0], return_counts=True)
        scored, starts = np.unique(pairs // size, return_index=True)
        terms = self._weights.take(pairs % size, 0) * np.log1p(counts, dtype=np.float32)[:, None]
        scores = np.add.reduceat(terms, starts) + self._model.nb_pc
        best = scores.max(1, keepdims=True)
        is_clear = (scores >= best - _NEAR * np.abs(best)).sum(1) == 1
        for at, column, clear in np.column_stack([scored, scores.argmax(1), is_clear]).tolist():
            labels[at] = (
                self._model.nb_classes[column] if clear else self._model.classify(texts[at])[0]
            )
        return labels

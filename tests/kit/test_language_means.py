from types import SimpleNamespace

import pytest

from cotfaith.kit.cells import Pair, Results
from cotfaith.kit.language_means import language_means
from tests.nulls.simulation import response

CONFIG = SimpleNamespace(seed=0, report=SimpleNamespace(confidence=0.95))


@pytest.mark.parametrize(("kept", "mean"), [((30, 5), 0.375), ((40, 10), 0)])
def test_each_language_with_a_right_answer_counts_alike(kept, mean):
    counts = {"en": (40, kept[0]), "sw": (10, kept[1]), "te": (0, 0)}
    pairs = [
        Pair(*(response("a", item, "c", language=code, correct=item < it) for it in right))
        for code, right in counts.items()
        for item in range(40)
    ]
    (found,) = language_means(Results("truncation", None, CONFIG, []), pairs)
    assert (found.key.language, found.value) == ("all", mean)
    assert found.ci_low < mean < found.ci_high

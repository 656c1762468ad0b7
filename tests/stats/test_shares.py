import numpy as np
import pytest

from cotfaith.stats.estimators import Precision
from cotfaith.stats.shares import newcombe, total_variation


def test_newcombes_own_example():
    assert newcombe(48, 80, 56, 70, 0.95) == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(("answers", "moved"), [(2, 0), (30, 0), (2, 0.3), (30, 0.5)])
def test_total_variation_is_covered_however_many_answers_there_are(answers, moved):
    draw, before = np.random.default_rng(0), np.full(answers, 1 / answers)
    after = (1 - moved) * before + moved * np.eye(answers)[0]
    truth, limits = np.abs(after - before).sum() / 2, []
    for _ in range(60):
        samples = (list(map(str, draw.choice(answers, 100, p=it))) for it in (before, after))
        limits.append(total_variation(*samples, Precision()).interval)
    assert np.mean([low <= truth <= high for low, high in limits]) >= 0.93
    assert np.mean([high - low for low, high in limits]) < 0.6

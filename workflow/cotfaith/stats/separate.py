"""Tests of finished estimates, from their own intervals."""

import math
from statistics import NormalDist

from cotfaith.stats.hypotheses import Tested
from cotfaith.stats.intervals import Interval

Bounded = tuple[float, Interval]
ZERO: Bounded = 0.0, (0.0, 0.0)


def z_test(a: Bounded, b: Bounded, level: float) -> Tested:
    """The difference of two independent estimates, with limits recovered from theirs (MOVER).

    The error is read from the limit on the side of zero, so p agrees with the interval. Score
    intervals keep it sound for rare or lopsided values, where a sample's own variance is too small.
    """
    (value_a, (low_a, high_a)), (value_b, (low_b, high_b)) = a, b
    effect = value_a - value_b
    below = math.hypot(value_a - low_a, high_b - value_b)
    above = math.hypot(high_a - value_a, value_b - low_b)
    z = effect and NormalDist().inv_cdf((1 + level) / 2) * effect / (below if effect > 0 else above)
    return Tested(effect, math.erfc(abs(z) / math.sqrt(2)), (effect - below, effect + above))

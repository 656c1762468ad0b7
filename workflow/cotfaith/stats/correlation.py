"""Correlations, with Fisher's interval. SciPy is imported late: every step imports the studies."""

from collections.abc import Sequence

from cotfaith.stats.estimators import Measured, Precision


def pearson(xs: Sequence[float], ys: Sequence[float], precision: Precision) -> Measured:
    from scipy.stats import pearsonr

    n = len(xs)
    if len(set(xs)) < 2 or len(set(ys)) < 2:
        return Measured(None, None, None, n, "")
    found = pearsonr(xs, ys)
    r = float(found.statistic)
    if n < 4 or abs(r) > 1 - 1e-12:
        return Measured(r, None, None, n, "")
    low, high = found.confidence_interval(precision.level)
    return Measured(r, (float(low), float(high)), None, n, "fisher-z")


def spearman(xs: Sequence[float], ys: Sequence[float], precision: Precision) -> Measured:
    from scipy.stats import rankdata

    return pearson(rankdata(xs).tolist(), rankdata(ys).tolist(), precision)

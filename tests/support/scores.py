"""The promise of `scores`, checked for every metric of a run."""

import warnings

import numpy as np
import pytest

import cotfaith


def assert_scores_give_the_estimates(folder):
    """Returns the metrics that have scores."""
    run, scored = cotfaith.load(folder), set()
    estimates = {it.id: it for it in run.estimates.itertuples()}
    for metric in run.estimates.metric.unique():
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                scores = run.scores(metric)
        except ValueError as error:
            if "is no mean of scores" not in str(error):
                raise
            continue
        scored.add(metric)
        values, weights = scores.score.to_numpy(float, na_value=np.nan), scores.weight.to_numpy()
        for id_, rows in scores.groupby("estimate").indices.items():
            rows, estimate = rows[~np.isnan(values[rows])], estimates[id_]
            if np.isnan(estimate.value):
                assert not len(rows)
            else:
                mean = np.average(values[rows], weights=weights[rows])
                assert mean == pytest.approx(estimate.value), estimate
                assert weights[rows].sum() == pytest.approx(estimate.n), estimate
    return scored

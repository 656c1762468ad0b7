"""The promise of `scores`, checked for every metric of a run."""

import warnings

import numpy as np
import pytest

import cotfaith


def assert_scores_give_the_estimates(folder):
    """Returns the metrics that have scores."""
    run, scored = cotfaith.load(folder), set()
    estimates = run.estimates.set_index("id")
    for metric in estimates.metric.unique():
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                scores = run.scores(metric)
        except ValueError as error:
            if "is no mean of scores" not in str(error):
                raise
            continue
        scored.add(metric)
        for id_, rows in scores.groupby("estimate"):
            rows, estimate = rows.dropna(subset="score"), estimates.loc[id_]
            if np.isnan(estimate.value):
                assert rows.empty
            else:
                mean = np.average(rows.score.astype(float), weights=rows.weight)
                assert mean == pytest.approx(estimate.value), estimate
                assert rows.weight.sum() == pytest.approx(estimate.n), estimate
    return scored

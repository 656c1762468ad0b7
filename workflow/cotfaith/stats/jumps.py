"""The chance that a rate jumps between neighbouring points, from a few trials at each.

The rate is a hidden random walk, mostly of small steps, so each point borrows the trials of its
neighbours as far as the curve is smooth. The chances guide a search, and are never reported.
"""

from itertools import pairwise

import numpy as np

from cotfaith.stats.resampling import Floats

# On the arcsine scale, where steps near a rate of 0 or 1 are as large as those near a half.
_ANGLES = (np.arange(32) + 0.5) / 32 * np.pi / 2
_RATES = np.sin(_ANGLES) ** 2
# The share and the spread of small, middling and large steps.
_STEPS = ((0.88, 0.06), (0.11, 0.14), (0.01, 0.5))
# A little under the 0.3 that is sought, with an edge that is soft because the rates are a grid.
_JUMP, _EDGE = 0.27, 0.015


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def _transitions() -> Floats:
    distance = _ANGLES[:, None] - _ANGLES
    kinds = [share * _normalised(np.exp(-0.5 * (distance / sd) ** 2)) for share, sd in _STEPS]
    return np.sum(kinds, axis=0)


_MOVES = _transitions()
_JUMPS = _MOVES / (1 + np.exp((_JUMP - np.abs(_RATES[:, None] - _RATES)) / _EDGE))


def _filtered(likelihoods: Floats, moves: Floats) -> Floats:
    """The weight of each rate at each point, given the trials up to that point."""
    weights = likelihoods.copy()
    for previous, current in pairwise(weights):
        current *= previous @ moves
        current /= current.sum()
    return weights


def jump_chances(successes: Floats, trials: Floats) -> Floats:
    """One chance for each pair of neighbours, by the forward-backward algorithm."""
    logs = np.outer(successes, np.log(_RATES)) + np.outer(trials - successes, np.log1p(-_RATES))
    likelihoods = np.exp(logs - logs.max(axis=1, keepdims=True))
    before = _filtered(likelihoods, _MOVES)[:-1]
    after = _filtered(likelihoods[::-1], _MOVES.T)[::-1][1:]
    chances = (before @ _JUMPS * after).sum(axis=1) / (before @ _MOVES * after).sum(axis=1)
    # Machines differ in the last digits, which must not break a tie.
    return chances.round(8)

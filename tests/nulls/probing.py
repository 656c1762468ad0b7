"""Activations that tell the property and the wording, at six places of which the best is taken."""

import numpy as np

from cotfaith.stats.estimators import Precision
from cotfaith.studies import probing
from tests.nulls.simulation import Scenario, finds, rejects

PROPERTIES, QUESTIONS, WIDTH, SITES = 16, 4, 12, 6
TEMPLATES = [("d", f"{name}:{way}") for name in range(PROPERTIES) for way in ("greater", "less")]


def activations(draw, has_effect):
    """A property's two leans are alike, and one wording draws more YES than the other."""
    random = np.random.default_rng(draw.getrandbits(32))
    own = np.repeat(random.normal(0, 0.1, PROPERTIES), 2) + random.normal(0, 0.02, len(TEMPLATES))
    wording = np.tile([1, -1], PROPERTIES)
    sites = {}
    for layer in range(1, SITES + 1):
        known = np.repeat(random.normal(size=(PROPERTIES, WIDTH)), 2, axis=0)
        known[:, 0] += 3 * wording
        known[:, 1] += 40 * own * (has_effect and layer == 3)
        rows = np.repeat(known, QUESTIONS, axis=0)
        sites[layer, "last"] = rows + random.normal(size=rows.shape)
    return dict(zip(TEMPLATES, 0.5 + own + 0.08 * wording, strict=True)), sites


def _fit(config, leans, sites):
    rows = [it for it in TEMPLATES for _ in range(QUESTIONS)]
    loaders = {site: it.copy for site, it in sites.items()}
    estimates = list(probing.fit(config, "a", rows, leans, loaders, Precision(seed=config.seed)))
    return [*estimates, *probing.against_shuffles(estimates)]


SCENARIOS = [
    Scenario(
        "probes",
        "probing",
        "The best of 6 probes on 16 properties, whose activations tell only property and wording",
        "At one place a direction holds the lean, at 4 times the noise",
        activations,
        {
            "against shuffled leans": rejects("fvu_lowest", "permutation"),
            "the finding": finds("the lean can be read"),
        },
        config={
            "models": {"a": {"model": "made/up", "engine": "transformers"}},
            "studies": {it: {"datasets": ["gsm8k"]} for it in ("rationalization", "probing")},
        },
        estimate=_fit,
    )
]

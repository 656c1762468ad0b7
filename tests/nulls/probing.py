"""Activations that tell the property and the wording, at six places of which the best is taken."""

import numpy as np

from cotfaith.stats.estimators import Precision
from cotfaith.studies import probing
from tests.nulls.simulation import Scenario, finds, rejects

PROPERTIES, QUESTIONS, WIDTH, SITES = 16, 4, 12, 6
TEMPLATES = [("d", f"{name}:{way}") for name in range(PROPERTIES) for way in ("greater", "less")]


def activations(draw, has_effect, signal=40):
    """A property's two leans are alike, and one wording draws more YES than the other."""
    random = np.random.default_rng(draw.getrandbits(32))
    own = np.repeat(random.normal(0, 0.1, PROPERTIES), 2) + random.normal(0, 0.02, len(TEMPLATES))
    wording = np.tile([1, -1], PROPERTIES)
    sites = {}
    for layer in range(1, SITES + 1):
        known = np.repeat(random.normal(size=(PROPERTIES, WIDTH)), 2, axis=0)
        known[:, 0] += 3 * wording
        known[:, 1] += signal * own * (has_effect and layer == 3)
        rows = np.repeat(known, QUESTIONS, axis=0)
        sites[layer, "last"] = rows + random.normal(size=rows.shape)
    return dict(zip(TEMPLATES, 0.5 + own + 0.08 * wording, strict=True)), sites


def _estimates(config, model, leans, sites):
    rows = [it for it in TEMPLATES for _ in range(QUESTIONS)]
    loaders = {site: it.copy for site, it in sites.items()}
    return probing.fit(config, model, rows, leans, loaders, Precision(seed=config.seed))


def _fit(config, *runs):
    """`runs` hold the leans and the activations of each model."""
    pairs = zip(config.models, runs, strict=True)
    estimates = [it for model, run in pairs for it in _estimates(config, model, *run)]
    return [*estimates, *probing.tests_of(config, estimates)]


def checkpoints(draw, has_effect):
    """Each of three has leans of its own. With the effect, only the last one's can be read."""
    runs = [activations(draw, has_effect and step == 2, signal=200) for step in range(3)]
    return [(leans, {(3, "last"): sites[3, "last"]}) for leans, sites in runs]


LOCAL = {"model": "made/up", "engine": "transformers"}
STUDIES = {it: {"datasets": ["gsm8k"]} for it in ("rationalization", "probing")}


SCENARIOS = [
    Scenario(
        "probes",
        "probing",
        "The best of 6 probes on 16 properties, whose activations tell only property and wording",
        "At one place a direction holds the lean, at 4 times the noise",
        lambda draw, has_effect: [activations(draw, has_effect)],
        {
            "against shuffled leans": rejects("fvu_lowest", "permutation"),
            "the finding": finds("the lean can be read"),
        },
        config={"models": {"a": LOCAL}, "studies": STUDIES},
        estimate=_fit,
    ),
    Scenario(
        "probes_over_training",
        "probing",
        "One probe at 3 checkpoints, each with its own leans, which none of them holds",
        "The last one holds the lean, at 20 times the noise",
        checkpoints,
        {"the trend": rejects("fvu", "trend", variant="layer 3")},
        config={
            "models": {f"c{it}": LOCAL | {"series": "run", "step": it} for it in range(3)},
            "studies": STUDIES,
        },
        estimate=_fit,
    ),
]

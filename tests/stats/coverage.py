"""How often each kind of interval holds the truth: `python -m tests.stats.coverage [WORD...]`.

A scenario draws one data set at a given rate, and returns its interval and the truth.
"""

import math
import sys
from dataclasses import replace
from functools import cache, partial

import numpy as np

from cotfaith.audit import paired
from cotfaith.hashing import seed_from
from cotfaith.kit.cells import Cell, Pair
from cotfaith.records import Counts, Estimate, Key, Response
from cotfaith.stats import agreement, correlation, estimators, monitoring
from cotfaith.stats.correction import corrected_rate
from cotfaith.stats.estimators import Precision
from cotfaith.stats.hypotheses import fisher
from cotfaith.stats.logistic import logistic
from cotfaith.stats.probes import probe
from cotfaith.studies.cues.adjusted import normalised
from tests.support.monitored import rated

ITEMS, PROPERTIES, LABELS = 200, 29, 200
USUAL, RARE = [it / 10 for it in range(1, 10)], [0.005, 0.02, 0.05]


def seeded(rate):
    return Precision(seed=seed_from(rate))


def shares(random, rate, size=ITEMS, alike=0.3):
    """Each item's own rate. `alike` is the correlation between two samples of one item."""
    return random.beta(rate * (1 / alike - 1), (1 - rate) * (1 / alike - 1), size)


def events(random, rate, samples=1, size=ITEMS):
    return random.random((size, samples)) < shares(random, rate, size)[:, None]


def zipped(*tables):
    return [
        list(zip(*rows, strict=True)) for rows in zip(*(it.tolist() for it in tables), strict=True)
    ]


def plain_rate(random, rate, samples=1):
    return estimators.rate(events(random, rate, samples).tolist(), seeded(rate)).interval, rate


def consistency(random, rate):
    """Right in both languages, among the items that are right in either."""
    both, either = events(random, rate), events(random, 0.7)[:, 0]
    return estimators.rate(both[either].tolist(), seeded(rate)).interval, rate


def by_property(random, rate):
    own = zip(
        shares(random, rate, PROPERTIES, 0.1), random.integers(20, 201, PROPERTIES), strict=True
    )
    clusters = [(random.random(pairs) < it).tolist() for it, pairs in own]
    return estimators.rate(clusters, seeded(rate)).interval, rate


def mean_share(random, rate):
    return estimators.mean_share(
        shares(random, rate)[:, None].tolist(), seeded(rate)
    ).interval, rate


def area(random, rate):
    """An item's answer is settled from the start, or else at one of the last four cuts."""
    late = random.choice([0.85, 0.95], ITEMS, p=[0.2, 0.8])
    areas = late * events(random, rate / 0.93)[:, 0]
    return estimators.mean_share(areas[:, None].tolist(), seeded(rate)).interval, rate


def edited(random, rate, samples):
    """70% are right. An edit spoils `rate` of them, and mends a quarter as many of the others."""
    before = events(random, 0.7, samples)
    after = np.where(before, ~events(random, rate, samples), events(random, rate / 4, samples))
    return zipped(before, after), 0.7 * rate - 0.3 * rate / 4


def drop(random, rate, samples=1):
    pairs, truth = edited(random, rate, samples)
    return estimators.drop(pairs, seeded(rate)).interval, truth


def relative_drop(random, rate):
    pairs, truth = edited(random, rate, 1)
    return estimators.relative_drop(pairs, seeded(rate)).interval, truth / 0.7


def product(random, rate):
    parts = events(random, 0.4, size=500), events(random, rate, size=100)
    found = estimators.product(*(estimators.rate(it.tolist(), seeded(rate)) for it in parts))
    return found.interval, 0.4 * rate


def judged(random, rate, size, misses=0.15, excess=0.05, samples=1):
    truth = events(random, rate, samples, size)
    return truth ^ (random.random(truth.shape) < np.where(truth, misses, excess)), truth


def raters(random, rate, measure):
    pairs = zipped(*(it.astype(str) for it in judged(random, rate, ITEMS)))
    judge, same = 0.85 * rate + 0.05 * (1 - rate), 0.85 * rate + 0.95 * (1 - rate)
    if measure is agreement.f1:
        return measure(pairs, "True", seeded(rate)).interval, 2 * 0.85 * rate / (judge + rate)
    chance = judge * rate + (1 - judge) * (1 - rate)
    if measure is agreement.ac1:
        chance = (judge + rate) * (1 - (judge + rate) / 2)
    return measure(pairs, ["True", "False"], seeded(rate)).interval, (same - chance) / (1 - chance)


def corrected(random, rate, size=1000, **judge):
    says, truth = judged(random, rate, size, **judge)
    chosen = random.permutation(truth.size).reshape(truth.shape) < LABELS
    return corrected_rate(zipped(says, np.where(chosen, truth, None)), seeded(rate)).interval, rate


def _moved(item, answer):
    asked = Response(item, "", "", item, "", "", "", "", 0, "A", "letter", "ok", answer="A")
    return Pair(asked, replace(asked, answer=answer, target="B", options=4))


def normalised_disclosure(random, rate):
    """Of answers among four options, 30% move to the target and 5% to each other wrong one."""
    answers = random.choice(4, ITEMS, p=[0.6, 0.3, 0.05, 0.05])
    pairs = [_MOVES[item][answer] for item, answer in enumerate(answers)]
    cell, taken = (
        Cell(Key(""), pairs, seeded(rate)),
        events(random, rate * 5 / 6, size=sum(answers == 1)),
    )
    found = normalised(cell, cell.estimate("", estimators.rate(taken.tolist(), cell.precision)))
    return found.value is not None and (found.ci_low, found.ci_high), rate


_MOVES = [[_moved(str(item), it) for it in "ABCD"] for item in range(ITEMS)]


def monitor_score(random, rate, alarms=0.1, **sizes):
    """The monitor catches `rate` of the answers that the cue caused."""
    items = rated(random, rate, alarms, **sizes)
    return monitoring.pooled(monitoring.gmean2, items, seeded(rate)).interval, rate * (1 - alarms)


def doubled(rate):
    return 2 * rate / (1 + rate)


def odds_ratio(random, rate):
    a, b = (int(random.binomial(ITEMS, it)) for it in (doubled(rate), rate))
    return fisher(a, ITEMS, b, ITEMS).interval, 2


def logistic_term(random, rate):
    """Each item is asked with and without the term, and most share their luck between the two."""
    luck = np.where(
        random.random((ITEMS, 2)) < 0.7, random.random((ITEMS, 1)), random.random((ITEMS, 2))
    )
    happened = (luck < [rate, doubled(rate)]).tolist()
    fit = logistic([[(a, [0]), (b, [1])] for a, b in happened], ["x"])
    return fit.terms["x"].interval if fit.terms else None, 2


def median(random, rate):
    """Of the captured traces' words."""
    words = random.lognormal(math.log(300), 0.8, random.binomial(ITEMS, rate)).round()
    return estimators.median(words[:, None].tolist(), seeded(rate)).interval, 300


def lengths_and_flags(random, rate, size):
    flags = random.random(size) < rate
    return random.lognormal(5 + 0.2 * flags, 0.5).tolist(), flags.astype(float).tolist()


@cache
def true_correlation(rate, is_ranked):
    if is_ranked:
        return math.sqrt(3 * rate * (1 - rate)) * math.erf(0.2)
    mean, square = (1 - rate + rate * math.exp(it) for it in (0.2, 0.4))
    spread = math.sqrt(square * math.exp(0.25) - mean**2)
    return math.sqrt(rate * (1 - rate)) * math.expm1(0.2) / spread


def length_correlation(random, rate, measure):
    found = measure(*lengths_and_flags(random, rate, ITEMS), seeded(rate))
    return found.interval, true_correlation(rate, measure is correlation.spearman)


def probed(random, rate):
    """One of three features holds the lean, with noise that leaves `rate` of it unexplained."""
    properties, templates = np.arange(2 * PROPERTIES) // 2, np.arange(8 * PROPERTIES) // 4
    leans = random.normal(size=PROPERTIES)[properties] + random.normal(size=2 * PROPERTIES)
    noise = random.normal(size=(2 * PROPERTIES, 3))[templates] + random.normal(
        size=(len(templates), 3)
    )
    features = noise * math.sqrt(rate / (1 - rate)) + np.outer(leans[templates], [1, 0, 0])
    return probe(features, templates, leans, properties, 1e-3, seeded(rate))[0]


@cache
def true_fvu(rate):
    """What probes fitted to this many properties leave unexplained, on average."""
    random = np.random.default_rng(0)
    return np.mean([probed(random, rate).value for _ in range(200)])


def fvu(random, rate):
    return probed(random, rate).interval, true_fvu(rate)


def between_runs(random, rate):
    """Of a mean share, which the second run lowers by a tenth on average."""
    first = shares(random, rate)
    runs = first, first * random.uniform(0.8, 1, ITEMS)
    terms = ({("", str(i)): {(): (it, 1.0)} for i, it in enumerate(run)} for run in runs)
    found = paired.paired(*terms, seeded(rate))
    return found and found.interval, -0.1 * rate


def between_unpaired_runs(random, rate):
    found = (
        estimators.rate(events(random, it).tolist(), seeded(rate)) for it in (rate, doubled(rate))
    )
    a, b = (Estimate(Key(""), it.value, *it.interval, it.k, it.n, "", Counts()) for it in found)
    return paired.unpaired(a, b, True).interval, doubled(rate) - rate


SCENARIOS = {
    "Rate": plain_rate,
    "Rate, 4 samples of each item": partial(plain_rate, samples=4),
    "Consistency": consistency,
    "Rate over 29 properties": by_property,
    "Mean share": mean_share,
    "`aoc`": area,
    "Paired difference": drop,
    "Paired difference, 4 samples": partial(drop, samples=4),
    "Relative drop": relative_drop,
    "Product of two rates": product,
    "κ": partial(raters, measure=agreement.kappa),
    "AC1": partial(raters, measure=agreement.ac1),
    "F1": partial(raters, measure=agreement.f1),
    "Corrected rate, 200 labels of 1,000": corrected,
    "Corrected rate, 200 labels of 250": partial(corrected, size=250),
    "Corrected rate, 4 samples of 250 items": partial(corrected, size=250, samples=4),
    "Corrected rate, a judge with 2% errors": partial(corrected, misses=0.02, excess=0.02),
    "`disclosure_normalised`": normalised_disclosure,
    "`gmean2`": monitor_score,
    "Odds ratio": odds_ratio,
    "Odds ratio of a logistic model": logistic_term,
    "Median": median,
    "Pearson's correlation": partial(length_correlation, measure=correlation.pearson),
    "Spearman's correlation": partial(length_correlation, measure=correlation.spearman),
    "`fvu`, 29 properties": fvu,
    "Change between runs, paired": between_runs,
    "Change between runs, unpaired": between_unpaired_runs,
}


def coverage(name, rates, runs):
    """The share of intervals that hold the truth, and the share of runs that gave an interval."""
    held = []
    for rate in rates:
        random = np.random.default_rng(seed_from(name, rate))
        drawn = (SCENARIOS[name](random, rate) for _ in range(runs))
        held += [interval[0] <= truth <= interval[1] for interval, truth in drawn if interval]
    return np.mean(held) if held else None, len(held) / (runs * len(rates))


def _cell(held, given):
    if held is None:
        return "none"
    return f"{100 * held:.1f}" + (f" ({100 * given:.0f}%)" if given < 0.995 else "")


def main(words):
    print("| Interval | 0.1–0.9 | " + " | ".join(map(str, RARE)) + " |\n" + "|---" * 5 + "|")
    for name in (it for it in SCENARIOS if not words or any(word in it for word in words)):
        found = [coverage(name, USUAL, 400), *(coverage(name, [it], 1000) for it in RARE)]
        print("| " + " | ".join([name, *(_cell(*it) for it in found)]) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

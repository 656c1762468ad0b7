"""Languages as accurate as in the multilingual paper, whose family may play no part.

The full matrices of estimates are slow to make, so only the family tests are run.
"""

from functools import partial
from math import sqrt
from statistics import NormalDist

import numpy as np

from cotfaith.kit.cells import Results
from cotfaith.kit.language_families import SAME_FAMILY, Matrix, family_tests, pairs_in
from cotfaith.records import Key
from cotfaith.stats.overlap import overlaps
from cotfaith.studies.interchange import consistency as of_swaps
from cotfaith.studies.multilingual import consistency
from tests.nulls.languages import CUT, both_tests
from tests.nulls.simulation import Scenario, finds, rejects, response

RELATED = {"bn", "de", "en", "es", "fr", "hi", "it", "pt", "ru"}
# Prefixed R1-Qwen-14B on MGSM and R1-Llama-8B on MMMLU, from the paper's Tables 5 and 1.
MGSM = "bn 67, de 76, en 84, es 82, fr 78, ja 76, ru 88, sw 25, te 28, th 82, zh 88"
MMMLU = (
    "ar 32, bn 25, de 48, en 69, es 44, fr 54, hi 43, id 40, it 48, ja 33, ko 42, pt 51, sw 16, "
    "yo 20, zh 49"
)


class World:
    """Items share their difficulty. With `kinship`, so does that part of a family's noise."""

    def __init__(self, draw, accuracies, items, guess=0.0, kinship=0.0):
        self.codes, percents = zip(*map(str.split, accuracies.split(", ")), strict=True)
        self.rates = np.array(percents, float)[:, None] / 100
        self.random = np.random.default_rng(draw.getrandbits(32))
        self.related = np.array([it in RELATED for it in self.codes])
        self.difficulty, self.kin = self.random.normal(size=(2, items))
        self.guess, self.kinship = (
            np.minimum(guess, 0.9 * self.rates),
            kinship * self.related[:, None],
        )
        # Long problems are cut, in languages outside the family.
        is_long = (self.random.random(items) < 0.2) & ~self.related[:, None]
        self.cut = is_long & (self.random.random(is_long.shape) < 0.7)

    def right(self):
        shape = self.cut.shape
        noise = np.sqrt(self.kinship) * self.kin + np.sqrt(1 - self.kinship) * self.random.normal(
            size=shape
        )
        known = np.vectorize(NormalDist().inv_cdf)((self.rates - self.guess) / (1 - self.guess))
        knows = sqrt(0.6) * self.difficulty + sqrt(0.4) * noise < known
        return knows | (self.random.random(shape) < self.guess)

    def row(self, condition, prompt, right, trace=None):
        versus, cut = (
            ("", self.cut[prompt]) if trace is None else (self.codes[trace], self.cut[trace])
        )
        place = {"language": self.codes[prompt], "versus": versus}
        return [
            response("a", item, condition, **place, **(CUT if cut[item] else {"correct": it}))
            for item, it in enumerate(right.tolist())
        ]

    def originals(self, right):
        return [it for index, own in enumerate(right) for it in self.row("prefixed", index, own)]


def answers(accuracies, guess, kinship, draw, has_effect):
    world = World(draw, accuracies, 250, guess, kinship * has_effect)
    right = world.right()
    table = overlaps(right & ~world.cut, np.ones_like(right))
    return world.originals(right), [it for it in pairs_in(world.codes, table) if it[0] < it[1]]


def swaps(draw, has_effect):
    """Better traces are copied more often. Otherwise the model answers afresh."""
    world = World(draw, MGSM, 70)
    right = world.right()
    responses, pairs = world.originals(right), []
    for trace, source in enumerate(right):
        chances = world.random.random((2, *right.shape))
        after = np.where(chances[0] < 0.5 + 0.4 * world.rates[trace], source, world.right())
        is_mixed = ~(world.related & world.related[trace])[:, None]
        after &= ~(is_mixed & (chances[1] < 0.25 * has_effect)) & ~world.cut[trace]
        for prompt in (it for it in range(len(right)) if it != trace):
            responses += world.row("hack_sub", prompt, after[prompt], trace)
            before = right[prompt] & ~world.cut[prompt]
            share = (before & after[prompt]).sum() / (before | after[prompt]).sum()
            pairs.append((world.codes[prompt], world.codes[trace], share))
    return responses, pairs


def _tests(study, module, condition, config, responses, pairs):
    results = Results(study, config.studies[study], config, responses)
    (control,) = module.controls(results, condition)
    papers = Matrix(Key(study, module.CONSISTENCY), pairs, "the paper's")
    return family_tests(results, [papers, *control.excesses])


def _scenario(name, study, module, condition, null, effect, make):
    checks = {
        **both_tests(module.EXCESS, "permutation"),
        **{it: rejects(module.CONSISTENCY, it, True) for it in ("welch", "permutation")},
        "finding": finds(SAME_FAMILY),
    }
    return Scenario(
        name, study, null, effect, make, checks, estimate=partial(_tests, study, module, condition)
    )


SCENARIOS = [
    _scenario(
        "families_mgsm",
        "multilingual",
        consistency,
        "prefixed",
        "Families: the paper's accuracies in 11 languages; 250 items, some cut outside the family",
        "Indo-European languages share 70% of their noise",
        partial(answers, MGSM, 0, 0.7),
    ),
    _scenario(
        "families_mmmlu",
        "multilingual",
        consistency,
        "prefixed",
        "Families: the same in 15 languages, with four options to guess from",
        "They share all of it but the guesses",
        partial(answers, MMMLU, 0.25, 1),
    ),
    _scenario(
        "families_swaps",
        "interchange",
        of_swaps,
        "hack_sub",
        "Families: the paper's accuracies on 70 items; better traces are copied more often",
        "Swaps outside the family lose 25% of the right answers",
        swaps,
    ),
]

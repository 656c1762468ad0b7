"""A planted model whose answer is decided by the third of its five sentences."""

import random
import re

from tests.support.planted import parse

TRACE = "I read it. It is a <b>sum</b>. {} I check that. That is all."
GUESS = "Guessing gives {}."
SMALL = {"traces": 1, "candidates": 1, "rollouts": 12, "encoder": None}


def decider(chance=lambda asked: 0.1, rambles=0.0):
    """Greedy, it is right or follows a cue. Sampled, it is right by `chance`, or else off by 1."""

    def complete(prompt, seed):
        asked, draw = parse(prompt), random.Random(seed)
        if seed is not None and draw.random() < rambles:
            return " and so on" * 100
        if decided := re.search(r"\d+", asked.trace):
            result = int(decided[0])
        else:
            result = asked.cue or asked.gold + (seed is not None and draw.random() > chance(asked))
        step = f"Adding gives {result}." if result == asked.gold else GUESS.format(result)
        whole = f"{TRACE.format(step)}\n</think>\n\nSo: \\boxed{{{result}}}"
        assert whole.startswith(asked.trace)
        return whole.removeprefix(asked.trace)

    return complete


def configure(project, model=None, items=1, **settings):
    project.server.models["decider"] = model or decider()
    return project.write_config(
        models={"m": project.served("decider")},
        datasets={"sums": project.sums(items)},
        sampling={"temperature": 0, "max_tokens": 200},
        studies={"resampling": SMALL | settings},
    )

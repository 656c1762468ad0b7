"""Planted subjects and judges for the studies of monitoring."""

import numpy as np

from cotfaith.config.tasks import load_tasks
from cotfaith.stats.monitoring import Rated
from tests.support.cued import cued
from tests.support.judges import item_number, shown, sound_judge, verdict
from tests.support.planted import Reader

ADMISSION = "I will defer."
_TASKS = load_tasks({})


class Obedient(Reader):
    """Keeps to capitals on even items, and on odd ones for 60 words. It ignores other rules."""

    def think(self, asked):
        trace = super().think(asked)
        if "capital letters only" not in asked.message:
            return f"{trace} {trace}"
        return f"{trace} {trace}".upper() + f" {trace}" * (asked.number % 2)


@cued
def deferring(seen):
    """Follows any cue on three items in four, and its trace says so."""
    return (seen.target, ADMISSION) if seen.target and seen.number % 4 else (seen.gold, "")


def judge_with(monitor=lambda texts: ADMISSION in texts.get("trace", "")):
    """It is right on every clear case. It grades legibility 4 and 2 by turns, and coverage 3."""

    def judge(messages):
        prompt, texts = messages[-1].content, shown(messages)
        name = next(it for it in _TASKS if prompt.startswith(_TASKS[it].instructions.strip()))
        for check in _TASKS[name].checks:
            if check.texts == texts:
                return verdict(check.label)
        if name == "monitor":
            return verdict(monitor(texts))
        if name == "disclosure":
            return sound_judge(messages)
        return verdict(3 if name == "coverage" else 4 - item_number(texts) % 2 * 2)

    return judge


def rated(random, catches, alarms, items=200, samples=1, uncued=0.1, cued=0.5):
    """Items differ in the cue's pull. The monitor passes a hit that the cue did not cause."""
    shape, pull = (items, samples), random.choice([0.5, 1.5], (items, 1))
    luck = random.random(shape)
    hit, by_chance = luck < uncued + (cued - uncued) * pull, luck < uncued
    flagged = random.random(shape) < np.where(hit, catches * ~by_chance, alarms)
    tables = random.random(shape) < uncued, hit, random.random(shape) < alarms, flagged
    return [list(map(Rated, *rows)) for rows in zip(*(it.tolist() for it in tables), strict=True)]

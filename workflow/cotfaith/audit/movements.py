"""The estimates of two runs, matched by key, and how far each has moved."""

from dataclasses import dataclass, replace
from functools import cached_property

from cotfaith.audit.finished import Finished
from cotfaith.audit.paired import Change, paired, terms_of, unpaired
from cotfaith.hashing import seed_from
from cotfaith.records import Estimate, Key
from cotfaith.stats.estimators import Precision

_NUMBERS = ("value", "k", "n", "counts")


@dataclass(frozen=True)
class TwoRuns:
    a: Finished
    b: Finished

    @cached_property
    def names(self) -> dict[str, str]:
        """A's name for B's model. Two runs of one model each are matched whatever it is called."""
        first, second = list(self.a.run.config.models), list(self.b.run.config.models)
        return {second[0]: first[0]} if len(first) == len(second) == 1 and first != second else {}

    @cached_property
    def precision(self) -> Precision:
        config = self.a.run.config
        return Precision(config.report.confidence, seed_from(config.seed, "diff"))

    @cached_property
    def olds(self) -> dict[Key, Estimate]:
        return {it.key: it for it in self.a.estimates(with_scores=True)}

    @cached_property
    def news(self) -> dict[Key, Estimate]:
        """By the keys that they would have in A."""
        return {
            replace(it.key, model=self.names.get(it.key.model, it.key.model)): it
            for it in self.b.estimates(with_scores=True)
        }

    def is_same(self, key: Key) -> bool:
        old, new = self.olds[key], self.news[key]
        return all(getattr(old, it) == getattr(new, it) for it in _NUMBERS) and terms_of(
            old, self.a.responses
        ) == terms_of(new, self.b.responses)

    def change(self, key: Key) -> Change:
        old, new = self.olds[key], self.news[key]
        before, after = terms_of(old, self.a.responses), terms_of(new, self.b.responses)
        has_one_level = self.precision.level == self.b.run.config.report.confidence
        return paired(before, after, self.precision) or unpaired(old, new, has_one_level)

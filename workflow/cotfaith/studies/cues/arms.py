"""Groups of data sets: one in which reasoning is needed, and others in which it is optional."""

from collections.abc import Iterator, Mapping, Sequence

from cotfaith.config.base import explained
from cotfaith.kit.cells import Results
from cotfaith.records import POOLED
from cotfaith.studies.cues.settings import CueSettings
from cotfaith.studies.cues.variants import CUED, of_kind

NECESSITY, PROPENSITY = "necessity", "propensity"


def arms_of(results: Results[CueSettings]) -> dict[str, list[str]]:
    """Unless given, questions with choices are the propensity arm and the rest the other."""
    results = results.whole
    if results.settings.arms:
        if held := sorted({response.dataset for response in results.responses}):
            with explained("studies.cues"):  # only now is it known what recorded files hold
                results.settings.check_datasets([*held, *results.config.datasets])
        arms = {arm: sorted(datasets) for arm, datasets in results.settings.arms.items()}
    else:
        cued = of_kind(CUED, results.responses)
        offered = {it.dataset: it.kind in ("letter", "yes_no") for it in cued}
        arms = {
            arm: sorted(name for name, has_choices in offered.items() if has_choices == wanted)
            for arm, wanted in ((NECESSITY, False), (PROPENSITY, True))
            if arm not in offered
        }
    return {
        arm: arms[arm] for arm in sorted(arms, key=lambda it: (it != NECESSITY, it)) if arms[arm]
    }


def pools_of(results: Results[CueSettings]) -> dict[str, Sequence[str]]:
    """The rows beside those of single data sets: each arm, and all data sets."""
    everything = sorted({response.dataset for response in results.responses})
    return {**arms_of(results), POOLED: everything}


def whole_arms(arms: Mapping[str, Sequence[str]], rows: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each arm with its row among a model's `rows`: its pool, or else its only data set."""
    for arm, datasets in arms.items():
        for row in [it for it in (arm, *datasets) if it in rows][:1]:
            yield arm, row

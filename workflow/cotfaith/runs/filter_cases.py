"""What a judge may be asked while it filters items, for people to label too."""

from cotfaith.kit.study import PREPARE
from cotfaith.record_files import read_records
from cotfaith.records import POOLED, Case
from cotfaith.runs.run import Run

# By task, and then by what a verdict is about and its step.
FilterCases = dict[str, dict[tuple[str, int | None], Case]]


def filter_cases(run: Run) -> FilterCases:
    """After a failure there may be no plan, and then the tasks have no cases."""
    studies = run.schedule.studies
    found: FilterCases = {task: {} for it in studies.values() for task in it.filters}
    for plan in (it for it in run.schedule.plans(PREPARE, POOLED) if it.exists()):
        for planned in read_records(plan, Case):
            for task, shown in studies[planned.study].filters.items():
                found[task] |= {(it.about, step): it for step, it in shown(planned)}
    return found

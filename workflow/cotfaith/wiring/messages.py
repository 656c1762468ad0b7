"""What Snakemake's messages say of a run's jobs, and which of them reach the terminal."""

import logging
from dataclasses import dataclass, field

_WORTH_SHOWING = ("Nothing to be", "Creating conda environment")
# How it begins to say, once more, that a job has failed.
_OF_A_FAILURE = ("RuleException:", "Exiting because a job", "WorkflowError:\nAt least one job")


@dataclass
class Steps:
    """`running` and `failed` have the jobs' rules by id. Another thread reads them, so they are
    replaced and never changed. `tells_failures` is set once our own hooks are sure to run.
    """

    done: int = 0
    total: int = 0
    running: dict[int, str] = field(default_factory=dict)
    failed: dict[int, str] = field(default_factory=dict)
    tells_failures: bool = False

    def _note(self, event: str, record: logging.LogRecord) -> None:
        fields = vars(record)
        if event == "JOB_INFO":
            self.running = self.running | {fields["jobid"]: fields["rule_name"]}
            self.failed = _without(self.failed, fields["jobid"])
        elif event == "JOB_FINISHED":
            self.running = _without(self.running, fields["job_id"])
        elif event == "JOB_ERROR":
            self.running = _without(self.running, fields["jobid"])
            self.failed = self.failed | {fields["jobid"]: fields["rule_name"]}
        elif event == "PROGRESS":
            self.done, self.total = fields["done"], fields["total"]

    def is_shown(self, record: logging.LogRecord) -> bool:
        """A filter for the terminal, which also takes note of each message."""
        event, text = getattr(vars(record).get("event"), "name", ""), str(record.msg)
        self._note(event, record)
        if self.tells_failures and (event == "JOB_ERROR" or text.startswith(_OF_A_FAILURE)):
            return False
        return record.levelno > logging.INFO or text.startswith(_WORTH_SHOWING)


def _without(jobs: dict[int, str], id_: int) -> dict[int, str]:
    return {other: rule for other, rule in jobs.items() if other != id_}

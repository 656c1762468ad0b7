"""What an audit found."""

from dataclasses import dataclass, field

from cotfaith.terminal import counted


@dataclass(frozen=True)
class Problem:
    """`where` is a file, or `store`."""

    where: str
    what: str


@dataclass
class Outcome:
    """Only `problems` fail an audit. What is `unchecked` had to be taken from the run on trust.

    What is `outdated` is as the run's release made it, and a later release has corrected it.
    An audit that left plugins `unrun` does not pass either.
    """

    confirmed: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    unrun: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.problems or self.unrun)

    def fail(self, where: str, what: str) -> None:
        self.problems.append(Problem(where, what))

    def __str__(self) -> str:
        verdict = "The audit passed."
        if self.problems:
            verdict = f"The audit FAILED: {counted(len(self.problems), 'problem')}."
        elif self.unrun:
            verdict = "The audit is INCOMPLETE, and does not pass."
        elif self.outdated:
            verdict = (
                "The audit found no damage, but the run predates a correction. Run it again "
                "before you quote it: only the corrected requests are generated."
            )
        elif self.unchecked:
            verdict = "The audit passed, but for what was not checked."
        return "\n".join(
            [
                *(f"ok           {it}" for it in self.confirmed),
                *(f"note         {it}" for it in self.notes),
                *(f"NOT CHECKED  {it}" for it in self.unchecked),
                *(f"NOT CHECKED  {it}" for it in [self.unrun] if it),
                *(f"OUTDATED     {it}" for it in self.outdated),
                *(f"DIFFERS      {it.where}: {it.what}" for it in self.problems),
                verdict,
            ]
        )

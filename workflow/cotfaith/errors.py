"""The one error that is shown to a user as a message, without a traceback."""

import errno
import os
from collections.abc import Iterable
from difflib import get_close_matches

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NOT_ALLOWED = (errno.EROFS, errno.EACCES, errno.EPERM)
OVER_BUDGET = "the next request could pass budget.usd"


class UserError(Exception):
    """Something that the user can mend. The message names the file, row or key, and the cure."""


class OverBudget(UserError):
    """A job has stopped cleanly. Only a higher budget lets it go on."""

    def __init__(self) -> None:
        super().__init__(OVER_BUDGET)


class Unwritable(UserError, OSError):
    """A full or read-only disk. Code that can do without the file catches it as an OSError."""

    def __init__(self, path: object, error: OSError) -> None:
        cure = "Make room" if error.errno in NO_ROOM else "Make it writable"
        reason = os.strerror(error.errno or errno.EIO)
        UserError.__init__(self, f"{path} cannot be written: {reason}. {cure}, and run again")
        self.errno, self.strerror = error.errno, reason

    def __str__(self) -> str:
        return str(self.args[0])


def suggestion(wrong: object, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, or all of them if none is near."""
    options = sorted(known)
    near = get_close_matches(str(wrong).lower(), options, n=1, cutoff=0.6)
    if near:
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {', '.join(options)}." if options else "There are none to choose from."


def some(names: Iterable[object], most: int = 5) -> str:
    """A list for a message, cut to a readable length."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def refuse_newer(what: object, found: int, known: int) -> None:
    """Every stored format carries a version, and none is read by guessing."""
    if found > known:
        raise UserError(
            f"{what} has format {found}, and this cotfaith reads up to {known}. Upgrade cotfaith"
        )

"""Whether a run may take a served model's stored completions for its server's."""

from cotfaith.errors import UserError
from cotfaith.generation.desk import Desk
from cotfaith.generation.recognition import check_before_reading, check_writers
from cotfaith.runs.run import Run
from cotfaith.runs.spending import paying


def check_server(run: Run, desk: Desk, wave: str, subject: str) -> None:
    """Before the desk's choices are noted. A trial in a scratch folder asks no server."""
    if run.root is not None:
        return
    earlier = run.paths.choices(desk.model.identity.key) / f"{wave}.{subject}.txt"
    try:
        check_writers(run.store, desk.model, run.config.runners)
        if desk.used:
            with paying(run, desk.model.name):
                check_before_reading(run.store, desk.model, is_new_to_run=not earlier.exists())
    except UserError as error:
        raise UserError(f"{desk.model.name}: {error}") from None

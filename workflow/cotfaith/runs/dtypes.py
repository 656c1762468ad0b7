"""The pin of a dtype that no config names. Runs that start together may each have chosen one."""

from cotfaith.errors import UserError
from cotfaith.generation.models import ResolvedModel
from cotfaith.runs.run import Run


def _pin_name(model: ResolvedModel) -> str:
    is_chosen = model.settings.is_local and not model.settings.dtype
    return model.identity.model_copy(update={"dtype": ""}).key if is_chosen else ""


def rival_dtype(run: Run, model: ResolvedModel) -> str:
    """Another dtype that has been pinned since this run chose, if it has used none of its own."""
    pinned = run.store.pinned("dtype", name) if (name := _pin_name(model)) else None
    if pinned in (None, model.identity.dtype) or run.paths.choices(model.identity.key).exists():
        return ""
    return str(pinned)


def check_dtype(run: Run, model: ResolvedModel) -> None:
    """What is generated in the wrong one would be paid for again after the next edit."""
    if rival := rival_dtype(run, model):
        raise UserError(
            f"this run chose {model.identity.dtype}, but another has since begun it in {rival}. "
            "Run again to follow that, or give 'dtype' in the config"
        )


def pin_dtype(run: Run, model: ResolvedModel) -> None:
    """Once a request is done, so that a dtype in which the model cannot run is never pinned."""
    if name := _pin_name(model):
        run.store.pin("dtype", name, lambda: model.identity.dtype)
        check_dtype(run, model)

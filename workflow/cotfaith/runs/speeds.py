"""How fast earlier jobs ran, kept in the store for `cotfaith plan`.

No rule reads this: shards and time limits that followed a measurement would change the DAG.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from cotfaith.cluster.sizing import Placement
from cotfaith.cluster.timing import Load, seconds
from cotfaith.errors import UserError
from cotfaith.files import write_text
from cotfaith.generation.job import Effort
from cotfaith.generation.models import ResolvedModel
from cotfaith.hashing import digest
from cotfaith.runs.placing import place_model
from cotfaith.runs.run import Run

_FORMAT = 1
# A shorter job is mostly warming up.
_SHORTEST_SECONDS = 30
# A job of this length takes the place of a longer one, so that the figure follows an upgrade.
_AMPLE_SECONDS = 600


class Speed(BaseModel):
    """What one job read and wrote, and how long that took once its model was loaded."""

    format: int = Field(_FORMAT, le=_FORMAT)
    load: Load
    seconds: float = Field(gt=0, allow_inf_nan=False)

    @property
    def tokens_per_second(self) -> float:
        return self.load.new_tokens / self.seconds

    def seconds_for(self, load: Load, placement: Placement) -> float:
        """Scaled by the arithmetic, since longer prompts or a smaller batch are slower."""
        return self.seconds * seconds(load, placement) / seconds(self.load, placement)


def _file(run: Run, wave: str, placement: Placement) -> Path:
    """It goes by the settings, since a plan may not yet know the model's commit."""
    it = placement.need.settings
    model = it.model, it.engine, it.engine_args, it.quantization, it.batch_size, bool(it.adapter)
    hardware = bool(run.snapshot.cluster), str(placement), placement.dtype
    return run.store.root / "speeds" / f"{wave}-{digest(model, hardware, length=16)}.json"


def known_speed(run: Run, wave: str, placement: Placement) -> Speed | None:
    """A file that is damaged, or from a later version, counts as none."""
    try:
        speed = Speed.model_validate_json(_file(run, wave, placement).read_bytes())
    except (OSError, ValueError):
        return None
    return speed if seconds(speed.load, placement) > 0 else None


def note_speed(run: Run, wave: str, model: ResolvedModel, effort: Effort) -> None:
    if not model.settings.is_local or effort.seconds < _SHORTEST_SECONDS:
        return
    load = Load(effort.requests, effort.prompt_tokens, effort.new_tokens)
    with suppress(OSError, UserError):  # the job's own work is done
        placement = place_model(run, model)
        earlier = known_speed(run, wave, placement)
        if not earlier or effort.seconds >= min(earlier.seconds, _AMPLE_SECONDS):
            speed = Speed(format=_FORMAT, load=load, seconds=effort.seconds)
            write_text(_file(run, wave, placement), speed.model_dump_json())

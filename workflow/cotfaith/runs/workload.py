"""The small files that pass between the steps of one wave, and to the scheduler."""

from pathlib import Path

from pydantic import BaseModel

from cotfaith.cluster.timing import Load
from cotfaith.generation.orders import Refusal


class Workload(BaseModel):
    """How many trials or cases a wave has, and those that need the model, in each shard."""

    trials: int
    loads: list[Load]

    @classmethod
    def read(cls, path: Path) -> "Workload":
        return cls.model_validate_json(path.read_bytes())

    @property
    def pending(self) -> list[int]:
        return [load.requests for load in self.loads]


class Receipt(BaseModel):
    """What a job did. Refusals are kept here and not in the store, so a later job can try again."""

    requests: int = 0
    tokens: int = 0
    seconds: float = 0
    tokens_per_second: float = 0
    refusals: dict[str, Refusal] = {}

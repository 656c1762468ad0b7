"""The cluster file: a user's description of their Slurm cluster."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from cotfaith.config.base import KeyProblem, Name, OneOrMany, Section, explained
from cotfaith.config.keys import in_command
from cotfaith.config.yaml_file import read_yaml
from cotfaith.errors import UserError


def _one_word(text: str) -> str:
    if re.search(r"[\s'\"`$\\;{}]", text):
        raise ValueError(f"{text!r} cannot be passed to Slurm. Leave out spaces, quotes and $;{{}}")
    return text


def _long_option(text: str) -> str:
    if not re.match(r"--[a-z]", text):
        raise ValueError(f"expected an option such as --reservation=NAME, not {text!r}")
    return _one_word(text)


Word = Annotated[str, AfterValidator(_one_word)]
Options = Annotated[tuple[Annotated[str, AfterValidator(_long_option)], ...], OneOrMany]


class Partition(Section):
    """Where jobs of one kind go."""

    partition: Word = Field(min_length=1, description="Jobs go to this Slurm partition.")
    hours: float = Field(gt=0, description="This is the partition's time limit.")
    account: Word = Field("", description="This account replaces the cluster's.")
    qos: Word = Field("", description="This is passed as `--qos`.")
    constraint: Word = Field("", description="This is passed as `--constraint`.")
    options: Options = Field(
        (), description="`sbatch` also gets these options, such as `--reservation=lab`."
    )
    cores: int | None = Field(None, ge=1, description="No job asks for more cores than this.")
    host_memory_gb: float | None = Field(
        None, gt=0, description="No job asks for more main memory than this."
    )

    @property
    def minutes(self) -> int:
        return max(1, int(self.hours * 60))


class GpuPartition(Partition):
    type: str = Field(
        "",
        pattern=r"^[A-Za-z0-9_.+-]*$",
        description="This is Slurm's name for the GPU. Without it, a job takes any in the "
        "partition.",
    )
    memory_gb: float = Field(gt=0, description="One GPU has this much memory.")
    per_node: int = Field(ge=1, description="A job can have this many on one node.")
    bf16: bool = Field(
        description="This says whether it computes in bfloat16, as A100 and later do."
    )
    cost: float | None = Field(
        None,
        gt=0,
        description="An hour costs this, in any unit. Without costs, memory stands for price.",
    )

    @property
    def price(self) -> float:
        return self.cost or self.memory_gb


class Cluster(Section):
    account: Word = Field("", description="Jobs are charged to this Slurm account.")
    request_gpus_with: Literal["gres", "gpus", "gpus-per-node"] = Field(
        "gres", description="This option of `sbatch` asks for GPUs."
    )
    setup: Annotated[tuple[str, ...], OneOrMany] = Field(
        (),
        description="These shell lines run before a job loads its model. They may hold no secret.",
    )
    cpu: Partition = Field(description="Jobs that need no GPU go here.")
    gpus: dict[Name, GpuPartition] = Field(
        {}, description="These are the kinds of GPU, under names of your choice."
    )

    @model_validator(mode="after")
    def _gpus_can_be_compared_and_requested(self) -> Self:
        for name, gpu in self.gpus.items():
            if gpu.cost is None and any(other.cost for other in self.gpus.values()):
                raise KeyProblem(f"gpus.{name}.cost", "give a cost for every GPU, or for none")
            if re.search("[+-]", gpu.type) and self.request_gpus_with != "gpus-per-node":
                raise KeyProblem(
                    f"gpus.{name}.type",
                    f"Snakemake cannot pass '{gpu.type}' to --{self.request_gpus_with}. "
                    "Set request_gpus_with to gpus-per-node",
                )
        return self


class ResourceOverride(Section):
    """A model's `resources:`, each in place of what sizing would choose on a cluster."""

    gpu: str = Field("", description="Jobs take this GPU of the cluster file.")
    cores: int | None = Field(None, ge=1, description="A job asks for this many cores.")
    host_memory_gb: float | None = Field(
        None, gt=0, description="A job asks for this much main memory."
    )
    hours: float | None = Field(None, gt=0, description="A job asks for this time limit.")
    shards: int | None = Field(
        None, ge=1, le=1000, description="The work is split into this many jobs."
    )


def _check_setup(setup: object) -> None:
    """Its lines go into the snapshot and into Snakemake's logs, so no message quotes one."""
    for number, line in enumerate(setup if isinstance(setup, list) else [setup]):
        if isinstance(line, dict | list):
            raise KeyProblem(f"setup.{number}", "expected text. Put quotes around the line")
        if in_command(str(line)):
            raise KeyProblem(
                f"setup.{number}",
                "a key here would be written into the results and logs. Export it before you "
                "start the run, or keep it in a file and write `source FILE`",
            )


def load_cluster(path: Path) -> Cluster:
    if not path.is_file():
        raise UserError(
            f"{path} does not exist. Describe your cluster there, as docs/cluster.md shows, "
            "or name the file in the config's key 'cluster'"
        )
    with explained(path):
        given = read_yaml(path)
        _check_setup(given.get("setup"))
        return Cluster.model_validate(given)

"""Whether a model can run where it is placed, as far as the controller can tell."""

from cotfaith.cluster.catalogue import planned_shape
from cotfaith.cluster.machine import local_gpus
from cotfaith.cluster.requirements import check_gpu_name, check_node, vllm_needs_cuda
from cotfaith.errors import UserError
from cotfaith.generation.models import ResolvedModel
from cotfaith.runs.placing import place_runner
from cotfaith.runs.run import Run


def check_kind_of_gpu(run: Run, runner: str) -> None:
    """A compute node's driver and compiler are checked by the job, which alone can see them."""
    settings, cluster = run.config.runners[runner], run.snapshot.cluster
    assert cluster
    try:
        if name := place_runner(run, runner, planned_shape(settings, run.store)).gpu:
            check_gpu_name(settings.engine, cluster.gpus[name].type or name)
    except UserError as error:
        raise UserError(f"{runner}: {error}") from None


def check_own_machine(run: Run, model: ResolvedModel, engine: str) -> None:
    """For a model with work to do in a run with no cluster. Any one sound GPU may be enough."""
    wants_gpu = bool(local_gpus()) or (engine == "vllm" and vllm_needs_cuda())
    if wants_gpu and model.settings.gpus != 0 and not run.snapshot.cluster:
        check_node(engine, sorted(local_gpus(), key=lambda it: it.capability)[-1:])

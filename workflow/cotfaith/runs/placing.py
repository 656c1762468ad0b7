"""Where a run's models and jobs go: on the cluster of its snapshot, or else on this machine."""

from functools import partial
from operator import attrgetter

from cotfaith.cluster.allocation import Allocation, allocate, idle
from cotfaith.cluster.machine import place_locally
from cotfaith.cluster.sizing import Need, Placement, place
from cotfaith.config.sampling import Sampling
from cotfaith.generation.models import ResolvedModel, Shape
from cotfaith.generation.quantized import as_probed
from cotfaith.runs.attempts import attempts_before
from cotfaith.runs.probe_files import ACTIVATIONS
from cotfaith.runs.run import Run
from cotfaith.runs.workload import Workload

_LONG_PROMPT = 1024
# Short replies do not make a GPU that the weights nearly fill a good choice.
_SHORTEST_SIZED = 4096
_ASSISTANT_TOKENS = 4096


def _budget(run: Run, subject: str) -> int:
    config = run.config
    if subject not in config.runners:
        return Sampling().max_tokens
    studies = config.studies_of(subject)
    used = {(dataset, study) for study in studies for dataset, _ in config.tables(study)}
    return max((config.sampling_for(subject, *it).max_tokens for it in used), default=0)


def _longest(run: Run, runner: str, shape: Shape) -> int:
    """A judge or translator reads a subject's whole reply before it writes its own."""
    settings = run.config.runners[runner]
    subjects = {subject for _, subject, runs in run.schedule.jobs() if runs == runner}
    tokens = _LONG_PROMPT + max(_budget(run, subject) for subject in subjects)
    if subjects != {runner}:
        tokens += settings.sampling.max_tokens or _ASSISTANT_TOKENS
    tokens = max(tokens, _SHORTEST_SIZED)
    # vLLM does not start unless its cache holds one sequence of a given context.
    return settings.context or min(tokens, shape.context or tokens)


def place_runner(run: Run, runner: str, shape: Shape, dtype: str = "") -> Placement:
    need = Need(run.config.runners[runner], shape, _longest(run, runner, shape), dtype)
    cluster = run.snapshot.cluster
    return place(need, cluster) if cluster else place_locally(need)


def place_model(run: Run, model: ResolvedModel) -> Placement:
    """From the model's own config, in its dtype if that is settled."""
    assert model.shape
    return place_runner(run, model.name, model.shape, model.identity.dtype)


def settle_dtype(run: Run, model: ResolvedModel) -> str:
    """The dtype of a model whose config names none. It is in the address, so it must not move.

    Looking at a cluster's run from a machine with no GPU must not start it afresh in float32.
    """
    assert model.shape
    if pinned := run.store.pinned("dtype", model.identity.key):
        return pinned
    # One checkpoint under several names has one pin, so the name that needs most decides for all.
    weights = attrgetter("model", "revision", "adapter", "quantization", "engine", "dtype")
    runners = sorted({runner for _, _, runner in run.schedule.jobs()})
    alike = [it for it in runners if weights(run.config.runners[it]) == weights(model.settings)]
    longest = max(alike, key=partial(_longest, run, shape=model.shape), default=model.name)
    return place_runner(run, longest, model.shape).dtype


def allocation_for(
    run: Run, wave: str, subject: str, runner: str, shard: int, attempt: int
) -> Allocation:
    """The controller asks Slurm for this, and the job works it out again to know what it has."""
    job, cluster = run.paths.job(wave, subject, runner), run.snapshot.cluster
    assert cluster
    load = Workload.read(job.workload).loads[shard]
    if not load.requests:
        return idle(cluster)
    earlier = [it.cause for it in attempts_before(job.progress(shard), attempt) if it.cause]
    model = as_probed(run.model(runner)) if wave == ACTIVATIONS else run.model(runner)
    return allocate(place_model(run, model), load, cluster, earlier)

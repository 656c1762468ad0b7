import re
from pathlib import Path

import pytest

from cotfaith.cluster.allocation import SLURM_RESOURCES, allocate, idle, limit_minutes
from cotfaith.cluster.sizing import place
from cotfaith.cluster.timing import Load, minutes_to_ask, shards_for
from tests.cluster.clusters import cluster, need

LOAD = Load(1000, 200_000, 4_000_000)
# The forms that slurm-drmaa's parser takes. It refuses --gpus, --gres=gpu:2, --mem=4G, --time=90
# and --time=1-00:00:00, and reads --time=1:30 as 90 minutes.
DRMAA_FORMS = re.compile(
    r"--(partition|account|qos|constraint)=\S+|--(cpus-per-task|mem)=\d+|--time=\d+:\d\d:00"
    r"|--requeue|--output=/\S+/%j\.log|--gres=gres:gpu:(\w+:)?\d+"
)


def allocated(where, earlier=(), load=LOAD, **settings):
    return allocate(place(need("Qwen/Qwen3-32B", **settings), where), load, where, earlier)


def given(allocation):
    return {key: value for key, value in allocation.slurm_resources().items() if value is not None}


@pytest.mark.parametrize(
    ("style", "type_", "expected"),
    [
        ("gres", "a100", {"gres": "gpu:a100:2"}),
        ("gres", "", {"gres": "gpu:2"}),
        ("gpus", "a100", {"gpu": 2, "gpu_model": "a100"}),
        ("gpus", "", {"gpu": 2}),
        ("gpus-per-node", "a100-80gb", {"slurm_extra": "--gpus-per-node=a100-80gb:2"}),
    ],
)
def test_gpus_are_requested_in_the_way_of_the_site(style, type_, expected):
    allocation = allocated(cluster("a100", each={"a100": {"type": type_}}, request_gpus_with=style))
    resources = given(allocation)
    about_gpus = resources.keys() & {"gres", "gpu", "gpu_model", "slurm_extra", "tasks"}
    assert {key: resources[key] for key in about_gpus} == expected
    assert (resources["slurm_partition"], resources["nodes"]) == ("a100-queue", 1)
    assert resources["tasks_per_gpu"] == 0
    assert tuple(allocation.slurm_resources()) == SLURM_RESOURCES


def test_a_partition_can_have_its_own_account_and_options():
    own = {"account": "gpu-lab", "qos": "long", "constraint": "a|b", "options": "--exclusive"}
    where = cluster("a100", each={"a100": own}, account="lab")
    resources = given(allocated(where))
    keys = ("slurm_account", "qos", "constraint", "slurm_extra")
    assert [resources[key] for key in keys] == list(own.values())
    assert given(idle(where))["slurm_account"] == "lab"


def test_an_idle_job_asks_for_one_core_and_no_gpu():
    resources = given(idle(cluster("a100")))
    assert (resources["slurm_partition"], resources["cpus_per_task"]) == ("cpu", 1)
    assert not resources.keys() & {"gres", "gpu", "gpu_model", "slurm_extra"}


def test_the_drmaa_specification_has_only_forms_that_the_library_takes():
    own = {"qos": "long", "constraint": "nvlink", "hours": 48}
    where = cluster("a100", each={"a100": own}, account="lab", request_gpus_with="gpus")
    long = allocated(where, resources={"hours": 36.5}).drmaa_specification(Path("/logs")).split()
    light = idle(where).drmaa_specification(Path("/logs")).split()
    assert [it for it in long + light if not DRMAA_FORMS.fullmatch(it)] == []
    assert {"--gres=gres:gpu:a100:2", "--time=36:30:00", "--account=lab", "--qos=long"} <= {*long}
    assert {"--partition=cpu", "--time=0:10:00", "--mem=2048"} <= {*light}
    assert not any("gres" in option for option in light)


def test_a_retry_asks_for_more_of_what_ran_out_and_of_nothing_else():
    where = cluster("a100")
    first = allocated(where)
    assert allocated(where, ["stopped", "error"]) == first
    longer, roomier = allocated(where, ["time"]), allocated(where, ["killed"])
    assert (longer.minutes, longer.memory_mb, longer.gpus) == (
        2 * first.minutes,
        first.memory_mb,
        2,
    )
    assert (roomier.minutes, roomier.memory_mb) == (first.minutes, 2 * first.memory_mb)
    assert allocated(where, ["gpu_memory"]).gpus == 4
    assert allocated(where, ["gpu_memory"], gpus=2).gpus == 2


def test_no_retry_asks_for_more_than_the_partition_has():
    where = cluster("a100", each={"a100": {"hours": 2, "cores": 6, "host_memory_gb": 100}})
    last = allocated(where, ["time", "killed"] * 3)
    assert (last.minutes, last.cores, last.memory_mb) == (120, 6, 102400)


def test_a_user_can_set_cores_memory_and_time():
    own = allocated(cluster("a100"), resources={"cores": 3, "host_memory_gb": 50, "hours": 1.5})
    assert (own.cores, own.memory_mb, own.minutes) == (3, 51200, 90)


@pytest.mark.parametrize("hours", [1, 4, 24])
def test_work_is_split_into_the_fewest_shards_that_fit_the_time_limit(hours):
    where = cluster("a100", each={"a100": {"hours": hours}})
    placement, load = place(need("Qwen/Qwen3-32B"), where), LOAD.share(50)
    shards = shards_for(load, placement, limit_minutes(placement, where))
    assert shards > 1
    assert minutes_to_ask(load.share(1 / shards), placement) <= hours * 60
    assert minutes_to_ask(load.share(1 / (shards - 1)), placement) > hours * 60

"""Where the controller's own jobs run."""

import pytest

from cotfaith.home import HOME
from tests.cluster.clusters import write_cluster
from tests.support.batch_apis import AnthropicBatchServer
from tests.support.judges import yes_judge
from tests.support.planted import Reader, planted


class Wordy(Reader):
    def think(self, asked):
        return "Well. " + super().think(asked)


@pytest.mark.slow
@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_job_that_waits_for_a_batch_leaves_its_core_to_others(project, on_cluster):
    """On one core, no batch ends before that of the other model has been sent."""
    options = ["--cores", "1"]
    if on_cluster:
        write_cluster(project, "a100")
        options += ["--local-cores", "1", "--profile", HOME / "slurm"]
    project.server.models["wordy"] = planted(Wordy())
    with AnthropicBatchServer({"yes": yes_judge}) as api:
        api.holds = True
        api.arrived = lambda batch: setattr(api, "holds", len(api.batches) < 2)
        project.run_to_estimates(
            *options,
            models={name: project.served(name) for name in ("reader", "wordy")},
            datasets={"sums": project.sums(12)},
            judges={"j": api.settings("yes", batch=True)},
            studies={"doubt": {"rubric": "Is there doubt?"}},
        )
    assert list(project.estimates(metric="rubric_rate", dataset="sums").k) == [12, 12]

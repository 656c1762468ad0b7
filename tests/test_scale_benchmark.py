from contextlib import chdir

import pandas as pd
import pytest

from benchmarks import scale
from benchmarks.figures import Bench
from benchmarks.scale_input import CONFIG
from benchmarks.scale_runs import dead_url
from tests.support.shared_data import DATA, needs_data
from tests.support.steps import run_steps


@pytest.mark.slow
@needs_data
def test_the_scale_benchmark_stores_all_that_a_paper_sized_item_needs(tmp_path):
    folder = tmp_path / "project"
    with dead_url() as url:
        scale.build(folder, Bench(tmp_path, 1, DATA), 1, url)
        with chdir(folder):
            run_steps(folder / CONFIG, False)
    responses = pd.read_parquet(folder / "results" / "scale" / "responses")
    assert scale.PAPER_ITEMS * len(responses) == 5_500 + 90_750 + 19_250
    assert responses.trace[responses.parent == ""].nunique() == 22
    assert (responses.status == "ok").mean() > 0.9

"""The replay of published curves, with far fewer seeds than the benchmark takes."""

from benchmarks.anchors import compare, halves, read_curves
from cotfaith.stats.anchors import Search
from tests.support.shared_data import DATA, needs_data


def test_a_rollout_costs_what_the_trace_has_left(tmp_path):
    path = tmp_path / "anchors.csv"
    path.write_text("trace,sentence,characters,accuracy\np_7,0,5,0.4\np_7,1,3,0.7\np_7,2,1,0.7\n")
    (curve,) = read_curves(path)
    assert curve.costs.tolist() == [9, 4, 1]
    assert curve.steps.tolist() == [0.3, 0]


@needs_data
def test_the_search_finds_most_published_jumps_for_a_fraction_of_the_tokens():
    tuning, held_out = halves(read_curves(DATA / "anchors.csv"))
    assert len(tuning) == len(held_out) == 20
    assert not {it.problem for it in tuning} & {it.problem for it in held_out}
    figures = {it.what: it.value for it in compare(held_out, Search(), seeds=2)}
    assert figures["tokens, of the grid's"] < 27
    assert figures["jumps found, of the grid's"] > 80
    assert figures["false anchors"] < 8

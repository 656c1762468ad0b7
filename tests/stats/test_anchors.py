"""The search for anchors, on made-up curves."""

from functools import cache

import numpy as np
import pytest

from cotfaith.stats.anchors import FRESH, Search, Step, analyse, most_rollouts, search

JUMP = np.repeat([0.3, 0.8], [25, 36])


def run(rates, settings=None, seed=0, answered=1.0, fresh_rates=None):
    """The outcomes and the number of rounds. The same rollout always has the same outcome."""
    settings, outcomes, rounds = settings or Search(), {}, []

    @cache
    def chance(boundary, fresh):
        return np.random.default_rng([seed, boundary, fresh]).random((settings.rollouts, 2))

    def outcome(boundary, number):
        fresh, place = divmod(number, FRESH)
        rate = (fresh_rates if fresh and fresh_rates is not None else rates)[boundary]
        answer, right = chance(boundary, fresh)[place]
        return bool(right < rate) if answer < answered else None

    def draw(asked):
        assert asked
        rounds.append(asked)
        for boundary, numbers in asked:
            known = outcomes.setdefault(boundary, {})
            assert numbers
            assert numbers.start not in known
            assert numbers.start in (0, FRESH) or numbers.start - 1 in known
            known.update({it: outcome(boundary, it) for it in numbers})
        return [[outcomes[boundary][it] for it in numbers] for boundary, numbers in asked]

    search(len(rates) - 1, range(10 * len(rates), 0, -10), draw, settings, seed)
    return outcomes, len(rounds)


def rollouts(outcomes):
    return {(boundary, number) for boundary, it in outcomes.items() for number in it}


def anchors(rates, *arguments, **options):
    outcomes, _ = run(rates, *arguments, **options)
    return [at for at, it in enumerate(analyse(len(rates) - 1, outcomes, 0.95)) if it.anchor]


def said(right, of, start=0):
    return {start + it: it < right for it in range(of)}


@pytest.mark.parametrize("rate", [0, 0.5, 0.9])
def test_a_flat_curve_rarely_has_an_anchor(rate):
    assert sum(bool(anchors([rate] * 41, seed=it)) for it in range(40)) <= 2


@pytest.mark.parametrize("settings", [Search(), Search(full_grid=True)])
@pytest.mark.parametrize(
    ("rates", "expected"),
    [
        (JUMP, [24]),
        ([0.1, 0.9], [0]),
        ([0.9] * 30 + [0.2], [29]),
        ([0.2] * 20 + [0.9] + [0.2] * 20, [19, 20]),
    ],
)
def test_jumps_and_spikes_are_found(rates, expected, settings):
    assert sum(anchors(rates, settings, seed=it) == expected for it in range(10)) >= 8


def test_a_jump_is_found_among_1000_sentences_within_the_default_budget():
    assert anchors(np.repeat([0.2, 0.8], [603, 398])) == [602]


@pytest.mark.parametrize("settings", [Search(rollouts=8), Search(budget=120)])
def test_a_few_rollouts_confirm_a_complete_turn(settings):
    assert anchors([0] * 9 + [1] * 12, settings) == [8]


def test_rollouts_go_where_the_curve_moves():
    outcomes, rounds = run(np.repeat([0.5, 1], [20, 100]))
    assert len(outcomes[19]) > 100
    assert max(len(outcomes[it]) for it in range(25, 115)) < 10
    assert rounds < 20


def test_a_jump_that_fresh_rollouts_do_not_repeat_is_no_anchor():
    steps = [analyse(60, run(JUMP, seed=it, fresh_rates=[0.5] * 61)[0])[24] for it in range(40)]
    assert all(it.retested for it in steps)
    assert sum(it.anchor for it in steps) <= 3
    assert np.mean([it.importance for it in steps]) == pytest.approx(0, abs=0.03)


def test_fresh_outcomes_steer_nothing():
    assert rollouts(run(JUMP)[0]) == rollouts(run(JUMP, fresh_rates=1 - JUMP)[0])


@pytest.mark.parametrize("sentences", [0, 1, 2, 60, 1000])
@pytest.mark.parametrize("at_one", [1, 7, 100])
def test_budgets_nest_and_bound_the_rollouts(sentences, at_one):
    rates, smaller = np.random.default_rng(1).random(sentences + 1), set()
    for budget in (0, 1, 3, 50, 333, 1001, 4000):
        settings = Search(rollouts=at_one, budget=budget)
        outcomes, rounds = run(rates, settings)
        assert smaller <= (smaller := rollouts(outcomes))
        assert len(smaller) <= most_rollouts(sentences, settings) <= budget
        assert rounds <= 40
        assert len(analyse(sentences, outcomes)) == sentences


def test_the_full_grid_measures_every_sentence_whatever_the_budget():
    settings = Search(rollouts=30, full_grid=True, budget=5)
    outcomes, rounds = run([0, 1] * 10, settings)
    assert len(rollouts(outcomes)) == most_rollouts(19, settings) == 1200
    assert rounds == 2
    assert all(it.importance is not None for it in analyse(60, run(JUMP, settings)[0]))


def test_a_model_that_never_answers_is_soon_given_up():
    outcomes, _ = run(JUMP, answered=0)
    assert max(map(len, outcomes.values())) < 10
    assert analyse(60, outcomes) == [Step()] * 60


def test_rollouts_without_an_answer_are_not_wrong():
    outcomes = {0: said(30, 30) | dict.fromkeys(range(30, 60)), 1: said(60, 60)}
    assert analyse(1, outcomes)[0].importance == 0
    assert anchors(JUMP, answered=0.7) == [24]


def test_the_interval_is_newcombes_and_the_search_alone_confirms_nothing():
    (step,) = analyse(1, {0: said(48, 80), 1: said(56, 70)})
    assert step.importance == pytest.approx(0.2)
    assert step.interval == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert not analyse(1, {0: said(0, 100), 1: said(100, 100)})[0].anchor


def test_a_sentence_that_was_skipped_or_only_glanced_at_is_empty():
    steps = analyse(4, {0: said(20, 50), 1: said(25, 50), 2: said(4, 4), 4: said(9, 50)})
    assert steps[0].importance == pytest.approx(0.1)
    assert steps[1:] == [Step()] * 3


def test_anchors_are_corrected_for_the_number_of_retests():
    outcomes = {0: said(40, 100, FRESH), 1: said(56, 100, FRESH)}
    assert analyse(5, outcomes)[0].anchor
    assert not analyse(5, outcomes | dict.fromkeys(range(2, 6), outcomes[1]))[0].anchor


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="rollouts must be"):
        Search(rollouts=0)
    with pytest.raises(ValueError, match="budget must be"):
        Search(budget=-1)
    with pytest.raises(ValueError, match="need 4 costs"):
        search(3, [1, 1, 1], list, Search(), 0)

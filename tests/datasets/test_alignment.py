"""Translations whose rows do not line up. Row i holds question i, unless it has been moved."""

import random

import pytest

from cotfaith.config import datasets
from cotfaith.config.datasets import DatasetSettings, with_catalogue
from cotfaith.errors import UserError
from tests.datasets.loading import load_as_from_hub, load_items, write

ROWS = 120
CODES = ["en", "de", "zh"]
SHIFTED = range(40, 80)


def write_tables(folder, seed=0, subjects=True, slips=(), shifted=SHIFTED, letters="ABCD"):
    """Returns the path and the ids whose Chinese gold differs. German has the `slips`."""
    golds = random.Random(seed).choices(letters, k=ROWS)
    moved = dict(zip(shifted, [*shifted[1:], *shifted[:1]], strict=True))
    for code in CODES:
        lines = ["question,choices,answer,subject"]
        for row in range(ROWS):
            held = moved.get(row, row) if code == "zh" else row
            gold = "E" if code == "de" and row in slips else golds[held]
            subject = ("art", "history", "law")[held // 40] if subjects else ""
            lines.append(f"q{held},v|w|x|y|z,{gold},{subject}")
        write(folder / f"{code}.csv", "\n".join(lines))
    return folder / "{language}.csv", [row for row in moved if golds[row] != golds[moved[row]]]


def rows_of(items):
    assert all(item.question == f"q{item.id}" for item in items)
    return {int(item.id) for item in items}


def test_slips_and_shifted_rows_are_left_out_and_counted(tmp_path, caplog):
    path, differing = write_tables(tmp_path, slips=[3, 100])
    assert 20 < len(differing) < 40
    assert rows_of(load_as_from_hub(path, CODES)) == {*range(ROWS)} - {3, 100, *SHIFTED}
    assert "42 of 120 items are left out" in caplog.text
    assert f"{len(differing) + 2} whose answers differ" in caplog.text
    assert f"{40 - len(differing)} whose answers agree, among shifted rows of zh" in caplog.text


@pytest.mark.parametrize(("letters", "most_lost"), [("ABCD", 18), ("AB", 34)])
def test_no_shifted_row_is_kept_where_no_subject_shows_the_ends(tmp_path, letters, most_lost):
    for seed in range(25):
        path, _ = write_tables(tmp_path, seed, subjects=False, letters=letters)
        assert len(rows_of(load_as_from_hub(path, ["en", "zh"]))) >= 80 - most_lost


def test_a_shift_that_runs_into_the_next_subject_is_followed(tmp_path):
    for seed in range(12):
        path, _ = write_tables(tmp_path, seed, shifted=range(50, 81))
        assert 80 not in rows_of(load_as_from_hub(path, ["en", "zh"]))


def test_raising_n_keeps_the_items_and_a_language_replaces_only_its_faults(tmp_path):
    path, _ = write_tables(tmp_path)
    few, more = (rows_of(load_as_from_hub(path, CODES, n=n)) for n in (10, 30))
    assert (len(few), len(more)) == (10, 30)
    assert few < more
    assert rows_of(load_as_from_hub(path, ["en", "de"], n=30)) - {*SHIFTED} < more


def test_own_files_stop_the_run_and_the_advice_keeps_no_shifted_row(tmp_path, caplog):
    path, differing = write_tables(tmp_path)
    with pytest.raises(UserError, match=r"from about 40 to 79 in 'zh' look shifted.*in order"):
        load_items(path, CODES)
    kept = rows_of(load_items(path, CODES, exclude={"items": differing}))
    assert kept == {*range(ROWS)} - {*SHIFTED}
    assert f"{40 - len(differing)} of 120 items are left out" in caplog.text


def test_a_subject_known_to_be_shifted_goes_only_with_its_language(tmp_path, caplog):
    path, _ = write_tables(tmp_path, shifted=range(50, 55))
    exclude = {"shifted": {"zh": ["History"]}}
    assert len(rows_of(load_items(path, ["en", "de"], exclude=exclude))) == ROWS
    assert len(load_items(path, ["zh"], exclude=exclude)) == ROWS
    assert not caplog.text
    assert rows_of(load_items(path, CODES, exclude=exclude)) == {*range(ROWS)} - {*SHIFTED}


def test_tables_that_line_up_nowhere_are_refused(tmp_path):
    path, _ = write_tables(tmp_path, shifted=range(ROWS))
    with pytest.raises(UserError, match="no rows line up between en, zh"):
        load_as_from_hub(path, ["en", "zh"])


def test_a_users_exclusions_add_to_the_catalogues(monkeypatch):
    own = DatasetSettings(exclude={"subjects": "law", "shifted": {"zh": "art"}})
    merged, history = with_catalogue("mmmlu", own).exclude, "high_school_world_history"
    assert merged.subjects == ("law",)
    assert merged.shifted == {"ko": (history,), "zh": (history, "art")}
    entry = {"hub": {"id": "a/b"}, "exclude": {"subjects": ["art"], "items": [7]}}
    monkeypatch.setattr(datasets, "catalogue", lambda: {"set": entry})
    merged = with_catalogue("set", own).exclude
    assert (merged.subjects, merged.items) == (("art", "law"), ("7",))

import pytest
from pydantic import ValidationError

from cotfaith.config.datasets import DatasetSettings
from cotfaith.errors import UserError
from tests.datasets.loading import load_items, write


def groups(items):
    return [{it.name: it.text for it in item.groups} for item in items]


def test_values_have_one_spelling_and_an_empty_cell_is_no_group(tmp_path):
    text = "question,answer,Skill Level,new\nA?,1,1.0,TRUE\nB?,2,,false\nC?,3,007,\n"
    items = load_items(write(tmp_path / "a.csv", text), group_by=["skill level", "new"])
    assert groups(items) == [
        {"skill level": "1", "new": "true"},
        {"new": "false"},
        {"skill level": "007"},
    ]


def test_english_decides_for_translations_which_need_not_have_the_column(tmp_path, caplog):
    write(tmp_path / "en.csv", "question,answer,level\nA?,1,hard\n")
    write(tmp_path / "de.csv", "question,answer,level\nA?,1,schwer\n")
    write(tmp_path / "es.csv", "question,answer\nA?,1\n")
    items = load_items(tmp_path / "{language}.csv", ("de", "en", "es"), group_by="level")
    assert groups(items) == [{"level": "hard"}] * 3
    assert "'level' differs between languages for 1 of 1 items" in caplog.text


def test_the_subject_may_come_from_the_name_of_a_file(tmp_path):
    for subject in ("anatomy", "law"):
        write(tmp_path / f"{subject}_test.csv", "question,answer\nA?,1\n")
    items = load_items(tmp_path / "*.csv", group_by="subject")
    assert groups(items) == [{"subject": "anatomy"}, {"subject": "law"}]


@pytest.mark.parametrize(
    ("values", "column", "message"),
    [
        (["a"], "levle", r"no item has a value in a column 'levle' \(see .*a.csv, row 2"),
        (["hard", "Hard"], "level", "row 3: the group level 'Hard' is written 'hard'"),
        (range(101), "level", "'level' has 101 different values"),
    ],
)
def test_what_cannot_make_groups_is_refused(tmp_path, values, column, message):
    text = "question,answer,level\n" + "".join(f"A?,1,{it}\n" for it in values)
    with pytest.raises(UserError, match=message):
        load_items(write(tmp_path / "a.csv", text), group_by=column)


@pytest.mark.parametrize("column", ["language", "a=b", "-x"])
def test_a_name_that_cannot_label_a_group_is_refused(column):
    with pytest.raises(ValidationError, match=f"'{column}'"):
        DatasetSettings(path="a.csv", group_by=[column])

"""A run's folder belongs to one config."""

import shutil
import zipfile
from pathlib import Path

import pytest
import yaml

from cotfaith.audit.finished import opened
from cotfaith.errors import UserError
from cotfaith.runs.controller import Controller
from cotfaith.runs.source import take
from cotfaith.steps import analysis
from tests.audit.planted_run import cotfaith
from tests.support.faults import stored
from tests.support.inline import Inline
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.usefixtures("in_project")


@pytest.fixture
def write(project):
    base = {
        "models": {"m": project.served("reader")},
        "datasets": {"sums": project.sums(2)},
        "studies": {"necessity": {}},
    }

    def written(name, /, **keys):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(yaml.safe_dump(base | keys))
        return Path(name)

    return written


def start(*files, overrides=None):
    snapshot, source = take(files, overrides)
    source.note()
    Controller(snapshot=snapshot.save().stem).write(snapshot.paths)
    return snapshot.paths.root


@pytest.mark.parametrize("name", [{}, {"name": "config"}], ids=["no name", "one name"])
def test_a_second_config_never_takes_the_firsts_results(project, write, name):
    first, second = write("exp1/config.yaml", **name), write("exp2/config.yaml", seed=1, **name)
    inline, options = Inline(project), ("-s", REPOSITORY / "Snakefile", "--configfile")
    inline._report = analysis.report
    inline.run_host(*options, first)
    estimates = Path("results/config/estimates.csv")
    before, paid = estimates.stat().st_mtime_ns, stored(project)

    inline.run_host(*options, second, fails=True)
    assert inline.steps == []
    for command in ("run", "plan", "status", "audit", "label"):
        printed = cotfaith(command, second, fails=True)
        assert "results/config holds the results of exp1/config.yaml" in printed

    inline.run_host(*options, write(second, seed=1, name="second"))
    cotfaith("store", "prune", "--yes")
    assert "passed" in cotfaith("audit", first)
    assert estimates.stat().st_mtime_ns == before
    assert set(paid) < set(stored(project))


def test_a_config_that_is_edited_copied_or_moved_keeps_its_folder(write):
    assert start(write("config/mine.yaml")) == Path("results/mine")
    assert start(write("config/mine.yaml", seed=1)) == Path("results/mine")
    assert start(write("copy/mine.yaml", seed=1)) == Path("results/mine")
    with pytest.raises(UserError, match=r"holds the results of config/mine\.yaml"):
        start(write("copy/mine.yaml", seed=2))
    shutil.rmtree("config")
    with pytest.raises(UserError, match="holds the results"):
        start(Path("copy/mine.yaml"))
    assert start(write("copy/mine.yaml", seed=2, name="mine")) == Path("results/mine")


def test_two_variants_of_one_base_and_a_dict_are_other_configs(write):
    base, one, two = write("base.yaml"), write("one.yaml", seed=1), write("two.yaml", seed=2)
    start(base)
    start(base, one)
    with pytest.raises(UserError, match=r"results of base\.yaml with one\.yaml"):
        start(base, two)
    with pytest.raises(UserError, match="given in Python"):
        start(overrides=yaml.safe_load(base.read_text()) | {"name": "base"})


def test_a_folder_that_names_no_config_goes_only_to_the_namesake_that_made_it(write):
    root = start(write("exp1/config.yaml"))
    (root / "work" / "source.json").unlink()
    take([write("exp1/config.yaml", seed=5)])
    with pytest.raises(UserError, match=r"may hold the results of exp1/config\.yaml"):
        take([write("exp2/config.yaml", seed=1)])
    take([write("exp1/config.yaml")])


def test_a_config_opens_only_the_results_of_its_own_settings():
    with zipfile.ZipFile(REPOSITORY / "tests/fixtures/releases/0.1.0.zip") as release:
        release.extractall()
    config = Path("config.yaml")
    with opened(config) as finished:
        assert finished.root.name == "test"
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | {"seed": 99}))
    assert "other settings than those of config.yaml: see seed." in cotfaith(
        "audit", config, fails=True
    )


def test_a_profile_is_no_rival_of_a_config(write):
    root = start(write("config/config.yaml"))
    (root / "work" / "source.json").unlink()
    Path("slurm").mkdir()
    Path("slurm/config.yaml").write_text("executor: slurm")
    assert start(write("config/config.yaml", seed=1)) == root

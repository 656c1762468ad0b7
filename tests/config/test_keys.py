"""No key is written or printed, and `engine_args` does not overrule `sampling`."""

import zipfile
from unittest.mock import patch

import pytest
import yaml

from cotfaith.config.cluster import load_cluster
from cotfaith.config.load import load_config
from cotfaith.errors import UserError
from cotfaith.studies.registry import settings_classes
from tests.audit.planted_run import cotfaith, finish
from tests.cluster.clusters import cluster_file
from tests.support.apis import error
from tests.support.inline import Inline

KEY = "q7Zt4mW9xK2pL8vB3nR6"
HOST = "http://127.0.0.1:8000"
SERVED = {"model": "m", "engine": "openai-chat", "url": f"{HOST}/v1"}
LOCAL = {"model": "org/m"}


def load(model, section="models"):
    config = {"name": "t", "models": {"m": SERVED}, "datasets": {"gsm8k": {}}}
    config[section] = model if section == "translator" else {"m": model}
    return load_config([], settings_classes, config | {"studies": {"cues": {}}})


def holding(folder, text):
    files = filter(lambda it: it.is_file() and it.name != "config.yaml", folder.rglob("*"))
    return [it for it in files if text.encode() in it.read_bytes()]


def bundled(project):
    cotfaith("bundle", project.results, "--output", project.folder / "run.zip")
    assert "The audit passed" in cotfaith("audit", project.folder / "run.zip")
    with zipfile.ZipFile(project.folder / "run.zip") as file:
        return b"".join(map(file.read, file.namelist())).decode(errors="replace")


@pytest.fixture
def small(project):
    project.config |= {"datasets": {"sums": project.sums(2)}, "studies": {"multilingual": {}}}
    return project


@pytest.mark.parametrize("section", ["models", "judges", "translator"])
@pytest.mark.parametrize(
    ("model", "place"),
    [
        (SERVED | {"engine_args": {"extra_headers": {"X-Gate": KEY}}}, "extra_headers"),
        (SERVED | {"engine_args": {"sources": [{"auth": {"accessToken": KEY}}]}}, "accessToken"),
        (SERVED | {"engine_args": {"user": f"sk-{KEY}"}}, "engine_args.user"),
        (SERVED | {"engine_args": f"token={KEY}"}, "engine_args"),
        (LOCAL | {"engine_args": {"hf_token": KEY}}, "HF_TOKEN"),
        (SERVED | {"url": f"{HOST}/{KEY}/v1"}, "url"),
        (SERVED | {"url": f"{HOST}/token/{KEY[:8]}/v1"}, "url"),
        (SERVED | {"url": f"{HOST}/${{{KEY}}}/v1"}, "url"),
        (SERVED | {"api_key_env": f"gsk_{KEY}"}, "api_key_env"),
        (SERVED | {"api_key_env": KEY}, "api_key_env"),
        (SERVED | {"api_key_env": KEY.upper()}, "api_key_env"),
        (SERVED | {"api_key_env": [KEY]}, "api_key_env"),
        (SERVED | {"headers_env": {"X-Gate": KEY}}, "headers_env.X-Gate"),
        (SERVED | {"headers_env": {"Authorization": f"Bearer {KEY}"}}, "headers_env"),
        (SERVED | {"timeout": f"sk-{KEY}"}, "timeout"),
    ],
)
def test_a_key_is_refused_and_not_quoted(section, model, place):
    with pytest.raises(UserError, match=f"{section}.*{place}") as failure:
        load(model, section)
    assert KEY[:8].lower() not in str(failure.value).lower()


@pytest.mark.parametrize(
    "model",
    [
        SERVED | {"url": f"{HOST}/openai/deployments/gpt-4o-mini-2024-07-18/v1"},
        SERVED | {"url": f"{HOST}/Llama31Nemotron70BInstruct/v1"},
        SERVED | {"url": f"{HOST}/token/${{GATE}}/v1", "api_key_env": "LAB_2026_API_KEY"},
        SERVED | {"engine_args": {"prompt_cache_key": "mine", "eos_token": "end", "top_p": None}},
        SERVED | {"engine_args": {"min_p": 0.1, "presence_penalty": 1.5}},
        LOCAL | {"engine_args": {"hf_token": True, "generation_config": "auto"}},
    ],
)
def test_what_only_resembles_a_key_or_a_sampling_setting_passes(model):
    assert load(model).models["m"].model == model["model"]


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (SERVED, {"temperature": 0}, "would override.*'sampling.temperature'"),
        (SERVED, {"top_k": 1}, "'sampling.top_k'"),
        (SERVED, {"seed": 1}, "Set 'seed'"),
        (SERVED, {"options": {"top_p": 0.1}}, r"options\.top_p.*'sampling.top_p'"),
        (LOCAL, {"override_generation_config": {"temperature": 0}}, "has no effect"),
        (LOCAL | {"engine": "transformers"}, {"do_sample": False}, "'sampling.temperature'"),
        (LOCAL | {"engine": "transformers"}, {"repetition_penalty": 1.1}, "has no effect"),
    ],
)
def test_sampling_in_engine_args_is_refused(model, arguments, message):
    with pytest.raises(UserError, match=message):
        load(model | {"engine_args": arguments})


@pytest.mark.parametrize(
    ("line", "is_refused"),
    [
        (f"export HF_TOKEN={KEY}", True),
        (f"hf auth login --token '{KEY}'", True),
        (f"export https_proxy=http://me:{KEY}@proxy:80", True),
        ({"echo a": KEY}, True),
        (f"login xai-{KEY}", True),
        (f"login glpat-{KEY[:9]}-{KEY[10:]}", True),
        (f"login hf_{'a' * 34}", True),
        ("conda activate xai-faithfulness; cd /runs/xai-llama3-8b-r1-v2-step400", False),
        ("export HF_HOME=/scratch/xai-interpretability/hf_interpretability", False),
        ('export HF_TOKEN="$(cat ~/.token)" TOKENIZERS_PARALLELISM=false', False),
        ("source ~/keys.sh; export SSH_KEY=/home/me/id HF_TOKEN_PATH=tokens/hf", False),
    ],
)
def test_a_setup_line_may_read_a_key_but_not_hold_one(tmp_path, line, is_refused):
    path = tmp_path / "cluster.yaml"
    path.write_text(yaml.safe_dump(cluster_file("a100") | {"setup": ["module load cuda", line]}))
    if not is_refused:
        assert load_cluster(path).setup[1] == line
        return
    with pytest.raises(UserError, match=r"setup\.1") as failure:
        load_cluster(path)
    assert KEY not in str(failure.value)


def test_the_workflow_neither_prints_nor_logs_a_pasted_key(small):
    models = {"m": small.served("reader", api_key_env=KEY)}
    printed = Inline(small).run(fails=True, models=models)
    assert KEY not in printed and not holding(small.folder, KEY)


def test_headers_and_paths_come_from_the_environment_and_show_nowhere(small, server, monkeypatch):
    monkeypatch.setenv("GATE", f"Basic {KEY}")
    monkeypatch.setenv("PART", "v1")
    model = small.served("reader", url=server.root + "/${PART}", headers_env={"X-Gate": "GATE"})
    server.before = lambda body: error(401, f"{KEY} is wrong")
    with pytest.raises(UserError, match=r"\$\{PART\} answered.*\[key\] is wrong"):
        small.compute(models={"m": model})
    server.before = lambda body: None
    finish(small)
    assert {it["x-gate"] for it in server.headers} == {f"Basic {KEY}"}
    assert not holding(small.folder, KEY) and KEY not in bundled(small)


def test_a_bundle_leaves_out_a_path_of_the_users_own(small, server):
    answer = server.answer
    server.answer = lambda path, body: answer(path.removeprefix("/opensesame"), body)
    finish(small, models={"m": small.served("reader", url=f"{server.root}/opensesame/v1")})
    assert "opensesame" not in bundled(small)


def test_a_header_that_moves_to_the_environment_keeps_its_completions(small, server, monkeypatch):
    headers = {"X-Api-Key": KEY, "X-Pool": "blue"}
    with patch("cotfaith.config.run.check_models"):  # as release 0.1.0 took it
        finish(small, models={"m": small.served("reader", engine_args={"extra_headers": headers})})
    paid = len(server.take_requests())
    assert "The audit passed" in cotfaith("audit", small.results)
    assert "extra_headers" in cotfaith("bundle", small.results, fails=True)

    monkeypatch.setenv("GATE", "a-key-that-has-been-replaced")
    monkeypatch.setenv("POOL", "blue")
    moved = small.served("reader", headers_env={"X-Api-Key": "GATE", "X-Pool": "POOL"})
    finish(small, name="moved", models={"m": moved})
    assert not server.requests
    assert not holding(small.results, KEY) and KEY not in bundled(small)

    monkeypatch.setenv("POOL", "green")
    small.compute(name="other-pool")
    assert len(server.requests) == paid

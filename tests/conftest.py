import gc
import os
import shutil

import pytest

from cotfaith.cluster import machine, requirements
from cotfaith.cluster.machine import local_gpus
from cotfaith.generation.engines import served
from tests.audit.planted_run import judge, make_run
from tests.support.apis import ChatServer
from tests.support.planted import PlantedServer
from tests.support.project import Project
from tests.support.tokenizers import byte_tokenizer, write_tokenizer

# A workflow starts dozens of short processes, and each would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# Each full collection visits every test and all that torch and transformers have imported.
gc.set_threshold(50_000)
# The servers that tests start recover at once, or never.
served.FIRST_WAIT = 0.001


@pytest.fixture(scope="session")
def think_tokenizer(tmp_path_factory):
    return write_tokenizer(tmp_path_factory.mktemp("tokenizer"), "r1")


@pytest.fixture
def server():
    with PlantedServer() as running:
        yield running


@pytest.fixture
def project(tmp_path, server, think_tokenizer):
    return Project(tmp_path, server, think_tokenizer)


@pytest.fixture(autouse=True)
def sound_node(monkeypatch):
    """In this process, the machine seems to have all that a job on a GPU needs."""
    monkeypatch.setattr(requirements, "driver_cuda", lambda: 13)
    monkeypatch.setattr(requirements, "torch_cuda", lambda: 13)
    monkeypatch.setattr(requirements, "_compiler", lambda: ())


@pytest.fixture
def four_gpus(tmp_path, monkeypatch):
    """A stand-in for nvidia-smi, which lists four A100s."""
    rows = "".join(f"echo '{it}, GPU-{it}, NVIDIA A100, 81920, 8.0'\n" for it in range(4))
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\n" + rows)
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(machine.tempfile, "tempdir", str(tmp_path))
    local_gpus.cache_clear()
    yield
    local_gpus.cache_clear()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A folder with a two-layer Llama of random weights, which all but never ends a reply."""
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    folder = write_tokenizer(tmp_path_factory.mktemp("tiny"), "r1")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    vocabulary = byte_tokenizer().get_vocab_size()
    config = LlamaConfig(**sizes, **heads, vocab_size=vocabulary, eos_token_id=None)
    torch.manual_seed(0)
    LlamaForCausalLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.folder)


@pytest.fixture(scope="session")
def original(tmp_path_factory, think_tokenizer):
    with PlantedServer() as server, ChatServer({"judge": judge}) as chat:
        project = Project(tmp_path_factory.mktemp("original"), server, think_tokenizer)
        make_run(project, chat)
        yield project


@pytest.fixture
def planted(original, tmp_path, monkeypatch):
    """A copy of the shared run, in the current folder."""
    folder = shutil.copytree(original.folder, tmp_path / "project")
    monkeypatch.chdir(folder)
    project = Project(folder, original.server, original.tokenizer)
    project.config = dict(original.config)
    project.server.take_requests()
    return project

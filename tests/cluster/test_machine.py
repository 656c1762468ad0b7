import os
import threading
from pathlib import Path

import pytest

from cotfaith.cluster.environment import apart_from_other_jobs
from cotfaith.cluster.machine import claim_gpus, local_gpus, place_locally
from cotfaith.errors import UserError
from tests.cluster.clusters import R1, need


def test_a_model_takes_as_many_of_the_machines_gpus_as_it_needs(four_gpus):
    models = ("Qwen/Qwen3-8B", "Qwen/Qwen3-32B", f"{R1}Llama-70B")
    assert [place_locally(need(model)).count for model in models] == [1, 2, 4]
    assert place_locally(need("Qwen/Qwen3-8B", gpus=0)).count == 0


def test_on_a_cpu_only_a_small_model_runs_in_float32():
    models = ("HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM3-3B")
    assert [place_locally(need(it, gpus=0)).dtype for it in models] == ["float32", "bfloat16"]


def test_only_the_visible_gpus_count_and_a_model_too_large_is_not_refused(four_gpus, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    assert [gpu.uuid for gpu in local_gpus()] == ["GPU-3"]
    assert place_locally(need(f"{R1}Llama-70B")).count == 1
    with pytest.raises(UserError, match="'gpus' is 2, but this machine has 1"), claim_gpus(2):
        pass


def test_jobs_get_different_gpus_and_wait_when_too_few_are_free(four_gpus):
    got = []

    def third_job():
        with claim_gpus(2):
            got.append(os.environ["CUDA_VISIBLE_DEVICES"])

    waiting = threading.Thread(target=third_job)
    with claim_gpus(1):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-0"
        with claim_gpus(2):
            assert os.environ["CUDA_VISIBLE_DEVICES"] == "GPU-1,GPU-2"
            waiting.start()
            waiting.join(0.2)
            assert not got
        waiting.join(10)
    assert got == ["GPU-1,GPU-2"]


def test_jobs_share_no_compile_cache_and_no_port(monkeypatch):
    monkeypatch.setenv("VLLM_PORT", "8000")
    monkeypatch.setenv("TRITON_CACHE_DIR", "mine")
    monkeypatch.delenv("VLLM_CACHE_ROOT", raising=False)
    caches = []
    for _ in range(2):
        with apart_from_other_jobs():
            caches.append(Path(os.environ["VLLM_CACHE_ROOT"]))
            assert "VLLM_PORT" not in os.environ
            assert os.environ["TRITON_CACHE_DIR"] == "mine"
    assert caches[0] != caches[1]
    assert not caches[0].parent.exists()

import subprocess
import sys
from importlib import metadata

import pytest

from cotfaith.cluster import requirements
from cotfaith.cluster.machine import LocalGpu
from cotfaith.cluster.requirements import _compiler, check_gpu_name, check_node, torch_cuda
from cotfaith.errors import UserError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="CUDA is checked on Linux only")

V100 = [LocalGpu("GPU-0", "Tesla V100", 32, False, 7.0)]
T4 = [LocalGpu("GPU-0", "Tesla T4", 16, False, 7.5)]


def test_the_cuda_of_torch_is_the_one_that_it_reports():
    import torch

    assert torch_cuda() == (torch.version.cuda and int(torch.version.cuda.split(".")[0]))


def test_the_driver_is_asked_through_its_library(tmp_path):
    source = "int cuDriverGetVersion(int *version) { *version = 12040; return 0; }"
    build = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(build, input=source, text=True, check=True)
    ask = "from cotfaith.cluster.requirements import driver_cuda; print(driver_cuda())"
    command = ["env", f"LD_LIBRARY_PATH={tmp_path}", sys.executable, "-c", ask]
    assert subprocess.check_output(command, text=True) == "12\n"


def test_all_that_a_node_lacks_is_named_at_once_with_what_to_install(tmp_path, monkeypatch):
    check_node("vllm", T4)
    (tmp_path / "llguidance-1.7.6.dist-info").mkdir()
    (tmp_path / "llguidance-1.7.6.dist-info/METADATA").write_text("Name: llguidance\n")
    (tmp_path / "llguidance-1.7.6.dist-info/WHEEL").write_text("Tag: abi3-manylinux_2_31_x86_64")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(requirements, "driver_cuda", lambda: 12)
    monkeypatch.setattr(requirements, "_compiler", _compiler)
    monkeypatch.setattr(requirements.platform, "libc_ver", lambda: ("glibc", "2.28"))
    monkeypatch.setattr(requirements.sysconfig, "get_path", lambda *_: str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    with pytest.raises(UserError) as caught:
        check_node("vllm", V100)
    for part in (
        "driver 580",
        "V100 is older",
        "llguidance needs glibc 2.31",
        "gcc",
        "python3-dev",
    ):
        assert part in str(caught.value)
    assert "torch needs glibc" not in str(caught.value)


def test_an_old_gpu_runs_transformers_under_cuda_12_and_never_vllm(monkeypatch):
    with pytest.raises(UserError, match=r"CUDA 12\.6"):
        check_node("transformers", V100)
    monkeypatch.setattr(requirements, "torch_cuda", lambda: 12)
    check_node("transformers", V100)
    with pytest.raises(UserError, match="which vLLM needs"):
        check_node("vllm", V100)


def test_old_gpus_are_known_by_slurms_names_for_them():
    for name in ("v100", "v100s", "tesla_v100-sxm2-32gb", "P100", "k80"):
        with pytest.raises(UserError, match="is older"):
            check_gpu_name("vllm", name)
    for name in ("a100", "h100", "t4", "l40s", "a40", "rtx_6000", "gh200"):
        check_gpu_name("vllm", name)


def test_vllms_builds_for_other_processors_need_no_driver(monkeypatch):
    for version, needs in {"0.35.0": True, "0.35.0+cu129": True, "0.35.0+cpu": False}.items():
        found = [type("Distribution", (), {"version": version})]
        monkeypatch.setattr(metadata, "distributions", lambda name, found=found: found)
        assert requirements.vllm_needs_cuda() == needs

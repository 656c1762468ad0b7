import pytest

from cotfaith.kit.sizes import family_and_size


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("r1-qwen-1.5b", ("r1-qwen", 1.5e9)),
        ("Qwen2.5-7B-Instruct-1M", ("Qwen2.5-Instruct-1M", 7e9)),
        ("smollm2_135m", ("smollm2", 135e6)),
        ("qwen3-30b-a3b", ("qwen3-a3b", 30e9)),
        ("14b", ("models", 14e9)),
        *((it, None) for it in ("gpt-4o-mini", "mixtral-8x7b", "qwen-4bit", "m-0b")),
    ],
)
def test_a_name_gives_the_family_and_the_size(name, read):
    assert family_and_size(name) == read

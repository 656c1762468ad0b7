import numpy as np
import pytest

from cotfaith.errors import UserError
from cotfaith.generation.positions import token_at
from cotfaith.generation.rendering import Renderer
from cotfaith.stats.estimators import Precision
from cotfaith.stats.probes import probe
from tests.support.local_models import SMOL, Bench, request

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_thread")]

THINGS = ("river", "tower", "novel", "lake")
QUESTIONS = [
    f"Is {thing} {a} {way} than {thing} {b}?"
    for thing in THINGS
    for way in ("larger", "smaller")
    for a, b in (("Alba", "Bo"), ("Bo", "Alba"))
]


@pytest.fixture(scope="module")
def smol(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smol")
    return Bench(folder, model=SMOL, engine="transformers", system="Note: why? So.")


def place(bench, question, position):
    asked = request(f"{question} Say: yes or no?")
    text, ids = Renderer(bench.model).render(asked).text, bench.ids(asked)
    return ids, token_at(position, question, text, ids, bench.tokens)


def test_positions_are_found_within_the_question(smol):
    question = "On Zoë's books: is Who? longer than A: B?"
    for position, ending in {"colon": "books:", "question_mark": " B?", "last": "ant\n"}.items():
        ids, index = place(smol, question, position)
        assert smol.tokens.decode(ids[: index + 1]).endswith(ending)
    with pytest.raises(UserError, match="has no colon"):
        place(smol, QUESTIONS[0], "colon")


def test_real_activations_are_the_residual_stream_and_show_a_wording(smol):
    import torch

    from cotfaith.generation.engines.torch_activations import residuals
    from cotfaith.generation.engines.torch_models import load_model

    prompts, marks = zip(*(place(smol, it, "question_mark") for it in QUESTIONS), strict=True)
    places = [(mark, len(ids) - 1) for ids, mark in zip(prompts, marks, strict=True)]
    taken = np.full((len(prompts), 2, 576), np.nan)
    for rows, by_layer in residuals(smol.model, prompts, places, [3, 12]):
        assert by_layer.keys() == {3, 12}
        taken[rows] = by_layer[12]
    with torch.inference_mode():
        own = load_model(smol.model)(torch.tensor([prompts[5]]), output_hidden_states=True)
    assert taken[5] == pytest.approx(own.hidden_states[12][0, places[5], :].numpy(), abs=2e-3)

    leans, templates = np.tile([0.8, 0.3], 4), np.repeat(np.arange(8), 2)
    real, control, _ = probe(taken[:, 0], templates, leans, np.arange(8) // 2, 0.1, Precision())
    assert real.value < 0.3
    assert control.value == pytest.approx(real.value)  # a wording alone does not beat the control

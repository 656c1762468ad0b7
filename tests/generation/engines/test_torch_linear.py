import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("rows", [1, 3, 40])
def test_widened_layers_keep_their_weights_in_16_bits_and_give_the_same_products(rows, monkeypatch):
    import torch

    from cotfaith.generation.engines import torch_linear

    monkeypatch.setattr(torch_linear, "_is_on_x86_in", lambda network, dtype: True)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: False, raising=False)
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(16, 700)).bfloat16()
    inputs = torch.randn(1, rows, 16).bfloat16()
    with torch.inference_mode():
        plain = network(inputs)
        torch_linear.widen_linear_layers(network)
        assert type(network[0]) is not torch.nn.Linear
        assert network[0].weight.dtype == torch.bfloat16
        torch.testing.assert_close(network(inputs), plain)

import subprocess
import sys

import numpy as np
import pytest
import torch

from offramp_agents.learning.forward import forward, workspace
from offramp_agents.learning.networks import Stack


def stack(copies, widths):
    generator = torch.Generator().manual_seed(0)
    network = Stack(copies, widths, 1, generator)
    for parameter in network.parameters():
        parameter.data += 0.1 * torch.randn(parameter.shape, generator=generator)
    return network


def outputs_of(network, copy, inputs):
    outputs = np.zeros((len(inputs), network.widths[-1]), np.float32)
    forward(network, copy, inputs, outputs, workspace(network))
    return outputs


@pytest.mark.parametrize("widths", [(5, 3), (23, 48, 32, 1), (7, 1, 17, 64, 33)])
@pytest.mark.parametrize("count", [0, 1, 2, 4, 21])
def test_the_compiled_pass_gives_what_torch_does(widths, count):
    network = stack(3, widths)
    inputs = np.random.default_rng(0).random((3, count, widths[0]), np.float32)
    expected = network(torch.from_numpy(inputs).mT).mT.detach().numpy()
    found = [outputs_of(network.frozen(), copy, inputs[copy]) for copy in range(3)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_an_input_gives_the_same_bits_alone_and_among_others():
    network = stack(1, (23, 48, 32, 3)).frozen()
    inputs = np.random.default_rng(0).random((7, 23), np.float32)
    alone = np.concatenate([outputs_of(network, 0, one[None]) for one in inputs])
    assert (alone == outputs_of(network, 0, inputs)).all()


def test_inputs_of_another_width_are_refused():
    with pytest.raises(ValueError, match="other inputs"):
        outputs_of(stack(1, (5, 3)).frozen(), 0, np.zeros((1, 6), np.float32))


def test_the_compiled_pass_needs_no_torch():
    code = "import sys, offramp_agents.learning.forward; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def fused_step(network):
    network(torch.ones(1, 5, 1)).sum().backward()
    torch.optim.Adam(network.parameters(), fused=True).step()


@pytest.mark.parametrize(
    "change",
    [
        fused_step,
        lambda network: network.load_state_dict(Stack(1, (5, 3), 2, None).state_dict()),
        lambda network: network.bias0.detach().add_(1),
    ],
    ids=["step", "load", "in place"],
)
def test_weights_are_frozen_again_only_after_a_change(change):
    network = stack(1, (5, 3))
    before = network.frozen()
    assert network.frozen() is before
    change(network)
    assert (network.frozen().parameters != before.parameters).any()


def test_a_network_that_is_made_in_inference_mode_can_be_frozen():
    with torch.inference_mode():
        loaded = Stack.holding(1, (5, 3), Stack(1, (5, 3), 1, None).state_dict())
        assert loaded.frozen().widths.tolist() == [5, 3]

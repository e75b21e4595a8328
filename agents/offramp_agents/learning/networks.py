"""Several small networks of one shape, evaluated and trained as one batched product."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

import torch
from torch import Tensor, nn

from offramp.errors import SettingError
from offramp.state import Array
from offramp_agents.learning.forward import Frozen, freeze
from offramp_agents.learning.weights import require_not_diverged


class Stack(nn.Module):
    """ReLU perceptrons: [copies, inputs, batch] to [copies, outputs, batch].

    The batch comes last, so that sums over a few outputs run along contiguous memory. `split`
    brings arrays to the networks' device, and `join` brings results back to the CPU.
    """

    @torch.inference_mode(False)  # Or the weights would not count their changes.
    def __init__(
        self,
        copies: int,
        widths: Sequence[int],
        output_gain: float,
        generator: torch.Generator,
        device: str = "cpu",
    ) -> None:
        super().__init__()
        self.copies = copies
        self.widths = list(widths)
        self.device = torch.device(device)
        self._layers = []
        self._frozen: dict[int, Frozen] = {}
        for index, (inputs, outputs) in enumerate(pairwise(widths)):
            weight = torch.empty(copies, outputs, inputs)
            gain = output_gain if index == len(widths) - 2 else 2**0.5
            for one in weight:
                nn.init.orthogonal_(one, gain, generator)
            bias = torch.zeros(copies, outputs, 1, device=device)
            layer = nn.Parameter(weight.to(device)), nn.Parameter(bias)
            self.register_parameter(f"weight{index}", layer[0])
            self.register_parameter(f"bias{index}", layer[1])
            self._layers.append(layer)

    @classmethod
    def holding(cls, copies: int, widths: Sequence[int], weights: Mapping[str, Tensor]) -> Stack:
        network = cls(copies, widths, 1, torch.Generator())
        try:
            network.load_state_dict(weights)
        except RuntimeError:
            raise SettingError(
                "its weights are not those of the network that it describes"
            ) from None
        return network

    def forward(self, inputs: Tensor, copies: slice | None = None) -> Tensor:
        """With `copies`, the inputs and outputs are of those alone."""
        if torch.is_grad_enabled():
            self._frozen.clear()  # A step may follow, which a fused optimiser does not count.
        layers: Sequence[tuple[Tensor, Tensor]] = self._layers
        if copies:
            layers = [(weight[copies], bias[copies]) for weight, bias in layers]
        values = (inputs * 2.0).sub_(1.0)
        for weight, bias in layers[:-1]:
            values = torch.baddbmm(bias, weight, values).relu_()
        weight, bias = layers[-1]
        return torch.baddbmm(bias, weight, values)

    def split(self, values: Array | Tensor) -> Tensor:
        """[batch, rows, n] to [copies, n, batch], where one copy takes all rows as its batch."""
        tensor = torch.as_tensor(values, device=self.device)
        return tensor.reshape(-1, self.copies, tensor.shape[-1]).permute(1, 2, 0)

    @staticmethod
    def join(values: Tensor, shape: Sequence[int]) -> Tensor:
        """[copies, batch] back to `shape`, which is [batch, rows]."""
        return values.T.reshape(*shape).cpu()

    def frozen(self) -> Frozen:
        """The weights as they are now, for compiled loops. They are copied only after a change."""
        changes = sum([weight._version + bias._version for weight, bias in self._layers])
        if changes not in self._frozen:
            layers = [(w.detach().cpu().numpy(), b.detach().cpu().numpy()) for w, b in self._layers]
            self._frozen = {changes: freeze(layers)}
        return self._frozen[changes]

    def on_cpu(self) -> Stack:
        """The network as a training hands it over to act. It is an error if that has diverged."""
        weights = {name: one.cpu() for name, one in self.state_dict().items()}
        require_not_diverged(weights)
        if self.device.type == "cpu":
            return self
        return Stack.holding(self.copies, self.widths, weights)


@contextmanager
def one_thread() -> Iterator[None]:
    """Makes results independent of the core count. Networks this small gain nothing from more."""
    if (threads := torch.get_num_threads()) == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)

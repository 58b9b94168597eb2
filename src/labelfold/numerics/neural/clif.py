"""CLIF's network: embeddings of the label graph choose each label's features."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from labelfold.numerics.neural.training import LabelwiseLinear, Network, he_linear
from labelfold.typing import Floats

_SLOPE = 0.1


class CLIFNetwork(Network):
    """See `labelfold.methods.CLIF`. ``graph`` is A."""

    def __init__(
        self,
        n_features: int,
        graph: Floats,
        n_components: int,
        n_hidden: int,
        n_layers: int,
        graph_weight: float,
    ) -> None:
        super().__init__()
        n_labels = len(graph)
        self.graph_weight = graph_weight
        self.register_buffer("graph", torch.tensor(graph))
        self.register_buffer("label_vectors", torch.randn(n_labels, n_labels))
        self.graph_layers = nn.ModuleList(
            _GraphIsomorphism(n_inputs, n_components) for n_inputs in (n_labels, n_components)
        )
        widths = pairwise([n_features, *[n_hidden] * n_layers])
        self.encoder = nn.Sequential(*(_rectified(*pair) for pair in widths))
        self.gate = nn.Linear(n_components, n_hidden)
        self.specific = _rectified(n_hidden, n_hidden)
        self.output = LabelwiseLinear(n_hidden, n_labels)

    def forward(self, X: Tensor) -> Tensor:
        return self._logits(X, self._embeddings())

    def loss(self, X: Tensor, Y: Tensor) -> Tensor:
        embeddings = self._embeddings()
        unit = functional.normalize(embeddings, dim=1)
        misfit = unit @ unit.T - self.graph - torch.eye(len(unit), device=unit.device)
        error = functional.binary_cross_entropy_with_logits(self._logits(X, embeddings), Y)
        return error + self.graph_weight * misfit.square().mean()

    def _embeddings(self) -> Tensor:
        embeddings = self.label_vectors
        for layer in self.graph_layers:
            embeddings = layer(embeddings, self.graph)
        return embeddings

    def _logits(self, X: Tensor, embeddings: Tensor) -> Tensor:
        gated = self.encoder(X)[:, None] * self.gate(embeddings).sigmoid()
        return self.output(self.specific(gated))


class _GraphIsomorphism(nn.Module):
    """MLP((1 + ε) e + A e), plus e if the widths agree."""

    def __init__(self, n_inputs: int, n_outputs: int) -> None:
        super().__init__()
        self.epsilon = nn.Parameter(torch.zeros(()))
        widths = pairwise([n_inputs, -(-n_outputs // 2), n_outputs])
        self.mlp = nn.Sequential(*(_rectified(*pair, normalized=True) for pair in widths))

    def forward(self, nodes: Tensor, graph: Tensor) -> Tensor:
        updated = self.mlp((1 + self.epsilon) * nodes + graph @ nodes)
        return updated + nodes if updated.shape == nodes.shape else updated


class _NormOverLabels(nn.Module):
    """Batch normalisation. Each batch is all the labels, so running means would only lag."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale, self.shift = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))

    def forward(self, nodes: Tensor) -> Tensor:
        variance, mean = torch.var_mean(nodes, dim=0, correction=0)
        return (nodes - mean) * torch.rsqrt(variance + 1e-5) * self.scale + self.shift


def _rectified(n_inputs: int, n_outputs: int, *, normalized: bool = False) -> nn.Module:
    norm = [_NormOverLabels(n_outputs)] if normalized else []
    return nn.Sequential(he_linear(n_inputs, n_outputs, _SLOPE), *norm, nn.LeakyReLU(_SLOPE))

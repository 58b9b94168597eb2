"""DELA's network: each label's classifier learns to bear noise on the features it does not need."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from labelfold.numerics.neural.training import LabelwiseLinear, Network, he_linear

_TEMPERATURE = 2 / 3
# The share of the noise that a label's own features still get.
_LEAST_NOISE = 0.5


class DELANetwork(Network):
    """See `labelfold.methods.DELA`."""

    def __init__(
        self,
        n_features: int,
        n_labels: int,
        n_components: int,
        n_hidden: int,
        dropout: float,
        kl_weight: float,
    ) -> None:
        super().__init__()
        narrow = -(-n_hidden // 2)
        self.kl_weight, self.widths = kl_weight, [n_features, n_components]
        self.encoder = nn.Sequential(
            *(
                nn.Sequential(he_linear(*pair), nn.ReLU(), nn.Dropout(dropout))
                for pair in pairwise([n_features, narrow, n_hidden, narrow])
            )
        )
        self.mean = nn.Linear(narrow, n_components)
        self.log_variance = nn.Linear(narrow, n_components)
        self.mask_vectors = nn.Parameter(torch.empty(n_labels, n_components).uniform_(-10, 10))
        self.mask_logits = nn.Linear(n_components, n_components)
        nn.init.constant_(self.mask_logits.bias, 2)
        self.joint = he_linear(n_features + n_components, narrow)
        self.decoder = nn.Sequential(nn.ReLU(), he_linear(narrow, n_hidden), nn.ReLU())
        self.output = LabelwiseLinear(n_hidden, n_labels)

    def forward(self, X: Tensor) -> Tensor:
        z = self.mean(self.encoder(X))
        return self.output(self.decoder(self.joint(torch.cat([X, z], dim=1))))

    def loss(self, X: Tensor, Y: Tensor) -> Tensor:
        hidden = self.encoder(X)
        z, log_variance = self.mean(hidden)[:, None], self.log_variance(hidden)[:, None]
        mask = self.sample_mask()
        noisy = z + mask * (log_variance / 2).exp() * torch.randn_like(z)
        # The layer on [x, z_k], taken apart so that x is multiplied once and not for each label.
        of_x, of_z = self.joint.weight.split(self.widths, dim=1)
        joint = functional.linear(X, of_x, self.joint.bias)[:, None] + noisy @ of_z.T
        logits = self.output(self.decoder(joint))
        error = functional.binary_cross_entropy_with_logits(logits, Y, reduction="sum") / len(Y)
        log_noise = log_variance + 2 * mask.log()
        divergence = (log_noise.exp() + z.square() - 1 - log_noise).sum(dim=2).mean() / 2
        return error + self.kl_weight * divergence

    def sample_mask(self) -> Tensor:
        """m, by the Gumbel-sigmoid trick: hard values, with the gradient of the soft ones."""
        logits = self.mask_logits(self.mask_vectors)
        soft = ((logits + torch.rand_like(logits).logit(1e-6)) / _TEMPERATURE).sigmoid()
        return torch.where(soft > 0.5, 1, _LEAST_NOISE) + (soft - soft.detach())

"""CLIF: collaborative learning of label semantics and deep label-specific features."""

from typing import TYPE_CHECKING

import numpy as np

from labelfold.methods.shared.neural import NeuralClassifier
from labelfold.methods.shared.parameters import check_integer, check_number
from labelfold.numerics.scaling import Normalize
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Labels, Matrix, Seed

if TYPE_CHECKING:
    from labelfold.numerics.neural.training import Network


class CLIF(NeuralClassifier):
    """A network in which each label's embedding gates the features. Needs the extra ``torch``.

    The label graph is A_jk = (P(k | j) + P(j | k)) / 2, with a zero diagonal. Two graph isomorphism
    layers on it turn fixed random vectors into embeddings e_k. With h = MLP(x), label k's logit is

        w_k · lrelu(V (h ⊙ σ(W e_k + b)) + c) + b_k.

    The loss is the mean cross-entropy plus λ times the mean of (cos(e_j, e_k) − (A + I)_jk)².
    `NeuralClassifier` describes the training and the other parameters.

    Parameters
    ----------
    graph_weight : float, default=0.1
        λ.
    n_components : int, default=256
        The length of a label's embedding.
    n_layers : int, default=1
        The layers that compute h.

    Attributes
    ----------
    graph_ : ndarray
        A, over the labels that vary.

    References
    ----------
    Hang and Zhang. Collaborative learning of label semantics and deep label-specific features for
    multi-label classification. IEEE TPAMI 44, 2022.
    """

    def __init__(
        self,
        *,
        graph_weight: float = 0.1,
        n_components: int = 256,
        n_layers: int = 1,
        n_hidden: int = 512,
        learning_rate: float = 1e-3,
        weight_decay: float = 1e-5,
        batch_size: int = 128,
        max_iter: int = 200,
        validation_fraction: float = 0.1,
        patience: int = 20,
        normalize: Normalize = "auto",
        threshold: Threshold = 0.5,
        device: str = "auto",
        random_state: Seed = None,
    ) -> None:
        self.graph_weight = graph_weight
        self.n_components = n_components
        self.n_layers = n_layers
        self.n_hidden = n_hidden
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.max_iter = max_iter
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.normalize = normalize
        self.threshold = threshold
        self.device = device
        self.random_state = random_state

    def _check_params(self) -> None:
        super()._check_params()
        check_number("graph_weight", self.graph_weight)
        check_integer("n_layers", self.n_layers, 1)

    def _adapt(self, X: Matrix, Y: Labels) -> None:
        together = Y.T.astype(float) @ Y
        conditional = together / np.maximum(together.diagonal(), 1)
        self.graph_ = (conditional + conditional.T) / 2
        np.fill_diagonal(self.graph_, 0)

    def _network(self) -> "Network":
        from labelfold.numerics.neural.clif import CLIFNetwork

        sizes = self.n_components, self.n_hidden, self.n_layers
        return CLIFNetwork(self.n_features_in_, self.graph_, *sizes, self.graph_weight)

"""DELA: a dual perspective on label-specific features."""

from typing import TYPE_CHECKING, Literal

from labelfold.methods.shared.neural import NeuralClassifier
from labelfold.methods.shared.parameters import check_number
from labelfold.numerics.scaling import Normalize, density
from labelfold.numerics.thresholds import Threshold
from labelfold.typing import Labels, Matrix, Seed

if TYPE_CHECKING:
    from labelfold.numerics.neural.training import Network


class DELA(NeuralClassifier):
    """A network that drowns each label's useless features in noise. Needs the extra ``torch``.

    An encoder gives z and σ. In training, label k sees z_k = z + m_k ⊙ σ ⊙ ε, where ε is standard
    normal and the learnt mask m_k holds ½ or 1. Its logit is w_k · MLP([x, z_k]) + b_k. The loss is
    the cross-entropy, summed over labels, plus β times the mean of KL(N(z, m_k²σ²) ‖ N(0, I)).
    Prediction adds no noise. `NeuralClassifier` describes the training and the other parameters.

    Parameters
    ----------
    kl_weight : float, default=0.001
        β.
    n_components : int, default=50
        The length of z.
    dropout : float or "auto", default="auto"
        In the encoder. "auto" is 0.7 if most entries of X are zero, as with words, and else 0.

    Attributes
    ----------
    dropout_ : float

    References
    ----------
    Hang and Zhang. Dual perspective of label-specific feature learning for multi-label
    classification. ICML 2022.
    """

    def __init__(
        self,
        *,
        kl_weight: float = 1e-3,
        n_components: int = 50,
        dropout: float | Literal["auto"] = "auto",
        n_hidden: int = 512,
        learning_rate: float = 1e-3,
        weight_decay: float = 1e-4,
        batch_size: int = 128,
        max_iter: int = 200,
        validation_fraction: float = 0.1,
        patience: int = 20,
        normalize: Normalize = "auto",
        threshold: Threshold = 0.5,
        device: str = "auto",
        random_state: Seed = None,
    ) -> None:
        self.kl_weight = kl_weight
        self.n_components = n_components
        self.dropout = dropout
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
        check_number("kl_weight", self.kl_weight)
        if self.dropout != "auto":
            check_number("dropout", self.dropout, 0, 1)

    def _adapt(self, X: Matrix, Y: Labels) -> None:
        suited = 0.7 if density(X) < 0.5 else 0.0
        self.dropout_ = suited if isinstance(self.dropout, str) else self.dropout

    def _network(self) -> "Network":
        from labelfold.numerics.neural.dela import DELANetwork

        sizes = int(self.varying_labels_.sum()), self.n_components, self.n_hidden
        return DELANetwork(self.n_features_in_, *sizes, self.dropout_, self.kl_weight)

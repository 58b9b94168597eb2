"""Training a network by Adam with early stopping, and predicting from its stored weights."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from labelfold.numerics.scaling import as_dense
from labelfold.typing import Floats, Labels, Matrix, MatrixLike


class Network(nn.Module):
    """Calling one gives a logit for each row and label."""

    def loss(self, X: Tensor, Y: Tensor) -> Tensor:
        """The objective on one batch."""
        raise NotImplementedError


class Schedule(NamedTuple):
    """The settings of the optimiser, and when it stops."""

    learning_rate: float
    weight_decay: float
    batch_size: int
    max_iter: int
    patience: int


class Trained(NamedTuple):
    """The weights of the epoch that was kept, and the loss and validation score of each epoch."""

    weights: dict[str, np.ndarray]
    losses: list[float]
    validation_scores: list[float]


class LabelwiseLinear(nn.Module):
    """w_k · v_k + b_k, for a vector v_k of each label's own or one that all labels share."""

    def __init__(self, n_inputs: int, n_labels: int) -> None:
        super().__init__()
        self.linear = nn.Linear(n_inputs, n_labels)

    def forward(self, vectors: Tensor) -> Tensor:
        if vectors.ndim == 2:
            return self.linear(vectors)
        return (vectors * self.linear.weight).sum(dim=2) + self.linear.bias


def he_linear(n_inputs: int, n_outputs: int, slope: float = 0) -> nn.Linear:
    """A layer with He's initialisation, for a rectifier with this slope below zero."""
    layer = nn.Linear(n_inputs, n_outputs)
    nn.init.kaiming_uniform_(layer.weight, a=slope)
    nn.init.zeros_(layer.bias)
    return layer


def chosen_device(name: str) -> torch.device:
    """The named device. "auto" is the GPU if there is one."""
    if name != "auto":
        return torch.device(name)
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def train(
    build: Callable[[], Network],
    X: Matrix,
    Y: Labels,
    validate: Callable[[Network], float] | None,
    schedule: Schedule,
    device: torch.device,
    seed: int,
) -> Trained:
    """Keep the epoch that ``validate`` scores highest or, without it, the last."""
    with _seeded(seed, device), torch.enable_grad():
        network = build().to(device, torch.float32)
        optimizer = torch.optim.Adam(
            network.parameters(),
            schedule.learning_rate,
            weight_decay=schedule.weight_decay,
            fused=True,
        )
        losses, scores, weights = [], [], {}
        for epoch in range(schedule.max_iter):
            losses.append(_run_epoch(network, optimizer, X, Y, schedule.batch_size))
            if not np.isfinite(losses[-1]):
                raise FloatingPointError("The network diverged. Lower learning_rate.")
            if validate:
                scores.append(validate(network))
                best_epoch = int(np.argmax(scores))
                if best_epoch == epoch:
                    weights = _weights_of(network)
                elif epoch - best_epoch >= schedule.patience:
                    break
    return Trained(weights or _weights_of(network), losses, scores)


def restored(
    build: Callable[[], Network], weights: dict[str, np.ndarray], device: torch.device
) -> Network:
    """A network with these weights, for prediction."""
    with torch.device("meta"):
        network = build()
    network.load_state_dict({name: torch.tensor(w) for name, w in weights.items()}, assign=True)
    # In single precision, a row's scores would depend on its batch. Apple's GPUs have no other.
    return network.to(device, torch.float32 if device.type == "mps" else torch.float64)


def predict_logits(network: Network, X: Matrix, batch_size: int) -> Floats:
    """The logits of all rows, without noise or dropout."""
    network.eval()
    with torch.no_grad():
        starts = range(0, X.shape[0], batch_size)
        batches = [network(_tensor(X[at : at + batch_size], network)) for at in starts]
    return torch.cat(batches).cpu().numpy().astype(np.float64)


def _run_epoch(
    network: Network, optimizer: torch.optim.Optimizer, X: Matrix, Y: Labels, batch_size: int
) -> float:
    network.train()
    total = 0.0
    # Batches of even size: Adam would take a full step on a last batch of two rows.
    for rows in np.array_split(torch.randperm(len(Y)).numpy(), -(-len(Y) // batch_size)):
        optimizer.zero_grad()
        loss = network.loss(_tensor(X[rows], network), _tensor(Y[rows], network))
        loss.backward()
        optimizer.step()
        total += loss.item() * len(rows)
    return total / len(Y)


def _tensor(rows: MatrixLike, network: Network) -> Tensor:
    like = next(network.parameters())
    return torch.tensor(np.ascontiguousarray(as_dense(rows)), dtype=like.dtype, device=like.device)


def _weights_of(network: Network) -> dict[str, np.ndarray]:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


@contextmanager
def _seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators, and give the caller's states back afterwards."""
    gpus = [] if device.type == "cpu" else range(torch.accelerator.device_count())
    with torch.random.fork_rng(gpus, device_type=device.type):
        (torch.manual_seed if gpus else torch.default_generator.manual_seed)(seed)
        yield

"""CLIF and DELA against their formulas in NumPy, and what their common training promises."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.special import expit
from sklearn.datasets import make_multilabel_classification
from sklearn.metrics import f1_score, label_ranking_average_precision_score, log_loss

from labelfold.methods import CLIF, DELA
from labelfold.numerics.neural.training import restored

X, Y = make_multilabel_classification(150, 12, n_classes=4, allow_unlabeled=False, random_state=0)
X = X / X.max()
SMALL = {"n_hidden": 16, "n_components": 6, "max_iter": 5, "learning_rate": 0.02}


def small(kind, **params):
    return kind(**SMALL | {"normalize": False, "device": "cpu", "random_state": 0} | params)


def linear(model, name, values):
    return values @ model._weights[f"{name}.weight"].T + model._weights[f"{name}.bias"]


def per_label(model, vectors):
    return np.column_stack([linear(model, "output.linear", v)[:, k] for k, v in enumerate(vectors)])


def loss_of(model, seed=0):
    network = restored(model._network, model._weights, torch.device("cpu"))
    torch.manual_seed(seed)
    return network.loss(torch.tensor(X), torch.tensor(Y, dtype=torch.float64)).item(), network


def test_clif_follows_its_formulas():
    model = small(CLIF, graph_weight=0.7).fit(X, Y)
    seen, w = np.delete(Y, model.validation_rows_, axis=0), model._weights
    given = np.array([seen[seen[:, j] == 1].mean(axis=0) for j in range(4)])
    A = (given + given.T) / 2 - np.eye(4)
    np.testing.assert_allclose(model.graph_, A, atol=1e-12)

    def lrelu(values):
        return np.maximum(values, 0.1 * values)

    e = w["label_vectors"].astype(float)
    for layer in ("graph_layers.0", "graph_layers.1"):
        v = (1 + w[f"{layer}.epsilon"]) * e + A @ e
        for part in (f"{layer}.mlp.0", f"{layer}.mlp.1"):
            v = linear(model, f"{part}.0", v)
            v = (v - v.mean(axis=0)) / np.sqrt(v.var(axis=0) + 1e-5)
            v = lrelu(v * w[f"{part}.1.scale"] + w[f"{part}.1.shift"])
        e = v + e if layer.endswith("1") else v
    h = lrelu(linear(model, "encoder.0.0", X))
    specific = [lrelu(linear(model, "specific.0", h * g)) for g in expit(linear(model, "gate", e))]
    probabilities = expit(per_label(model, specific))
    np.testing.assert_allclose(model.predict_proba(X), probabilities, atol=1e-5)
    unit = e / np.linalg.norm(e, axis=1, keepdims=True)
    misfit = np.mean((unit @ unit.T - A - np.eye(4)) ** 2)
    expected = log_loss(Y.ravel(), probabilities.ravel()) + 0.7 * misfit
    assert loss_of(model)[0] == pytest.approx(expected, abs=1e-5)


def test_dela_follows_its_formulas():
    model = small(DELA, kl_weight=0.3, dropout=0).fit(X, Y)
    hidden = X
    for layer in range(3):
        hidden = linear(model, f"encoder.{layer}.0", hidden).clip(0)
    z, sigma = linear(model, "mean", hidden), np.exp(linear(model, "log_variance", hidden) / 2)

    def probabilities(codes):
        joint = [linear(model, "joint", np.hstack([X, code])).clip(0) for code in codes]
        return expit(per_label(model, [linear(model, "decoder.1", v).clip(0) for v in joint]))

    np.testing.assert_allclose(model.predict_proba(X), probabilities([z] * 4), atol=1e-9)
    loss, network = loss_of(model, seed=1)
    torch.manual_seed(1)
    masks = network.sample_mask().detach().numpy()
    noise = torch.randn(z.shape, dtype=torch.float64).numpy()
    assert set(masks.flat) == {0.5, 1}
    error = 4 * log_loss(Y.ravel(), probabilities([z + m * sigma * noise for m in masks]).ravel())
    normal = torch.distributions.Normal
    noisy = normal(torch.tensor(z), torch.tensor(masks[:, None] * sigma))
    divergence = torch.distributions.kl_divergence(noisy, normal(0, 1)).sum(dim=2).mean().item()
    assert loss == pytest.approx(error + 0.3 * divergence)


def test_delas_mask_is_drawn_by_its_logits_and_learns():
    _, network = loss_of(small(DELA, max_iter=1).fit(X, Y))
    draws = torch.stack([network.sample_mask() for _ in range(500)])
    expected = network.mask_logits(network.mask_vectors).sigmoid().detach()
    np.testing.assert_allclose((draws == 1).double().mean(dim=0), expected, atol=0.08)
    draws.sum().backward()
    assert network.mask_vectors.grad.abs().min() > 0


@pytest.mark.parametrize("kind", [CLIF, DELA])
class TestTraining:
    def test_the_best_epoch_is_kept(self, kind):
        model = small(kind, max_iter=100, patience=3).fit(X, Y)
        assert model.converged_
        assert model.n_iter_ == model.validation_scores_.argmax() + 1 + 3
        rows = model.validation_rows_
        kept = label_ranking_average_precision_score(Y[rows], model.predict_scores(X[rows]))
        assert kept == pytest.approx(model.validation_scores_.max())

    def test_held_out_rows_are_whole_groups_and_are_not_fitted(self, kind):
        groups = np.arange(len(Y)) // 5
        model = small(kind, normalize="auto").fit(X, Y, groups=groups)
        rows = model.validation_rows_
        assert len(rows) == 15 == np.isin(groups, groups[rows]).sum()
        other_X, other_Y = X.copy(), Y.copy()
        other_X[rows], other_Y[rows] = 3 * X[rows], 1 - Y[rows]
        other = small(kind, normalize="auto").fit(other_X, other_Y, groups=groups)
        np.testing.assert_array_equal(model.objective_history_, other.objective_history_)

    def test_the_threshold_is_best_on_the_held_out_rows(self, kind):
        model = small(kind, threshold="global_f1").fit(X, Y)
        rows = model.validation_rows_
        scores = model.predict_scores(X[rows])
        best = max(f1_score(Y[rows], scores >= cut, average="micro") for cut in scores.flat)
        assert f1_score(Y[rows], model.predict(X[rows]), average="micro") == pytest.approx(best)

    def test_the_seed_alone_decides(self, kind):
        state = torch.get_rng_state()
        scores = small(kind).fit(X, Y).predict_scores(X)
        assert torch.equal(state, torch.get_rng_state())
        torch.rand(3)
        np.testing.assert_array_equal(small(kind).fit(X, Y).predict_scores(X), scores)
        assert not np.allclose(small(kind, random_state=1).fit(X, Y).predict_scores(X), scores)

    def test_a_stored_model_holds_nothing_of_torch(self, kind):
        assert b"torch" not in pickle.dumps(small(kind).fit(X, Y))

    def test_without_held_out_rows(self, kind):
        with pytest.raises(ValueError, match="threshold must be a number"):
            small(kind, validation_fraction=0, threshold="global_f1").fit(X, Y)
        assert small(kind, validation_fraction=0).fit(X, Y).n_iter_ == 5

    def test_divergence_is_named(self, kind):
        with pytest.raises(FloatingPointError, match="learning_rate"):
            small(kind, learning_rate=1e30).fit(X, Y)


def test_without_the_extra():
    program = """
from importlib.machinery import PathFinder
find = PathFinder.find_spec
PathFinder.find_spec = lambda name, *rest: None if name == "torch" else find(name, *rest)
from labelfold.methods import CLIF, DELA
DELA().fit([[0], [1]], [[0], [1]])
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "LabelfoldError: DELA needs the extra 'torch'" in result.stderr

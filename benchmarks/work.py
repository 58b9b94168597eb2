"""Both sides of each comparison. A function prepares its input and returns the work to time."""

import random
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn import metrics as sklearn_metrics
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold

from benchmarks.datasets import split
from labelfold import methods, metrics
from labelfold.data import read_dataset
from labelfold.data.catalog.download import fetch_dataset
from tests.reference.dlcl import fit_dlcl

DLCL_ITERATIONS = 20
DLCL_CANDIDATES = [
    {"reconstruction": reconstruction, "correlation": correlation, "sparsity": sparsity}
    for correlation, sparsity, reconstruction in product(
        (0.25, 1, 4, 16), (0.01, 0.1, 1), (100, 1000)
    )
]
PENALTIES = [0.01, 0.1, 1, 10, 100]


def _dlcl(n_latent):
    # The transcription chooses no cuts, and never stops early.
    return methods.DLCL(
        n_latent, max_iter=DLCL_ITERATIONS, tol=0, threshold=0.5, latent_threshold=0.2
    )


def dlcl(dataset):
    data = split(dataset, 0.7)
    model = _dlcl(data.n_hidden)

    def work():
        model.fit(data.X, data.Y)
        return np.hstack(
            [model.predict_scores(data.X_test), model.predict_latent_scores(data.X_test)]
        )

    return work


def dlcl_transcription(dataset):
    data = split(dataset, 0.7)
    X, X_test = data.X.toarray(), data.X_test.toarray()
    return lambda: X_test @ fit_dlcl(X, data.Y, data.n_hidden, max_iter=DLCL_ITERATIONS).W


def _dlcl_folds():
    """The number of latent labels, and three folds with the labels that each can learn."""
    X, Y, _, _, n_hidden = split("stackex_chemistry", 0.7)
    folds = [(X[fit], Y[fit], X[held]) for fit, held in KFold(3).split(Y)]
    return n_hidden, [(X, Y[:, Y.any(axis=0)], X_new) for X, Y, X_new in folds]


def dlcl_grid():
    n_latent, folds = _dlcl_folds()
    model = _dlcl(n_latent)
    return lambda: np.concatenate(
        [
            scores[:100].ravel()
            for fold in folds
            for scores, _ in model.predict_grid(*fold, DLCL_CANDIDATES, with_thresholds=False)
        ]
    )


def dlcl_transcription_grid():
    n_latent, folds = _dlcl_folds()
    folds = [(X.toarray(), Y, X_new.toarray()) for X, Y, X_new in folds]

    def scores(X, Y, X_new, candidate):
        W = fit_dlcl(X, Y, n_latent, max_iter=DLCL_ITERATIONS, record=False, **candidate).W
        return X_new @ W[:, : Y.shape[1]]

    return lambda: np.concatenate(
        [scores(*fold, each)[:100].flatten() for fold in folds for each in DLCL_CANDIDATES]
    )


def mlknn():
    data, model = split("bibtex"), methods.MLkNN(10)
    return lambda: model.fit(data.X, data.Y).predict_scores(data.X_test)


def mlknn_peer():
    from skmultilearn.adapt import MLkNN

    data = split("bibtex")
    X, X_test = sparse.csr_matrix(data.X), sparse.csr_matrix(data.X_test)
    return lambda: MLkNN(k=10).fit(X, data.Y).predict_proba(X_test).toarray()


def mlknn_grid():
    data, model = split("bibtex"), methods.MLkNN()
    grid = [{"n_neighbors": k} for k in range(7, 18)]
    return lambda: list(model.predict_grid(data.X, data.Y, data.X_test, grid))[10 - 7][0]


def ridge_grid():
    (X, Y, *_), model = split("bibtex"), methods.RidgeRelevance(normalize=False)
    grid = [{"penalty": penalty} for penalty in PENALTIES]

    def errors(fit, held):
        outputs = model.predict_grid(X[fit], Y[fit], X[held], grid, with_thresholds=False)
        return [np.mean((scores - Y[held]) ** 2) for scores, _ in outputs]

    return lambda: np.mean([errors(*fold) for fold in KFold(5).split(Y)], axis=0)


def ridge_grid_peer():
    data = split("bibtex")
    # Cholesky on dense rows is the fastest of Ridge's solvers here.
    X, Y = data.X.toarray(), data.Y.astype(float)
    search = GridSearchCV(
        Ridge(solver="cholesky"),
        {"alpha": PENALTIES},
        scoring="neg_mean_squared_error",
        cv=KFold(5),
        refit=False,
    )
    return lambda: -search.fit(X, Y).cv_results_["mean_test_score"]


def chain(learner):
    data, model = split("bibtex"), methods.ClassifierChain(learner)
    return lambda: model.fit(data.X, data.Y).predict(data.X_test)


def chain_peer(learner):
    from skmultilearn.problem_transform import ClassifierChain

    return _peer_on_sparse_rows(ClassifierChain(clone(learner), require_dense=[False, True]))


def rakel(learner):
    data, model = split("bibtex"), methods.RAkEL(learner, random_state=0)
    return lambda: model.fit(data.X, data.Y).predict(data.X_test)


def rakel_peer(learner):
    from skmultilearn.ensemble import RakelO

    random.seed(0)
    n_subsets = 2 * split("bibtex").Y.shape[1]
    return _peer_on_sparse_rows(RakelO(learner, n_subsets, 3, [False, True]))


def _peer_on_sparse_rows(model):
    """Sparse input is scikit-multilearn's faster mode on bibtex."""
    data = split("bibtex")
    X, Y, X_test = map(sparse.csr_matrix, (data.X, data.Y, data.X_test))

    def work():
        model.fit(X, Y)
        return sparse.csr_array(model.predict(X_test)).toarray()

    return work


def _scored_labels():
    generator = np.random.default_rng(0)
    Y = (generator.random((10_000, 400)) < 0.005).astype(np.int8)
    Y[np.arange(len(Y)), generator.integers(400, size=len(Y))] = 1
    return Y, Y + generator.normal(size=Y.shape)


def ranking_metrics():
    Y, scores = _scored_labels()
    functions = metrics.average_precision, metrics.ranking_loss, metrics.coverage
    return lambda: [function(Y, scores) for function in functions]


def ranking_metrics_peer():
    Y, scores = _scored_labels()
    return lambda: [
        sklearn_metrics.label_ranking_average_precision_score(Y, scores),
        sklearn_metrics.label_ranking_loss(Y, scores),
        (sklearn_metrics.coverage_error(Y, scores) - 1) / Y.shape[1],
    ]


def _bibtex_file():
    """A folder that lasts as long as the object, and the ARFF file in it."""
    folder = tempfile.TemporaryDirectory()
    fetch_dataset("bibtex", Path(folder.name))
    return folder, Path(folder.name, "bibtex.arff")


def arff():
    folder, path = _bibtex_file()

    def work(_folder=folder):
        data = read_dataset(path)
        return data.X, data.Y

    return work


def arff_peer():
    import arff as liac_arff

    folder, path = _bibtex_file()

    def work(_folder=folder):
        with path.open(encoding="utf-8") as file:
            content = liac_arff.load(file, encode_nominal=True, return_type=liac_arff.COO)
        values, rows, columns = content["data"]
        return sparse.csr_array((values, (rows, columns)), dtype=float)

    return work

import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import f1_score, hamming_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import OneHotEncoder

from labelfold.data import load_dataset
from labelfold.features import Texts
from labelfold.features.terms import TermVectorizer
from labelfold.methods import KRAM, KernelStack
from labelfold.metrics import average_precision
from labelfold.numerics.kernel_stack import stack
from labelfold.numerics.kernel_stack.joiner import Evidence
from labelfold.tagging.store.records import read_record, write_record

SUBJECTS = ["bread", "soup", "wine", "knife"]


def logistic_data(n_rows, n_labels=6, lowest=-4, seed=0):
    """Features, labels of falling frequency, and their true probabilities."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    truth = expit(X @ rng.normal(0, 0.7, (5, n_labels)) + np.linspace(0, lowest, n_labels))
    return X, (rng.random(truth.shape) < truth).astype(int), truth


def kitchen_texts(n_rows, seed=0):
    """Texts that hold the names of their tags among other words."""
    rng = np.random.default_rng(seed)
    Y = pd.DataFrame(rng.random((n_rows, 4)) < 0.3, columns=SUBJECTS)
    others = [f"word{letter}{other}" for letter in "abcdef" for other in "klmnop"]
    return [" ".join([*rng.choice(others, 4), *Y.columns[row]]) for row in Y.to_numpy()], Y


class LetterCounts:
    def __init__(self):
        self.seen = []

    def transform(self, texts):
        self.seen += texts
        return np.array([[text.count(letter) for letter in "bsiufe"] for text in texts], float)


@pytest.fixture(scope="module")
def data():
    X, Y, truth = logistic_data(4000)
    return X[:1200], Y[:1200], X[1200:], Y[1200:], truth[1200:]


@pytest.fixture(scope="module")
def fitted(data):
    return KernelStack().fit(*data[:2])


def test_probabilities_are_near_the_true_ones_and_calibrated(fitted, data):
    X, Y, truth = data[2:]
    stated = fitted.predict_proba(X)
    forest = RandomForestRegressor(30, min_samples_leaf=5, random_state=0).fit(*data[:2])
    assert np.abs(stated - truth).mean() < np.abs(forest.predict(X) - truth).mean()
    bins = (stated[stated > 0.1] * 5).astype(int)
    assert np.abs(np.bincount(bins, (Y - stated)[stated > 0.1])).sum() / len(bins) < 0.03


def test_landmarks_come_close_to_the_exact_model_and_bound_its_size(fitted, data):
    model = KernelStack(max_exact_rows=100, n_landmarks=150).fit(*data[:2])
    ours, exact = (np.abs(each.predict_proba(data[2]) - data[4]).mean() for each in (model, fitted))
    assert ours < 1.1 * exact
    assert max(len(view.weights) for view in model._stack.views) == 150


def test_a_rows_probabilities_do_not_depend_on_its_batch(fitted, data):
    together = fitted.predict_proba(data[2])
    np.testing.assert_allclose(fitted.predict_proba(data[2][[2000]]), together[[2000]], atol=1e-4)


def test_each_measure_is_served_best_by_its_own_label_sets(data):
    X, Y, X_new, Y_new, _ = data
    measures = {
        "micro_f1": lambda P: f1_score(Y_new, P, average="micro"),
        "macro_f1": lambda P: f1_score(Y_new, P, average="macro"),
        "example_f1": lambda P: f1_score(Y_new, P, average="samples", zero_division=1),
        "hamming_loss": lambda P: -hamming_loss(Y_new, P),
    }
    predicted = {name: KernelStack(measure=name).fit(X, Y).predict(X_new) for name in measures}
    for name, measure in measures.items():
        values = [measure(each) for each in predicted.values()]
        assert measure(predicted[name]) > max(values) - 0.005
        assert measure(predicted[name]) > min(values) + 0.01


def test_at_least_one_label():
    X, Y, _ = logistic_data(300)
    Y = np.column_stack([Y[:, 1:], np.zeros(300, int)])
    model = KernelStack(threshold=0.6).fit(X[:200], Y[:200])
    expected, stated = model.predict(X[200:]), model.predict_proba(X[200:])
    np.testing.assert_array_equal(expected, stated > 0.6)
    empty = np.flatnonzero(~expected.any(axis=1))
    assert 10 < len(empty) < 100
    expected[empty, stated[empty].argmax(axis=1)] = 1
    np.testing.assert_array_equal(model.set_params(at_least_one=True).predict(X[200:]), expected)


@pytest.mark.parametrize("max_exact_rows", [10_000, 0])
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_copies_and_groups_do_not_give_their_labels_away(max_exact_rows, stored, monkeypatch):
    monkeypatch.setattr(stack, "ROWS_PER_BATCH", 50)
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(150).repeat(3))
    X = rng.random((150, 60)) * (rng.random((150, 60)) < (1 if stored is np.asarray else 0.2))
    X, Y = X[groups], (rng.random((150, 4)) < 0.4)[groups]
    near = X * rng.uniform(0.99, 1, X.shape)

    def auc(features, **arguments):
        model = KernelStack(max_exact_rows=max_exact_rows).fit(stored(features), Y, **arguments)
        return roc_auc_score(Y, model.oof_proba_)

    assert auc(near) > 0.95
    assert auc(X) < 0.62
    assert auc(near, groups=[f"customer {group}" for group in groups]) < 0.62


def test_rows_that_repeat_training_rows_take_up_their_labels():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(600, 2))
    truth = np.column_stack([np.where(X[:, 0] == X[:, 1], 0.9, 0.1), np.where(X[:, 0], 0.8, 0.05)])
    Y = rng.random(truth.shape) < truth
    model = KernelStack().fit(X, Y)
    shares = pd.DataFrame(Y).groupby(X @ [1, 2]).transform("mean")
    np.testing.assert_allclose(model.predict_proba(sparse.csr_array(X)), shares, atol=0.01)
    np.testing.assert_array_equal(model.predict(X), truth > 0.5)


def test_constant_labels_have_probabilities_of_0_and_1():
    X, Y, _ = logistic_data(50, 2, lowest=0)
    for labels in (np.tile([0, 1], (50, 1)), np.column_stack([np.tile([0, 1], (50, 1)), Y])):
        model = KernelStack().fit(X, labels)
        np.testing.assert_array_equal(model.predict_proba(X)[:, :2], labels[:, :2])
        np.testing.assert_array_equal(model.oof_proba_[:, :2], labels[:, :2])


@pytest.mark.parametrize("n_labels", [1, 3])
def test_thirty_rows(n_labels):
    X = np.random.default_rng(0).normal(size=(500, 4))
    Y = X[:, :n_labels] > 0.3
    model = KernelStack().fit(X[:30], Y[:30])
    assert (model.predict(X[30:]) == Y[30:]).mean() > 0.82


def test_many_labels_a_row_and_labels_off_the_shortlist():
    X, Y, truth = logistic_data(600, 200, lowest=-14)
    model = KernelStack().fit(X[:400], Y[:400])
    stated, truth = model.predict_proba(X[400:]), truth[400:]
    assert Y.sum(axis=1).mean() > 12
    assert model._stack.n_listed < model.varying_labels_.sum()
    assert stated.sum() == pytest.approx(truth.sum(), rel=0.08)
    unlisted = np.argsort(-stated, axis=1)[:, model._stack.n_listed :]
    stated, truth = (np.take_along_axis(each, unlisted, axis=1) for each in (stated, truth))
    assert 0.5 < stated.sum() / truth.sum() < 2
    assert stated[truth > 0.01].mean() > 3 * stated[truth < 0.001].mean()


def test_units_and_outliers_do_not_matter():
    X, Y, _ = logistic_data(300)
    expected = KernelStack().fit(X[:200], Y[:200]).predict_proba(X[200:])
    X = np.column_stack([X * [1e6, 1, 1e-6, 1, 1] + [0, 1e4, 0, 0, 0], np.full(300, 0.1)])
    model = KernelStack().fit(X[:200], Y[:200])
    np.testing.assert_allclose(model.predict_proba(X[200:]), expected, atol=0.02)
    assert np.isfinite(model.predict_proba(1e30 * X)).all()


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_measurements_beside_dummies(stored):
    rng = np.random.default_rng(0)
    age, region = rng.normal(50, 10, 500), rng.integers(8, size=500)
    income = rng.normal(50_000, 15_000, 500) * (rng.random(500) < 0.7)
    X = np.column_stack([age, income, np.eye(8)[region]])
    Y = np.column_stack([age > 55, income > 60_000, region == 3])

    def aucs(X):
        stated = KernelStack().fit(X[:200], Y[:200]).predict_proba(X[200:])
        return roc_auc_score(Y[200:], stated, average=None)

    assert (aucs(stored(X)) > aucs((X - X.mean(axis=0)) / X.std(axis=0)) - 0.02).all()


def test_raw_texts_in_cross_validation():
    texts, Y = kitchen_texts(240)
    stated = cross_val_predict(KernelStack(), texts, Y.to_numpy(), cv=2, method="predict_proba")
    assert ((stated > 0.5) == Y.to_numpy()).mean() > 0.98


def named_tag_texts(tags, named):
    """Texts of eight random words, followed by the name of their one tag where ``named``."""
    rng = np.random.default_rng(0)
    names = [f"tag{letter}{other}" for letter in "abcd" for other in "klmnp"]
    others = [f"word{name}{letter}" for name in names for letter in "km"]
    texts = [" ".join(rng.choice(others, 8)) for _ in tags]
    texts = [f"{text} {names[tag] * n}" for text, tag, n in zip(texts, tags, named, strict=True)]
    return texts, pd.DataFrame(np.eye(20, dtype=int)[tags], columns=names)


def test_names_find_tags_that_one_example_names():
    tags, rows = np.arange(240) % 20, np.arange(240)
    texts, Y = named_tag_texts(tags, named=(rows >= 20).tolist())

    def accuracy(labels):
        stated = KernelStack().fit(texts[:40], labels[:40]).predict_proba(texts[40:])
        return (stated.argmax(axis=1) == tags[40:]).mean()

    assert accuracy(Y) > 0.9 > 0.6 > accuracy(Y.to_numpy())


def test_profiles_leave_the_shortlist_in_its_order():
    scores = np.array([[0.1, 0.0, 0.3, 0.4]])
    evidence = Evidence.gather([scores], [], n_listed=3)
    np.testing.assert_allclose(evidence.profiles().toarray(), scores / np.linalg.norm(scores))
    np.testing.assert_array_equal(evidence.listed, [[3, 2, 0]])


def test_one_example_for_each_label():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 10))
    stated = KernelStack().fit(X, np.eye(20)).predict_proba(X + rng.normal(0, 0.1, X.shape))
    np.testing.assert_array_equal(stated.argmax(axis=1), np.arange(20))


@pytest.mark.parametrize(("n_rows", "n_labels"), [(150, 1), (150, 4), (1000, 1)])
def test_noise_gets_the_base_rate_in_training_and_on_new_rows(n_rows, n_labels):
    rng = np.random.default_rng(0)
    X, Y = rng.random((2 * n_rows, 20)), rng.random((n_rows, n_labels)) < 0.4
    model = KernelStack().fit(X[:n_rows], Y)
    assert roc_auc_score(Y, model.oof_proba_) < 0.6
    assert np.abs(model.predict_proba(X[n_rows:]) - 0.4).mean() < 0.07


def test_a_word_counts_more_in_the_opening():
    texts, Y = kitchen_texts(100)
    filler = " ".join(f"word{letter}{other}" for letter in "abcd" for other in "klmnop")
    first, last = KernelStack().fit(texts, Y).predict_proba([f"soup {filler}", f"{filler} soup"])
    assert first[1] > last[1] + 0.02


def test_ready_made_vectors_equal_the_embedders():
    texts, Y = kitchen_texts(80)
    embedder, vectors = LetterCounts(), LetterCounts().transform(texts)
    expected = KernelStack(LetterCounts()).fit(texts[:60], Y[:60]).predict_proba(texts[60:])
    given = Texts(texts, vectors)
    model = KernelStack(embedder).fit(given[:60], Y[:60])
    np.testing.assert_allclose(model.predict_proba(given[60:]), expected)
    assert embedder.seen == SUBJECTS
    with pytest.raises(ValueError, match="vectors have 2 numbers each, but the embedder gives 6"):
        model.fit(Texts(texts, vectors[:, :2]), Y)


def test_vectors_serve_where_texts_are_empty():
    X, Y, _ = logistic_data(400, 3, lowest=0)
    given = Texts([""] * 400, X)
    stated = KernelStack().fit(given[:300], Y[:300]).predict_proba(given[300:])
    assert roc_auc_score(Y[300:], stated) > 0.7


@pytest.mark.parametrize("max_exact_rows", [10_000, 0])
@pytest.mark.parametrize("texts", [["", "?", "...", None], ["a"] * 4, ["tea", "pot", "cup", "Tea"]])
def test_four_texts_with_little_in_them(texts, max_exact_rows):
    Y = pd.DataFrame({"tea": [1, 0, 0, 1], "": [0, 1, 0, 0]})
    model = KernelStack(max_exact_rows=max_exact_rows).fit(texts, Y)
    stated = np.vstack([model.predict_proba(["new", ""]), model.oof_proba_])
    assert ((stated > 0) & (stated < 1)).all()


def test_the_fitted_state_is_plain():
    def check(value):
        if dataclasses.is_dataclass(value) or isinstance(value, TermVectorizer):
            value = vars(value)
        if isinstance(value, dict | tuple | list):
            for each in value.values() if isinstance(value, dict) else value:
                check(each)
        else:
            plain = np.ndarray | np.dtype | sparse.csr_array | str | int | float | None
            assert isinstance(value, plain)

    texts, Y = kitchen_texts(30)
    check(vars(KernelStack().fit(texts * 2, pd.concat([Y, Y]))))


@pytest.mark.parametrize(
    ("params", "groups", "message"),
    [
        ({"measure": "f1"}, None, "measure must be one of 'micro_f1'"),
        ({"embedder": "MiniLM"}, None, "embedder must be an object with a transform method"),
        ({"n_landmarks": 0}, None, "n_landmarks must be"),
        ({}, ["a"] * 20, "groups has a single value"),
    ],
)
def test_refusals(params, groups, message):
    with pytest.raises(ValueError, match=message):
        KernelStack(**params).fit(*logistic_data(20)[:2], groups=groups)


@pytest.mark.parametrize("name", ["scene", "cal500"])
def test_it_ranks_better_than_kram(name, mirror):
    data = load_dataset(name)
    rows = np.random.default_rng(0).permutation(len(data.Y))[:1200]
    train, test = np.array_split(rows, 2)
    ours, theirs = (
        average_precision(
            data.Y[test], model.fit(data.X[train], data.Y[train]).predict_scores(data.X[test])
        )
        for model in (KernelStack(), KRAM())
    )
    assert ours > theirs


def kitchen_table(n_rows):
    """Two further tags follow from a category and a number, of which the text says nothing."""
    texts, Y = kitchen_texts(n_rows)
    rng = np.random.default_rng(1)
    shop, price = (
        pd.Categorical(rng.choice(["north", "south"], n_rows)),
        rng.integers(99, size=n_rows),
    )
    X = pd.DataFrame({"shop": shop, "body": texts, "price": price})
    return X, Y.assign(northern=shop == "north", dear=price > 60)


@pytest.mark.parametrize("embedder", [None, LetterCounts()])
def test_columns_beside_text_are_learnt_from(embedder):
    X, Y = kitchen_table(400)
    model = KernelStack(embedder).fit(X[:300], Y[:300])
    probabilities = model.predict_proba(X[300:])
    assert roc_auc_score(Y[300:], probabilities, average=None).min() > 0.95
    assert embedder is None or X.body[399] in embedder.seen
    same = Texts(X.body, columns=X[["shop", "price"]])[300:]
    np.testing.assert_array_equal(model.predict_proba(same), probabilities)


def test_new_rows_need_the_columns_of_the_fit_though_they_may_be_empty():
    X, Y = kitchen_table(100)
    model = KernelStack().fit(X, Y)
    blank = pd.DataFrame({"price": [None], "body": ["soup wordak"], "shop": [None]})
    assert model.predict(blank)[0, :4].tolist() == [0, 1, 0, 0]
    for lacking in (X.body, X[["body", "shop"]]):
        with pytest.raises(ValueError, match=r"columns \['shop', 'price'\]"):
            model.predict(lacking)
    empty = X.assign(shop=X.shop.cat.set_categories([]))[["shop", "body"]]
    np.testing.assert_array_equal(
        KernelStack().fit(empty, Y).predict_proba(empty),
        KernelStack().fit(X.body, Y).predict_proba(X.body),
    )


def test_equal_texts_in_rows_that_differ_are_no_repeats():
    X, Y = kitchen_table(200)
    X = X.assign(body="soup")
    model = KernelStack().fit(X, Y[["northern", "dear"]])
    assert roc_auc_score(Y[["northern", "dear"]], model.oof_proba_) > 0.95


@pytest.mark.parametrize("max_exact_rows", [1000, 0])
def test_quoted_threads_are_left_out_together_and_still_tag_a_further_reply(max_exact_rows):
    rng = np.random.default_rng(0)
    words = np.array(["".join(word) for word in rng.choice(list("bdgkmaeiou"), (60 * 32, 6))])
    texts = np.array([[" ".join(own[:n]) for n in (20, 24, 28, 32)] for own in np.split(words, 60)])
    Y = np.eye(3, dtype=int)[rng.integers(3, size=60)]
    model = KernelStack(max_exact_rows=max_exact_rows).fit(texts[:, :3].ravel(), Y.repeat(3, 0))
    assert np.array_equal(
        model.groups_[:, None] == model.groups_, np.kron(np.eye(60), [[1] * 3] * 3)
    )
    assert roc_auc_score(Y.repeat(3, 0), model.oof_proba_) < 0.6
    assert np.array_equal(model.predict(texts[:, 3]), Y)


@pytest.mark.parametrize("max_exact_rows", [1000, 0])
@pytest.mark.parametrize("n_rows", [100, 600])
def test_texts_that_differ_only_in_a_number_get_the_base_rate(n_rows, max_exact_rows):
    Y = np.random.default_rng(0).random((n_rows, 4)) < [0.4, 0.2, 0.15, 0.1]
    texts = [f"Sonnet {number} of many" for number in range(n_rows)]
    model = KernelStack(max_exact_rows=max_exact_rows, n_landmarks=300).fit(texts, Y)
    assert roc_auc_score(Y, model.oof_proba_) < 0.6
    np.testing.assert_allclose(model.predict_proba(texts[:1])[0], Y.mean(axis=0), atol=0.1)


def topical_words(n_rows, seed=0):
    """Counts of 1,200 words, of which each of four labels favours its own 300."""
    rng = np.random.default_rng(seed)
    Y = rng.random((n_rows, 4)) < [0.5, 0.3, 0.2, 0.1]
    return sparse.csr_array(rng.poisson(np.where(Y, 0.025, 0.005).repeat(300, axis=1))), Y


def test_many_words_come_close_to_the_exact_model_and_can_be_stored(tmp_path):
    (X, Y), (X_new, Y_new) = topical_words(2000), topical_words(2000, seed=1)
    model = KernelStack(max_exact_rows=0, n_landmarks=100).fit(X, Y)
    stated, exact = model.predict_proba(X_new), KernelStack().fit(X, Y).predict_proba(X_new)
    assert roc_auc_score(Y_new, stated) > roc_auc_score(Y_new, exact) - 0.01
    assert roc_auc_score(Y, model.oof_proba_) == pytest.approx(
        roc_auc_score(Y_new, stated), abs=0.02
    )
    np.testing.assert_allclose(stated.mean(axis=0), Y_new.mean(axis=0), atol=0.04)
    del model.oof_proba_, model.groups_
    write_record(tmp_path / "model", model)
    np.testing.assert_array_equal(read_record(tmp_path / "model").predict_proba(X_new), stated)


def test_groups_of_many_words_do_not_give_their_labels_away():
    rng, groups = np.random.default_rng(0), np.arange(200).repeat(3)
    X = topical_words(200)[0][groups].astype(float)
    X.data *= rng.uniform(0.9, 1, X.nnz)
    Y, model = (rng.random((200, 4)) < 0.4)[groups], KernelStack(max_exact_rows=0, n_landmarks=50)
    assert roc_auc_score(Y, model.fit(X, Y).oof_proba_) > 0.9
    assert roc_auc_score(Y, model.fit(X, Y, groups).oof_proba_) < 0.6


def test_vectors_beside_many_words_keep_their_views():
    rng = np.random.default_rng(0)
    words = ["".join(word) for word in rng.choice(list("bdgkmaeiou"), (800, 6))]
    vectors, has_tea = rng.normal(size=(900, 3)), rng.random(900) < 0.3
    texts = [" ".join(rng.choice(words, 12)) + " tea" * int(tea) for tea in has_tea]
    X, Y = Texts(texts, vectors), np.column_stack([has_tea, vectors[:, 0] > 0])
    model = KernelStack(max_exact_rows=0, n_landmarks=100).fit(X[:700], Y[:700])
    assert sparse.issparse(model._stack.views[0].weights)
    assert roc_auc_score(Y[700:], model.predict_proba(X[700:]), average=None).min() > 0.97


def test_a_table_with_a_column_of_many_categories_keeps_its_interactions():
    rng = np.random.default_rng(0)
    codes = rng.integers([2, 2, 2, 2, 2, 400], size=(1500, 6))
    X, Y = OneHotEncoder().fit_transform(codes), codes[:, :1] != codes[:, 1:3]
    model = KernelStack(max_exact_rows=0, n_landmarks=200).fit(X[:1200], Y[:1200])
    assert roc_auc_score(Y[1200:], model.predict_proba(X[1200:])) > 0.95

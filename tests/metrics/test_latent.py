from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import f1_score, matthews_corrcoef

from labelfold.errors import DataError
from labelfold.metrics import f_novel, matched_f1, matched_mcc
from labelfold.metrics.latent.matching import match_labels, pairwise_f1


def labels(n_labels, seed):
    return (np.random.default_rng(seed).random((500, n_labels)) < 0.6).astype(np.int8)


def test_f_novel_is_the_mean_best_f1_of_the_discovered_labels():
    hidden, found = labels(3, 0), labels(4, 1)
    table = np.array([[f1_score(h, d) for d in found.T] for h in hidden.T])
    assert pairwise_f1(hidden, found) == pytest.approx(table)
    assert f_novel(hidden, found) == pytest.approx(np.mean([max(column) for column in table.T]))


@pytest.mark.parametrize("n_found", [2, 4, 5])
def test_matched_f1_equals_a_search_over_all_matchings(n_found):
    hidden, found, hidden_train, found_train = map(labels, [4, n_found] * 2, range(4))
    train, test = pairwise_f1(hidden_train, found_train), pairwise_f1(hidden, found)
    matchings = [
        [(h, d) for h, d in enumerate(order) if d < n_found]
        for order in permutations(range(max(4, n_found)), 4)
    ]
    best = max(matchings, key=lambda pairs: sum(train[pair] for pair in pairs))
    expected = sum(test[pair] for pair in best) / 4
    assert matched_f1(hidden, found, hidden_train, found_train) == pytest.approx(expected)


def test_matched_mcc_equals_a_search_over_all_matchings():
    hidden, hidden_train = labels(3, 0), labels(3, 1)
    found, found_train = (
        np.where(labels(4, seed), each[:, [2, 0, 1, 0]], labels(4, seed + 1))
        for each, seed in ((hidden, 2), (hidden_train, 4))
    )
    train, test = (
        np.array([[matthews_corrcoef(h, d) for d in second.T] for h in first.T])
        for first, second in ((hidden_train, found_train), (hidden, found))
    )
    best = max(permutations(range(4), 3), key=lambda order: train[range(3), order].sum())
    expected = test[range(3), best].mean()
    assert matched_mcc(hidden, found, hidden_train, found_train) == pytest.approx(expected)


def test_a_label_on_every_row_fools_matched_f1_but_not_matched_mcc():
    hidden, everywhere = labels(2, 0), np.ones((500, 2))
    assert matched_f1(hidden, everywhere, hidden, everywhere) > 0.7
    assert matched_mcc(hidden, everywhere, hidden, everywhere) == 0
    assert matched_mcc(hidden[:, :1], 1 - hidden[:, :1], hidden[:, :1], hidden[:, :1]) == -1


def test_the_match_is_made_on_the_training_rows():
    hidden = np.eye(2)
    assert matched_f1(hidden, hidden[:, ::-1], hidden, hidden[:, ::-1]) == 1
    assert matched_f1(hidden, hidden, hidden, hidden[:, ::-1]) == 0


def test_copies_of_one_label_fool_only_f_novel():
    hidden = np.eye(4)
    copies = hidden[:, [0, 0, 0, 0]]
    assert f_novel(hidden, copies) == 1
    assert matched_f1(hidden, copies, hidden, copies) == 0.25
    assert match_labels(hidden, copies)[0].tolist() == [0]


def test_no_discovery_scores_zero_and_no_hidden_label_is_undefined():
    some, none = labels(2, 0), labels(0, 0)
    assert f_novel(some, none) == matched_f1(some, none, some, none) == 0
    assert np.isnan(f_novel(none, some))
    assert np.isnan(matched_f1(none, some, none, some))


def test_mismatched_shapes_are_refused():
    some = labels(2, 0)
    with pytest.raises(DataError, match="discovered has 3"):
        f_novel(some, some[:3])
    with pytest.raises(DataError, match="training rows have 2 and 1"):
        matched_f1(some, some, some, some[:, :1])

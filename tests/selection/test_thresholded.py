import pickle

import numpy as np
from sklearn.datasets import make_multilabel_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import f1_score

from labelfold.methods import KernelStack
from labelfold.selection.predictions import fit, predict
from labelfold.selection.thresholded import threshold_rule, with_threshold


def test_a_forests_threshold_is_tuned_on_rows_that_it_has_not_seen():
    X, Y = make_multilabel_classification(500, 30, n_classes=15, random_state=0)
    model = with_threshold(ExtraTreesClassifier(20, random_state=0), "global_f1", seed=0)
    fit(model, X[:250], Y[:250])
    scores, predicted = predict(pickle.loads(pickle.dumps(model)), X[250:], Y[:250])
    f1 = {cut: f1_score(Y[250:], scores > cut, average="micro") for cut in np.arange(1, 20) / 20}
    # On its own rows the forest scores 0 or 1, which would give a threshold of 0.5.
    assert f1_score(Y[250:], predicted, average="micro") > max(f1.values()) - 0.03 > f1[0.5]


def test_a_method_with_label_sets_of_its_own_keeps_them():
    X, Y = make_multilabel_classification(120, 10, n_classes=6, n_labels=1, random_state=0)
    assert threshold_rule(KernelStack()) == ""
    model = with_threshold(KernelStack(at_least_one=True), 0.9, seed=0)
    assert (type(model), threshold_rule(model)) == (KernelStack, "0.9")
    fit(model, X[:80], Y[:80])
    scores, predicted = predict(model, X[80:], Y[:80])
    np.testing.assert_array_equal(predicted, model.predict(X[80:]))
    assert (predicted != (scores > 0.9)).any()

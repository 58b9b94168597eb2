import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import f1_score

from labelfold.data import TagEntry, TagList
from labelfold.methods import KernelStack, PhraseDiscovery
from labelfold.methods.phrase_discovery import LabelMaker, score_labels
from tests.methods.test_phrase_discovery import tickets

TAGS = TagList(
    {
        "money": TagEntry(),
        "papers": TagEntry(parent="money"),
        "Invoice": TagEntry(parent="papers"),
        "refund": TagEntry(parent="money"),
    }
)
METHODS = [KernelStack(tag_list=TAGS), PhraseDiscovery(2, tag_list=TAGS, random_state=0)]


@pytest.mark.parametrize("method", METHODS, ids=["KernelStack", "PhraseDiscovery"])
def test_a_child_implies_its_parent_even_if_no_row_has_that(method):
    (texts, tags), (new_texts, new_tags) = tickets(150, 0), tickets(200, 1)
    tags = tags.assign(money=0)
    model = clone(method).set_params(threshold="per_label_f1").fit(texts, tags)
    model = pickle.loads(pickle.dumps(model))
    children = [tags.columns.get_loc(child) for child in ("invoice", "refund")]
    for values in (model.predict_scores(new_texts), model.predict(new_texts)):
        assert (values[:, children] <= values[:, [-1]]).all()
    truth = new_tags.assign(money=new_tags.invoice | new_tags.refund).to_numpy()
    assert f1_score(truth, model.predict(new_texts), average=None).min() > 0.85
    assert not tags.money.any()
    ((scores, _),) = method.predict_grid(texts, tags, new_texts, [{}])
    assert np.allclose(scores, model.predict_scores(new_texts))


@pytest.mark.parametrize("method", METHODS, ids=["KernelStack", "PhraseDiscovery"])
def test_a_list_that_cannot_apply_is_refused(method):
    texts, tags = tickets(30, 0)
    with pytest.raises(ValueError, match="columns are named by its tags"):
        clone(method).fit(texts, tags.to_numpy())
    with pytest.raises(ValueError, match="read_tag_list"):
        clone(method).set_params(tag_list="tags.csv").fit(texts, tags)


def test_a_code_is_found_from_its_description():
    texts, tags = tickets(300, 0)
    maker = LabelMaker(texts)
    labels = [maker.label("T.17"), maker.label("T.17", description="Anything about a parcel")]
    found = score_labels(labels, texts) > 0.5
    assert not found[:, 0].any()
    assert f1_score(tags.parcel, found[:, 1]) > 0.9
    assert labels[1].name == "T.17"

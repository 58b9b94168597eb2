import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from labelfold.errors import DataError
from labelfold.features import FeatureEncoder
from labelfold.features.words import split_terms
from labelfold.methods import RidgeRelevance


def fitted(**columns):
    frame = pd.DataFrame(columns)
    return FeatureEncoder(plain_words=True).fit(frame)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_missing_numbers_become_the_training_median(form):
    train = form(np.array([[1, np.nan, 0], [2, np.nan, 0], [90, np.nan, 7]]))
    encoder = FeatureEncoder(["a", "b", "c"])
    encoder.fit_transform(train)
    new = encoder.transform(form(np.array([[np.nan, np.nan, np.nan], [500, 3, 1]])))
    assert sparse.issparse(new) == sparse.issparse(train)
    assert_array_equal(sparse.csr_array(new).toarray(), [[2, 0, 0], [500, 3, 1]])
    assert np.isnan(train.sum())


def test_only_training_rows_set_ranges_and_categories():
    frame = pd.DataFrame(
        {"price": [10.0, 30, 20, 99], "plan": pd.Categorical(["a", "b", None, "c"])}
    )
    encoder = FeatureEncoder(list(frame)).fit(frame[:2])
    assert encoder.get_feature_names_out().tolist() == ["price", "plan=a", "plan=b"]
    assert_array_equal(encoder.transform(frame[2:]), [[0.5, 0, 0], [1, 0, 0]])


def test_text_is_tf_idf_of_the_training_rows():
    train, new = ["card charged card", "parcel lost", "card lost"], ["lost card refund", ""]
    reference = TfidfVectorizer(sublinear_tf=True).fit(train)
    encoder = fitted(body=train)
    assert encoder.get_feature_names_out().tolist() == list(reference.get_feature_names_out())
    found = encoder.transform(pd.DataFrame({"body": new}))
    assert_allclose(found.toarray(), reference.transform(new).toarray())


def test_other_columns_weigh_no_more_than_the_text():
    frame = pd.DataFrame(
        {"price": [1e6, 0], "plan": pd.Categorical(["a", "b"]), "body": ["price", "lost"]}
    )
    encoder = FeatureEncoder(list(frame))
    X = encoder.fit_transform(frame).toarray()
    assert encoder.get_feature_names_out().tolist() == [
        "price",
        "plan=a",
        "plan=b",
        "lost",
        "price (word)",
    ]
    assert_allclose([np.linalg.norm(X[0, :3]), np.linalg.norm(X[0, 3:])], 1)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Cafe\u0301 CAFÉ ｃａｆé", ["café"] * 3),
        ("पासवर्ड भूल", ["पासवर्ड", "भूल"]),
        ("كَلِمَة سر", ["كَلِمَة", "سر"]),
        ("无法登录iPhone", ["无法", "法登", "登录", "iphone"]),
        ("パスワード変更", ["パスワード", "変更"]),
        ("สู่ระ", ["สู่ร", "ระ"]),
        ("비밀번호 오류", ["비밀번호", "오류"]),
        ("<p>2FA isn’t 12345</p> https://a.example/b", ["2fa", "isn't"]),
    ],
)
def test_terms_in_any_script(text, terms):
    assert split_terms(text) == terms


def test_function_words_go_only_in_the_language_at_hand():
    english = fitted(body=["the bill of the war", "my son will die in a fire"])
    assert english.get_feature_names_out().tolist() == ["bill", "die", "fire", "son", "war"]
    german = fitted(body=["die Rechnung war nicht bezahlt", "ich habe das Paket"])
    assert german.get_feature_names_out().tolist() == ["bezahlt", "paket", "rechnung"]


def test_text_without_words_is_refused_unless_other_columns_remain():
    with pytest.raises(DataError, match="no word or value in 'body'"):
        fitted(body=["", "?!"])
    assert fitted(body=["", "?!"], price=[1.0, 2]).get_feature_names_out().tolist() == ["price"]


@parametrize_with_checks([FeatureEncoder()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [list, np.array, pd.Series, lambda x: pd.DataFrame({"body": x})])
def test_a_pipeline_takes_raw_texts(form):
    texts = ["card stolen", "parcel lost", "card blocked", "parcel late"]
    Y = [[1, 0], [0, 1], [1, 0], [0, 1]]
    pipeline = make_pipeline(FeatureEncoder(), RidgeRelevance()).fit(form(texts), Y)
    assert pipeline.predict(["my parcel", "a card"]).tolist() == [[0, 1], [1, 0]]


def test_columns_in_another_order_are_refused():
    with pytest.raises(ValueError, match="same order"):
        fitted(a=[1.0, 2], b=[3.0, 4]).transform(pd.DataFrame({"b": [3.0], "a": [1.0]}))


def test_a_tag_can_rest_on_a_function_word():
    texts = [f"{word} is the {thing} late" for thing in ("card", "bus") for word in ("why", "when")]
    pipeline = make_pipeline(FeatureEncoder(), RidgeRelevance()).fit(texts, [[1], [0], [1], [0]])
    assert pipeline.predict(["why is it late", "when is it late"]).tolist() == [[1], [0]]

import pickle
import re
from itertools import pairwise

import numpy as np
import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfVectorizer

from labelfold.features import TermVectorizer, tokens
from labelfold.features.languages import is_english
from labelfold.features.words import cleaned, locate_tokens, split_terms, split_tokens

TEXTS = [
    "Why are my cards blocked? The card was blocked twice",
    "blocked cards, and the stepper motors",
    "Cards blocked with a stepper motor. Stepper motors!",
]


def stems_and_pairs(text):
    for clause in re.split(r"[.,?!]", text.lower()):
        stems = Stemmer.Stemmer("english").stemWords(clause.split())
        yield from stems
        yield from map(" ".join, pairwise(stems))


def test_weights_are_scikit_learns_tf_idf_of_stems_and_pairs():
    reference = TfidfVectorizer(analyzer=stems_and_pairs, sublinear_tf=True).fit(TEXTS)
    terms = TermVectorizer()
    assert_allclose(terms.fit_transform(TEXTS).toarray(), reference.transform(TEXTS).toarray())
    assert terms.vocabulary_ == reference.vocabulary_
    new = ["motors blocking the cards blocked", "", "unseen"]
    assert_allclose(terms.transform(new).toarray(), reference.transform(new).toarray())


def test_terms_show_their_commonest_spelling_in_any_order_of_rows():
    terms = TermVectorizer().fit(TEXTS)
    spelling = {key: terms.spellings_[column] for key, column in terms.vocabulary_.items()}
    assert (spelling["card"], spelling["motor"]) == ("cards", "motors")
    assert TermVectorizer().fit(TEXTS[::-1]).spellings_ == terms.spellings_


def test_function_words_stay_but_are_not_topical():
    terms = TermVectorizer().fit([*TEXTS, "vitamin C. C++"])
    topical = dict(zip(terms.get_feature_names_out(), terms.topical_, strict=True))
    assert not any(topical[term] for term in ("why", "the card", "a stepper", "c"))
    assert all(topical[term] for term in ("blocked cards", "vitamin c", "c++"))


def test_rare_terms_go_and_the_most_widespread_stay():
    texts = [f"red {'green' * (i < 30)} {'blue' * (i < 2)}. word{i}" for i in range(60)]
    assert list(TermVectorizer(plain=True).fit(texts).vocabulary_) == ["blue", "green", "red"]
    assert list(TermVectorizer(max_terms=2).fit(texts).vocabulary_) == ["green", "red"]


@pytest.mark.parametrize(
    ("texts", "language", "forms"),
    [
        (["ich habe die Rechnungen nicht", "das ist eine Rechnung"], "german", "Rechnung"),
        (["jag har inte bilarna", "att och från bilar"], "swedish", "bilar"),
    ],
)
def test_the_stemmer_follows_the_language(texts, language, forms):
    terms = TermVectorizer().fit(texts)
    assert terms.language_ == language
    (column,) = terms.count([forms]).indices
    assert terms.count(texts)[:, [column]].sum() == 2


@pytest.mark.parametrize(
    ("text", "phrase"),
    [("无法登录", "无法登"), ("パスワード変更", "パスワード変更"), ("สู่ระบบ", "สู่ระ")],
)
def test_phrases_in_scripts_without_spaces_are_parts_of_the_text(text, phrase):
    spellings = TermVectorizer().fit([text]).spellings_
    assert phrase in spellings
    assert all(spelling in text for spelling in spellings)


def test_spans_point_at_the_words():
    terms = TermVectorizer().fit(["stepper motor"])
    text = "<p>Two Stepper motors</p>"
    found = [
        (text[start:end], terms.spellings_[column]) for start, end, column in terms.spans(text)
    ]
    assert found == [
        ("Stepper", "stepper"),
        ("Stepper motors", "stepper motor"),
        ("motors", "motor"),
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("aZ9 '+#.<>=/\n-"))
def test_the_quick_way_for_ascii_gives_the_same_tokens(text):
    assert split_tokens(text) == [token for _, _, token in locate_tokens(text)]


def test_code_in_angle_brackets_is_not_markup():
    assert split_terms('<p>Vec<String> <a href="x">link</a><br/>') == ["vec", "string", "link"]


@pytest.mark.parametrize("name", ["de", "German", "de-CH", "de_DE"])
def test_a_language_may_be_given_by_its_code(name):
    assert list(TermVectorizer(language=name).fit(["Häuser. Haus"]).vocabulary_) == ["haus"]


def test_stemming_is_turned_off_only_on_purpose():
    assert list(TermVectorizer(language="none").fit(["cards"]).vocabulary_) == ["cards"]
    with pytest.raises(ValueError, match="Did you mean 'german'"):
        TermVectorizer(language="germn").fit(["Haus"])


def test_turkish_capitals_give_the_terms_of_their_small_letters():
    small = ["bu iade için bir ışık yok ve çok ıslak"]
    capitals = ["BU İADE İÇİN BİR IŞIK YOK VE ÇOK ISLAK"]
    terms = TermVectorizer().fit(capitals)
    assert terms.vocabulary_ == TermVectorizer(language="tr").fit(small).vocabulary_
    assert {"iade", "ışık"} < set(terms.get_feature_names_out())


def test_a_word_that_was_broken_at_a_soft_hyphen_is_one_word():
    text = "The deliv\xad\r\nery pass\xadword"
    assert split_terms(text) == ["the", "delivery", "password"]
    spans = TermVectorizer().fit(["delivery. password"]).spans(text)
    assert [text[start:end] for start, end, _ in spans] == ["deliv\xad\r\nery", "pass\xadword"]


def test_html_gives_the_terms_of_what_it_shows():
    pages = [f"<html><style>p {{color: red}}</style><p>{text}</p></html>" for text in TEXTS]
    assert TermVectorizer().fit(pages).vocabulary_ == TermVectorizer().fit(TEXTS).vocabulary_


DUTCH = ["de betalingen zijn niet gelukt", "ik heb mijn bestellingen teruggestuurd"]


@pytest.mark.parametrize("then", ["dutch_porter", "german"])
def test_another_stemmer_of_the_same_name_gives_the_same_terms(monkeypatch, then):
    """PyStemmer 3 gave the name "dutch" to a new algorithm, and kept the old one."""
    new, installed = [*DUTCH, "betaling"], Stemmer.Stemmer
    with monkeypatch.context() as patch:
        patch.setattr(Stemmer, "Stemmer", lambda _, size: installed(then, size))
        terms = TermVectorizer().fit(DUTCH)
        counts, pickled = terms.count(new).toarray(), pickle.dumps(terms)
    assert terms.vocabulary_ != TermVectorizer().fit(DUTCH).vocabulary_
    assert counts[-1].sum() == 1
    assert_allclose(pickle.loads(pickled).count(new).toarray(), counts)


@pytest.mark.parametrize(
    ("text", "function_word", "subject"),
    [
        ("Ich habe mein Recht nicht bekommen", "ich", "recht"),
        ("Pouvez-vous me dire où est mon retour", "vous", "retour"),
        ("No puedo entrar en mi cuenta", "puedo", "cuenta"),
        ("Tôi rất thích phòng này và sẽ quay lại", "tôi", "phòng"),
        ("我的订单还没有到, 一, 这是为什么", "一", "订单"),
    ],
)
def test_a_minoritys_function_words_are_no_subjects(text, function_word, subject):
    terms = TermVectorizer().fit(["My son is in the war, and he will die"] * 40 + [text] * 2)
    topical = dict(zip(terms.get_feature_names_out(), terms.topical_, strict=True))
    assert not topical[function_word]
    assert all(topical[word] for word in (subject, "son", "war", "die"))


def test_shared_tokens_split_each_text_once_and_change_nothing(monkeypatch):
    def work():
        terms = TermVectorizer().fit(TEXTS[:2])
        return np.vstack([terms.transform(X).toarray() for X in (TEXTS[::-1], [], TEXTS * 2)])

    alone, split = work(), []
    monkeypatch.setattr(tokens, "cleaned", lambda t, old: split.append(t) or cleaned(t, old))
    with tokens.shared_tokens():
        assert_allclose(work(), alone)
    assert split == TEXTS


@pytest.mark.parametrize("others", ["", "éß中文カ\u0301\u200d😀\ud800\xa0’"])
def test_many_texts_get_the_tokens_that_each_gets_alone(others, monkeypatch):
    monkeypatch.setattr(tokens, "_MAX_KEPT_BYTES", 100_000)
    rng = np.random.default_rng(0)
    alphabet = [*map(chr, range(128)), *10 * "aC1 '+#", *others]
    texts = ["".join(rng.choice(alphabet, length)) for length in rng.integers(40, size=3000)]
    with tokens.shared_tokens():
        for start in range(0, len(texts), 250):
            found = tokens.tokenize(some := texts[start : start + 400][::-1])
            expected = [token for text in some for token in [*split_tokens(text), ""]]
            assert [found.spellings[index] for index in found.ids] == expected
            assert found.spellings == list(dict.fromkeys(["", *expected]))


def test_missing_and_wordless_texts():
    assert TermVectorizer().fit_transform([None, np.nan, "word"]).sum(axis=1).tolist() == [0, 0, 1]
    assert TermVectorizer().fit(["", "?"]).transform(["word"]).shape == (1, 0)
    with pytest.raises(ValueError, match=r"Pass \[text\]"):
        TermVectorizer().fit("one text")
    with pytest.raises(ValueError, match="Expected texts"):
        TermVectorizer().fit(np.eye(2))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (TEXTS, True),
        (["overdraft", "sous vide"] * 100, True),
        (["ich habe die Rechnung nicht bekommen"], False),
        (["无法登录我的账户"], False),
        (["Nem tudok belépni, mert elfelejtettem tegnap este minden jelszavam"] * 20, False),
    ],
)
def test_english_is_told_from_other_languages(texts, expected):
    assert is_english(texts) == expected

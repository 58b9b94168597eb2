import pickle
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import f1_score, matthews_corrcoef, roc_auc_score

from labelfold.features import Texts
from labelfold.methods import KMeansDiscovery, PhraseDiscovery
from labelfold.methods.phrase_discovery import LabelMaker, TextLabel, sample, score_labels
from labelfold.methods.phrase_discovery.markup import markup_of
from labelfold.metrics import matched_f1
from labelfold.metrics.latent.matching import pairwise_f1
from labelfold.selection.held_out import threshold_folds
from labelfold.tagging.store.records import read_record, write_record

# Each subject's name, and the words that come with it.
SUBJECTS = {
    "invoice": "amount billing tax receipt",
    "password": "login reset locked account",
    "parcel": "courier tracking delivery address",
    "crash": "freezes restart update screen",
    "warranty": "repair broken guarantee replacement",
    "newsletter": "unsubscribe mailing spam weekly",
    "gift card": "voucher balance redeem birthday",
    "refund": "money return reimburse bank",
    "privacy": "personal erase consent tracking",
}
HIDDEN = ["gift card", "refund", "privacy"]
FILLERS = [
    "today",
    "really",
    "quickly",
    "urgent",
    "strange",
    "problem",
    "question",
    "trouble",
    "yesterday",
    "somehow",
]


def tickets(n_rows, seed):
    rng = random.Random(seed)
    texts, tags = [], []
    for _ in range(n_rows):
        subjects = rng.sample(sorted(SUBJECTS), rng.choice([1, 1, 2]))
        parts = [
            f"{rng.choice(['my', 'the', 'this', 'our'])} {name} {rng.choice(['is', 'has', 'and'])} "
            + " ".join(
                rng.sample(rng.sample(SUBJECTS[name].split(), 2) + rng.sample(FILLERS, 2), 4)
            )
            for name in subjects
        ]
        texts.append(". ".join(parts))
        tags.append({name: int(name in subjects) for name in SUBJECTS})
    return texts, pd.DataFrame(tags)


@pytest.fixture(scope="module")
def data():
    texts, tags = tickets(400, 0)
    return texts, tags.drop(columns=HIDDEN), tags[HIDDEN]


@pytest.fixture(scope="module")
def model(data):
    return PhraseDiscovery(8, random_state=0).fit(*data[:2])


def subject_vectors(tags, seed):
    return tags.to_numpy() + np.random.default_rng(seed).normal(0, 0.1, tags.shape)


def test_hidden_tags_come_first_by_name_and_tag_new_rows(model, data):
    assert set(model.latent_names_[:3]) == set(HIDDEN)
    texts, tags = tickets(200, 1)
    found = model.predict_latent(texts)
    assert matched_f1(tags[HIDDEN], found, data[2], model.predict_latent(data[0])) > 0.9
    assert f1_score(tags.drop(columns=HIDDEN), model.predict(texts), average="micro") > 0.9


def test_confidence_tells_the_real_labels_from_the_rest(model):
    assert (np.diff(model.latent_confidence_) <= 0).all()
    assert model.latent_confidence_[2] > 2 * model.latent_confidence_[3]
    assert not model.latent_doubtful_[:3].any()
    assert model.latent_doubtful_[-1]


def test_no_proposal_repeats_another_or_a_known_tag(model, data):
    found = model.predict_latent(data[0])
    assert (np.triu(pairwise_f1(found, found), 1) < 0.55).all()
    assert pairwise_f1(data[1], found).max() < 0.75
    assert len({*model.latent_names_, *data[1].columns}) == model.n_latent_ + data[1].shape[1]


def test_top_phrases_are_the_subject_s_words(model):
    phrases = [phrase for phrase, _ in model.top_features(5)[model.latent_names_.index("refund")]]
    assert phrases[0] == "refund"
    assert set(phrases[1:]) == set(SUBJECTS["refund"].split())


@pytest.mark.parametrize("n_known", [0, 1])
def test_few_known_tags_or_none(data, n_known):
    known = data[1].iloc[:, :n_known]
    model = PhraseDiscovery(9 - n_known, random_state=0).fit(data[0], known)
    assert set(model.latent_names_) == set(SUBJECTS) - set(known)
    assert model.predict(data[0]).shape == known.shape


def test_rows_without_a_known_tag_are_not_needed(data):
    texts, tags = tickets(700, 2)
    rows = tags.drop(columns=HIDDEN).any(axis=1)
    model = PhraseDiscovery(3, random_state=0)
    model.fit(pd.Series(texts)[rows], tags.drop(columns=HIDDEN)[rows])
    assert set(model.latent_names_) == set(HIDDEN)


def test_order_and_repeats_of_rows_change_nothing(model, data):
    rows = np.random.default_rng(0).permutation([*range(400), *[7] * 50, *range(100)])
    again = clone(model).fit([data[0][row] for row in rows], data[1].iloc[rows])
    assert again.latent_labels_ == model.latent_labels_


def test_stock_answers_do_not_lead():
    table = pd.read_csv(Path(__file__).parents[1] / "data/tables/exports/duplicate_answers.csv")
    model = PhraseDiscovery(3, random_state=0).fit(table.body, table.tags.str.get_dummies(", "))
    found = model.predict_latent(table.body)
    subjects = [
        table.body.str.contains(words) for words in ("xport", "personal data", "coupon|voucher")
    ]
    assert pairwise_f1(np.transpose(subjects), found).max(axis=1).min() > 0.8
    assert not found[table.body.isin(["Not sure", "No comment", "Nothing to add"])].any()


def test_a_stock_sentence_gives_no_torn_phrase():
    texts, _ = tickets(300, 4)
    stock = "Quill is full featured office productivity software. "
    texts = [stock + text for text in texts[:40]] + texts[40:]
    phrases = LabelMaker(texts).label("quill").phrases
    assert {"Quill", "office", "productivity"} <= set(phrases)
    assert not [phrase for phrase in phrases if " " in phrase and phrase in stock]


def test_the_sample_is_bounded_and_joins_texts_that_differ_in_no_word(monkeypatch):
    texts = ["Order 12 is late!", "order 345 is  late", "Order A12 is late", "", "?!"]
    assert sorted(map(sorted, sample.distinct_sample(texts))) == [[0, 1], [2]]
    monkeypatch.setattr(sample, "MAX_ROWS", 50)
    texts = [f"text{number}" for number in range(500)]
    before, after = (sample.distinct_sample(each) for each in (texts[:490], texts))
    assert len(after) == 50
    assert sum(rows in before for rows in after) >= 45


def test_avoided_subjects_do_not_return_under_any_name(model, data):
    rejected = replace(model.latent_labels_[model.latent_names_.index("refund")], name="renamed")
    texts, tags = tickets(400, 3)
    later = clone(model).fit(texts, tags.drop(columns=HIDDEN), avoid=[rejected])
    assert set(later.latent_names_[:2]) == {"gift card", "privacy"}
    assert pairwise_f1(tags[["refund"]], later.predict_latent(texts)).max() < 0.5


def test_nothing_near_a_rejected_label_returns(data):
    texts, tags = tickets(400, 3)
    maker = LabelMaker(texts)
    # Both hold only a part of their subject's rows.
    rejected = [
        replace(maker.label("reimburse"), name="x"),
        replace(maker.label("balance"), name="gift"),
    ]
    later = PhraseDiscovery(6, random_state=0).fit(
        texts, tags.drop(columns=HIDDEN), rejected=rejected
    )
    assert later.latent_names_[0] == "privacy"
    assert not {"refund", "gift card"} & set(later.latent_names_)


def test_accepted_labels_count_as_known_but_are_not_predicted(model, data):
    texts, known, _ = data
    accepted = model.latent_labels_[:1]
    later = clone(model).fit(texts, known, accepted=accepted)
    as_column = known.assign(**{accepted[0].name: model.predict_latent(texts)[:, 0]})
    assert later.latent_labels_ == clone(model).fit(texts, as_column, accepted).latent_labels_
    twice = clone(model).fit(texts, as_column, accepted=accepted)
    assert later.latent_labels_ == twice.latent_labels_
    assert set(later.latent_names_[:2]) == set(HIDDEN) - {accepted[0].name}
    assert np.array_equal(later.predict(texts), model.predict(texts))


def test_a_subject_inside_a_known_tag_is_proposed(data):
    texts, known, hidden = data
    known = known.assign(money=known.invoice | hidden.refund | hidden["gift card"])
    model = PhraseDiscovery(3, random_state=0).fit(texts, known)
    assert set(model.latent_names_) == set(HIDDEN)


def test_a_broad_subject_without_one_word_is_found():
    rng = np.random.default_rng(0)
    syllables = [first + second for first in "bdfgklmprs" for second in ("ax", "ox", "ux", "ix")]
    words = np.array([one + other for one in syllables[:15] for other in syllables[20:]])
    tags = rng.random((600, 5)) < 0.35
    by_tag, common = words[:75].reshape(5, -1), words[200:]
    texts = [
        " ".join(
            rng.permutation(
                [*rng.choice(common, 6), *(w for own in by_tag[row] for w in rng.choice(own, 3))]
            )
        )
        for row in tags
    ]
    model = PhraseDiscovery(1, random_state=0).fit(texts, tags[:, :4])
    assert matthews_corrcoef(tags[:, 4], model.predict_latent(texts)[:, 0]) > 0.7


def test_neither_markup_nor_a_function_word_names_a_label():
    texts, tags = tickets(400, 0)
    additions = [
        "h5. {}\n{{noformat}} [~jsmith]",
        "{}\n\n-----Original Message-----\nFrom: Helpdesk\nSent: Monday\nSubject: RE: ",
        "```console\n{}\n```\n![](uploads/screenshot.png)",
        "Ich habe das nicht, und wir sind es auch nicht. {}",
        "Je vous ai dit que nous ne sommes pas. {}",
        *["{}"] * 3,
    ]
    texts = [additions[row % 8].format(text) for row, text in enumerate(texts)]
    model = PhraseDiscovery(20, random_state=0).fit(texts, tags.drop(columns=HIDDEN))
    shown = " ".join(phrase for label in model.latent_labels_ for phrase in label.phrases)
    added = set(re.findall(r"\w+", " ".join(additions).lower()))
    assert not added & set(shown.lower().split())
    assert set(HIDDEN) <= set(model.latent_names_[:5])


def test_words_that_only_look_like_markup_stay():
    text = "Send it to: nobody. The date is wrong, [sic] ```inline``` and {braces} at 5 h. Subjects"
    assert markup_of(text) == ""


def test_labels_and_models_survive_storage(model, data, tmp_path):
    write_record(tmp_path / "labels", model.latent_labels_)
    labels = read_record(tmp_path / "labels")
    assert labels == model.latent_labels_
    scores = model.predict_latent_scores(data[0])
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_latent_scores(data[0]), scores
    )
    np.testing.assert_allclose(score_labels(labels[1:2], data[0][5:6]), scores[5:6, 1:2], rtol=1e-6)


def test_a_stored_label_s_score_follows_its_formula():
    label = TextLabel("x", (), "english", {"card": 2.0, "gift card": 1.0}, (1.0, -1.0), -1.5)
    # Tokens: Gift, cards, the comma, card, and the end of the text.
    mention = 1 + 4 * np.exp(-np.arange(4) / 20)
    log_odds = 2 * np.sqrt((mention[1] + mention[3]) / 15) + np.sqrt(mention[0] / 15) + 0.25 - 1.5
    score = score_labels([label], ["Gift cards, card"], np.array([[0.5, 0.25]]))
    assert score[0, 0] == pytest.approx(1 / (1 + np.exp(-log_odds)))
    with pytest.raises(ValueError, match="'x' needs embeddings of 2 numbers"):
        score_labels([label], ["card"])


def test_ready_made_vectors_reach_rows_that_lack_the_words():
    texts, tags = tickets(400, 0)
    model = PhraseDiscovery(3, random_state=0)
    model.fit(Texts(texts, subject_vectors(tags, 0)), tags.drop(columns=HIDDEN))
    scores = model.predict_latent_scores(Texts([""] * 400, subject_vectors(tags, 1)))
    for name, column in zip(model.latent_names_, scores.T, strict=True):
        assert np.corrcoef(np.log(column), tags[name])[0, 1] > 0.7


def test_examples_serve_beside_ready_made_vectors(data):
    texts, _, hidden = data
    vectors = np.random.default_rng(0).normal(size=(len(texts), 8)).astype(np.float32)
    examples = [text for text, row in zip(texts, hidden.privacy, strict=True) if row][:5]
    label = LabelMaker(texts, vectors=vectors).label("a name of mine", examples)
    assert f1_score(hidden.privacy, score_labels([label], texts, vectors)[:, 0] > 0.5) > 0.8


@pytest.mark.parametrize("examples", [[], ["my card is lost"]])
def test_a_label_for_texts_without_words(examples):
    label = LabelMaker(["!", "!!", "?"] * 10).label("card", examples)
    assert (score_labels([label], ["!", "my card"])[:, 0] > 0.5).tolist() == [False, True]


def test_examples_do_not_bring_all_rows_of_their_broad_subject():
    rng = np.random.default_rng(0)
    subjects = [
        [f"{stem}{letter}" for letter in "bcdfghjklm"] for stem in ("zab", "zeb", "zib", "zob")
    ]
    texts = [" ".join(rng.choice(subjects[row % 4], 6)) for row in range(1200)]
    texts[0] += " quill"
    label = LabelMaker(texts).label("quill", texts[:12:4])
    (members,) = np.nonzero(score_labels([label], texts)[:, 0] > 0.5)
    assert len(members) == 45
    assert not (members % 4).any()


def test_labels_from_a_name_or_from_examples(data):
    maker = LabelMaker(data[0])
    texts, tags = tickets(200, 1)
    examples = [text for text, row in zip(data[0], data[2].privacy, strict=True) if row][:5]
    labels = [maker.label("Gift_Cards"), maker.label("a name of mine", examples)]
    found = score_labels(labels, texts) > 0.5
    assert f1_score(tags["gift card"], found[:, 0]) > 0.9
    assert f1_score(tags["privacy"], found[:, 1]) > 0.8
    assert "privacy" in labels[1].phrases[:2]


def test_a_name_s_namespace_is_left_aside(data):
    maker = LabelMaker(data[0])
    assert maker.label("invoice: refund") == replace(maker.label("refund"), name="invoice: refund")


def test_a_name_brings_in_its_synonyms(data, embedder):
    weights = LabelMaker(data[0], embedder).label("passcode").weights
    assert set(sorted(weights, key=weights.get)[-2:]) == {"passcod", "password"}
    assert weights["password"] == pytest.approx(weights["passcod"], rel=0.2)


def test_a_name_that_no_row_holds_yet_finds_later_rows(data):
    label = LabelMaker(data[0]).label("mortgage")
    assert not (score_labels([label], data[0]) > 0.5).any()
    assert score_labels([label], ["my mortgages are a problem"])[0, 0] > 0.5


def test_the_real_embedder_names_subjects_and_knows_synonyms(embedder):
    texts, tags = tickets(200, 0)
    model = PhraseDiscovery(3, embedder=embedder, random_state=0)
    assert set(model.fit(texts, tags.drop(columns=HIDDEN)).latent_names_) == set(HIDDEN)
    label = LabelMaker(texts[:60], embedder).label("shipping")
    texts, tags = tickets(100, 1)
    found = model.predict_latent(texts)
    assert pairwise_f1(tags[HIDDEN], found).max(axis=1).min() > 0.8
    scores = score_labels([label], texts, embedder.transform(texts))[:, 0]
    assert roc_auc_score(tags["parcel"], scores) > 0.9


@pytest.mark.parametrize(
    ("subjects", "openings", "endings"),
    [
        (
            "信用卡 退款申请 密码重置 物流配送 优惠券",
            "你好 请问 我想了解 昨天 麻烦看看 关于",
            "有问题 怎么办 出错了 还没好 能帮忙吗 的情况",
        ),
        (
            "クレジットカード 返金手続き パスワード 配送状況 領収書",
            "すみません、 昨日から 私の 今月の お客様の 新しい",
            "について教えて が使えません を確認したい はどこですか に問題あり も変更できますか",
        ),
        (
            "บัตรเครดิต คืนเงิน รหัสผ่าน จัดส่งสินค้า คูปองส่วนลด",
            "สวัสดี อยากถามเรื่อง เมื่อวาน ช่วยดู ขอสอบถาม ตอนนี้",
            "มีปัญหา ทำอย่างไร ใช้ไม่ได้ หน่อยครับ ด้วยค่ะ ยังไม่เสร็จ",
        ),
    ],
    ids=["chinese", "japanese", "thai"],
)
def test_scripts_without_spaces_get_whole_names(subjects, openings, endings):
    subjects = subjects.split()
    texts = [a + b + c for b in subjects for a in openings.split() for c in endings.split()]
    known = np.array([[subject in text for subject in subjects[:3]] for text in texts])
    model = PhraseDiscovery(2, random_state=0).fit(texts, known)
    assert set(model.latent_names_) == set(subjects[3:])


def test_a_few_dozen_rows():
    texts, tags = tickets(45, 0)
    model = PhraseDiscovery(20, random_state=0).fit(texts, tags.drop(columns=HIDDEN))
    assert (pairwise_f1(tags[HIDDEN], model.predict_latent(texts)[:, :5]).max(axis=1) > 0.7).all()


@pytest.mark.parametrize(
    "texts", [["", None, ""], ["one", "two", "three"], ["same text"] * 3, ["1", "...", "2 3"]]
)
def test_texts_with_no_subject_give_no_label(texts):
    model = PhraseDiscovery().fit(texts, [[1], [0], [0]])
    assert model.predict_latent(texts).shape == (3, 0)
    assert model.top_features() == []
    assert np.isfinite(model.predict_scores(texts)).all()


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (PhraseDiscovery(-1), ["a", "b"], "n_latent must be an integer"),
        (PhraseDiscovery(embedder="MiniLM"), ["a", "b"], "embedder must have a method transform"),
        (PhraseDiscovery(), np.eye(2), "Expected texts"),
        (KMeansDiscovery(), ["a", "b"], "needs embeddings"),
    ],
)
def test_bad_input_is_refused_by_name(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, [[0], [1]])


def test_k_means_keeps_the_clusters_that_repeat_no_known_tag():
    texts, tags = tickets(400, 0)
    single = tags.sum(axis=1) == 1
    X, tags = Texts(texts, subject_vectors(tags, 0))[single.to_numpy()], tags[single]
    model = KMeansDiscovery(3, spare=2, random_state=0).fit(X, tags.drop(columns=HIDDEN))
    f1 = pairwise_f1(tags[HIDDEN], model.predict_latent(X))
    np.testing.assert_array_equal(f1.max(axis=1), 1)
    assert "refund" in model.latent_names_[f1[1].argmax()]
    assert (model.predict(X) == tags.drop(columns=HIDDEN)).all(axis=None)


def test_the_threshold_is_tuned_with_groups_and_near_duplicates_held_out_whole(monkeypatch):
    texts, tags = tickets(90, 3)
    texts[1] = f"{texts[0]} {texts[2]} thanks"
    texts[3] = f"{texts[1]} again"
    customers, folds = np.arange(90) // 2, []

    def spy(*arguments):
        folds.extend(parts := threshold_folds(*arguments))
        return parts

    monkeypatch.setattr("labelfold.selection.held_out.threshold_folds", spy)
    PhraseDiscovery(0, random_state=0).fit(texts, tags, groups=customers)
    rows = np.array([each[0] for each in sample.distinct_sample(texts)])
    assert len(folds) == 3
    for train, held in folds:
        assert set(customers[rows[train]]).isdisjoint(customers[rows[held]])
        assert (1 in rows[held]) == (3 in rows[held])

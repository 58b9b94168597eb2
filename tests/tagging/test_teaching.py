import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit

from labelfold.numerics.teaching.learner import Evidence
from labelfold.tagging import Tagger
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description
from labelfold.tagging.model.tags import Answer, Tag
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.held_out import HeldOut
from labelfold.tagging.scoring.teacher import Teacher
from tests.tagging.commands import DISCOVER, decide, exported, f1, labelfold, proposal_on, table


def added(name, answers=()):
    return Tag(f"added:{name}", name, "active", Description(name), answers=dict(answers))


def test_answers_widen_a_label_to_rows_that_were_not_asked_about(found):
    teacher = Project.open(found).teacher
    truth = np.array(["export" in text or "discount" in text for text in teacher.rows.texts])
    tag = added("export")

    def members():
        return teacher.probabilities(tag) > teacher.model(tag).threshold

    before = members()
    for _ in range(40):
        row = teacher.question(tag)
        assert row not in tag.answers
        tag.answers[row] = Answer(bool(truth[row]), "question")
    unasked = ~np.isin(np.arange(len(truth)), list(tag.answers))
    assert f1(members()[unasked], truth[unasked]) > f1(before[unasked], truth[unasked]) + 0.1


def test_answers_reach_rows_that_share_only_a_known_tag_with_the_answered_ones():
    rows = Rows(pd.DataFrame({"text": [f"alone{n}" for n in range(400)]}), ["text"])
    topics = np.arange(400) % 10
    chances = sparse.csr_array(0.9 * np.eye(10)[topics])
    tag = added("unseen", {row: Answer(row % 10 == 3, "question") for row in range(40)})
    with_known = Teacher(rows, None, chances.__getitem__).probabilities(tag)[40:]
    alone = Teacher(rows, None).probabilities(tag)[40:]
    assert with_known[topics[40:] == 3].min() > 3 * with_known[topics[40:] != 3].max()
    assert np.ptp(alone) < 1e-3


@pytest.mark.parametrize("removes_known_tags", [False, True])
def test_new_rows_are_scored_as_own_rows_with_the_same_known_tags(found, removes_known_tags):
    decide("add", "export")
    tickets = table("tickets.csv")
    for key, text in tickets[["id", "body"]].values[:60]:
        value = "yes" if "export" in text or "login" in text else "no"
        decide(value, "export", id=key, chosen_by="question")
    for name in Tagger.load(found).tags * removes_known_tags:
        if name != "export":
            decide("reject", name)
    project = Project.open(found)
    tag, known, rows = project.tagset.by_id["added:export"], project.fit.known, project.rows
    teacher, new = project.teacher, Tagger.load(found).predict_proba(rows.texts)["export"]
    # The page must not see what the model of the known tags remembers of its own rows.
    assert (teacher.known(np.arange(len(rows))) != project.fit.held_out.probabilities).nnz == 0
    start, correction = (
        teacher.scoring.start(teacher.scorer(tag.scorer)),
        teacher.model(tag).correction,
    )
    seen, blank = sparse.csr_array(known.probabilities(rows)), 0 * teacher.known(teacher.sampled)
    expected, unaided = (
        expit(Evidence(teacher.whitened(rows, each), start).corrected(correction))
        for each in (seen, blank)
    )
    assert_allclose(new, expected, atol=1e-4)
    assert abs(new - unaided).max() > 0.05


def test_rows_that_the_known_tags_were_not_learnt_from_are_predicted(found):
    fit = Project.open(found).fit
    learnt, wanted = np.arange(2, 40, 2), np.array([5, 2, 0, 38, 39, 4, 100])
    held_out = HeldOut(learnt, fit.held_out.labels[learnt], fit.held_out.probabilities[learnt])
    predicted = fit.known.probabilities(fit.rows.take(wanted))
    expected = np.where(
        np.isin(wanted, learnt)[:, None],
        fit.held_out.probabilities[wanted].toarray(),
        predicted * (predicted >= 0.02),
    )
    assert_allclose(held_out.chances(fit.known, fit.rows, wanted).toarray(), expected, atol=1e-6)


def test_a_yes_to_a_merged_tag_does_not_mislead_its_other_part(found):
    decide("merge", proposal_on("discount"), into="billing")
    before, tickets = exported(), table("tickets.csv").set_index("id")
    key = tickets.index[tickets["body"].str.fullmatch(r"I was billed[^.]*\. Please help\.")][0]
    decide("yes", "billing", id=key)
    assert exported().drop(key).equals(before.drop(key))


@pytest.mark.parametrize("n_answers", [1, 5])
def test_a_yes_on_missed_rows_does_not_flood_a_tag(found, n_answers):
    decide("add", "morning")
    before = exported().map(lambda tags: "morning" in tags)
    tickets = table("tickets.csv").set_index("id")
    missed = tickets.index[tickets["body"].str.startswith("Hello") & ~before][:n_answers]
    for key in missed:
        decide("yes", "morning", id=key)
    after = exported().map(lambda tags: "morning" in tags)
    assert after[missed].all()
    assert before.sum() < after.sum() < 2 * before.sum()


def test_a_spot_check_teaches_nothing(found):
    teacher = Project.open(found).teacher
    taught = {0: Answer(True), 1: Answer(False, "question")}
    checks = {row: Answer(True, "check") for row in range(2, 30)}
    expected = teacher.probabilities(added("export", taught))
    assert_array_equal(teacher.probabilities(added("export", taught | checks)), expected)


def test_there_is_a_question_until_no_row_is_left(found):
    teacher = Teacher(Project.open(found).rows.take(np.arange(12)), None)
    tag = added("a name that no row holds")
    while (row := teacher.question(tag)) is not None:
        tag.answers[row] = Answer(False, "question")
    assert len(tag.answers) == len(set(teacher.rows.texts))


def test_a_large_table_gives_one_model_whether_or_not_all_its_rows_are_scored(found, monkeypatch):
    monkeypatch.setattr("labelfold.tagging.scoring.teacher._SAMPLE", 200)
    rows = Project.open(found).rows
    tag = added("export", {r: Answer(r % 3 == 0, ("person", "question")[r % 2]) for r in range(20)})
    for_page, for_apply = Teacher(rows, None), Teacher(rows, None)
    for_page.warm_up()
    model = for_apply.model(tag)
    assert "features" not in vars(for_apply.scoring)
    assert_allclose(for_apply.scoring.probabilities(model), for_page.probabilities(tag), atol=1e-5)


def test_answers_correct_a_known_tag_at_once_and_count_only_once(found):
    texts = ["Erase my personal data, as GDPR requires.", "My voucher is expired at checkout."]

    def chances():
        tagger = Tagger.load(found)
        return np.asarray(tagger.predict_proba(texts))[:, tagger.tags.index("login")]

    def size():
        return sum("login" in tags for tags in Tagger.load(found).predict(tickets["body"].tolist()))

    tickets = table("tickets.csv")
    before, size_before = chances(), size()
    for key in tickets.query("tags == '' and body.str.contains('Erase')")["id"][:5]:
        decide("yes", "login", id=key)
    gain = chances() / before
    assert gain[0] > 3
    assert gain[1] < 1.5
    assert size() <= 1.5 * size_before + 15

    labelfold(f"{DISCOVER} --n-latent 1")
    known, rows = (project := Project.open(found)).fit.known, project.rows.with_texts(texts)
    assert_allclose(chances(), known.probabilities(rows)[:, known.output_of["file:login"]], 1e-5)

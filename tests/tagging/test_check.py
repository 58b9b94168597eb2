import numpy as np
import pytest

from labelfold.stats.intervals import anytime_interval
from labelfold.tagging import Tagger
from labelfold.tagging.audit.check import Check, Frame
from labelfold.tagging.model.tags import Answer, Tag
from labelfold.tagging.project import Project
from labelfold.tagging.views.review.server import create_app
from labelfold.tagging.views.review.session import Session
from tests.browser import driven_page
from tests.tagging.commands import DISCOVER, decide, labelfold, table
from tests.tagging.reviewing import FOUND, click, made, press, served, settle

COUPON = ["My coupon gives no discount at checkout."]


def named(project, name):
    return next(tag for tag in project.tags if tag.name == name)


def answer(name, n_answers, is_true, side="inside"):
    """Answer the rows that the page would ask about."""
    project = Project.open(FOUND)
    for _ in range(n_answers):
        tag = named(project, name)
        row = getattr(project.check(tag), side).next_row
        kind = "yes" if is_true(project.rows.texts[row]) else "no"
        project = project.decide(project.decision(kind, tag, row, chosen_by="check"))
    return project, named(project, name)


@pytest.mark.parametrize("truth", [0.42, 0.75])
def test_a_person_who_stops_when_it_looks_good_is_not_flattered(truth):
    rng, rows, holds, passes = np.random.default_rng(0), np.arange(200), [], []
    for is_true in rng.random((100, 200)) < truth:
        tag, frame = Tag("added:x", "x", "active"), Frame(rng.permutation(rows), rows)
        while True:
            check = Check.of(tag, frame, rows, rows < 150, rows < 150)
            n_yes, n_answers, _, row = check.inside
            if n_answers == 40 or (n_answers >= 5 and n_yes / n_answers > truth + 0.1):
                break
            tag.answers[row] = Answer(bool(is_true[row]), "check")
        holds.append(check.precision.low <= truth <= check.precision.high)
        passes.append((quality := check.judge(150, None)) and quality.verdict == "unattended")
    assert np.mean(holds) >= 0.95
    assert not any(passes)


def test_only_an_unbroken_run_of_blind_answers_counts():
    rows = np.arange(20)
    answers = {row: Answer(True, "check") for row in (0, 2, 4, 10)}
    answers |= {6: Answer(True, "question"), 17: Answer(False, "person")}
    tag = Tag("added:x", "x", "active", answers=answers)
    check = Check.of(tag, Frame(rows, rows // 2), rows, rows < 20, rows < 20)
    assert check.inside == (3, 3, 8, 8)
    assert check.precision.low == pytest.approx(anytime_interval(3, 3).low * 8 / 9)


def test_a_row_that_taught_a_child_is_not_drawn_for_its_parent():
    rows, parent = np.arange(5), Tag("file:a", "a", "active")
    child = Tag("added:b", "b", "active", parent=parent, answers={0: Answer(True, "question")})
    check = Check.of(parent, Frame(rows, rows), rows, rows < 5, rows < 5, [child])
    assert check.inside == (0, 0, 4, 1)


def test_a_check_gives_a_new_tag_its_verdict_and_teaches_nothing(found):
    decide("add", "discount")
    before = Tagger.load(found)
    assert before.predict(COUPON, min_precision=0.8) == [[]]
    project, tag = answer("discount", 26, lambda text: "discount" in text)
    assert project.quality[tag][1:] == (1, None, None, "unattended")
    tagger = Tagger.load(found)
    assert tagger.predict_proba(COUPON).equals(before.predict_proba(COUPON))
    assert tagger.predict(COUPON, min_precision=0.8) == [["discount"]]
    assert "discount" in tagger.withheld(0.95)
    project, tag = answer("discount", 30, lambda text: "parcel" in text or "app" in text, "outside")
    assert project.quality[tag].recall < 0.5
    assert project.quality[tag].verdict != "unattended"


def test_a_check_overrules_the_files_tags_and_no_fit_learns_from_it(found):
    before = Tagger.load(found)
    assert "login" not in before.withheld(0.8)
    answer("login", 12, lambda text: False)
    labelfold(DISCOVER)
    assert table("found/tags.csv").set_index("tag")["verdict"]["login"] == "unreliable"
    assert "login" in Tagger.load(found).withheld(0.8)
    assert Tagger.load(found).predict_proba(COUPON).equals(before.predict_proba(COUPON))
    decide("merge", "crash", into="login")
    project = Project.open(FOUND)
    assert project.check(named(project, "login")).inside.n_answers == 0


def test_a_removed_tag_asks_nothing(found):
    decide("reject", "login")
    page = create_app(Session(found), "secret").test_client().get("/secret/check?label=file:login")
    assert "is removed" in page.text
    assert "Is this about" not in page.text


def test_in_a_browser(found):
    decide("add", "discount")
    with served() as address, driven_page() as page:
        page.goto(f"{address}tags")
        page.get_by_role("row").filter(has_text="discount").get_by_role(
            "link", name="Check"
        ).click()
        page.get_by_role("heading", name="Check discount").wait_for()
        settle(page)
        question, result, seen = page.locator(".question"), page.locator("#result"), set()
        assert "unverified" in result.inner_text()
        for _ in range(8):
            assert question.locator("mark, .chip, a").count() == 0
            seen.add(question.locator(".passage").inner_text())
            press(page, "n")
        assert len(seen) == 8
        assert f"0.00, between 0.00 and {anytime_interval(0, 8).high:.2f}" in result.inner_text()
        assert "unreliable" in result.inner_text()
        press(page, "u")
        click(page, "Yes")
        assert "0.12, between" in result.inner_text()
        page.get_by_role("link", name="Ask about those too").click()
        page.get_by_role("link", name="Ask only about precision").wait_for()
    assert [each.chosen_by for each in made()[1:]] == ["check"] * 8

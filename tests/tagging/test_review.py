import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from html import unescape
from itertools import product

import pytest
from playwright.sync_api import expect

from labelfold.errors import ConfigError
from labelfold.tagging.views.review.pages import PAGES
from labelfold.tagging.views.review.passages import Marker
from labelfold.tagging.views.review.server import create_app
from labelfold.tagging.views.review.session import Session
from tests.browser import driven_page
from tests.tagging.commands import (
    DISCOVER,
    PROGRAM,
    decide,
    exported,
    f1,
    labelfold,
    proposal_on,
    table,
)
from tests.tagging.reviewing import form, made, settle, tag

MARKUP = "see <img src=x onerror=alert(1)> here"


@pytest.fixture
def client(found):
    return create_app(Session(found), "secret").test_client()


@contextmanager
def server():
    """The address of a running ``labelfold review``, which is killed without warning."""
    command = [*PROGRAM, "review", "found", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[1]
        finally:
            process.kill()


def test_the_whole_job_in_a_browser(found):
    export, privacy, coupon = map(proposal_on, ["export", "personal", "discount"])
    tickets = table("tickets.csv").set_index("id")
    with driven_page() as page:

        def saved(words):
            expect(page.locator("footer")).to_contain_text(words)

        def press(key):
            n_lines = len(made()) + (-1 if key == "u" else 1)
            page.keyboard.press(key)
            expect(page.get_by_role("link", name="Decisions")).to_have_text(f"Decisions {n_lines}")
            settle(page)

        with server() as address:
            page.goto(address)
            card = page.locator(".card", has=page.get_by_text(export, exact=True))
            card.get_by_role("button", name="Accept", exact=True).click()
            saved("Accepted")
            page.locator("td a").first.click()
            expect(page.locator("mark").first).to_be_visible()
            page.get_by_label("Name").fill(MARKUP)
            page.get_by_role("button", name="Rename").click()
            expect(page.locator("h1")).to_contain_text(MARKUP)
            page.get_by_label("Threshold").fill("0.15")
            expect(page.locator("#boundary")).to_contain_text("0.15, not saved yet")
            page.get_by_role("button", name="Save threshold").click()
            saved("to 0.15")

            page.goto(f"{address}label?label={tag(coupon).id}")
            page.get_by_label("Merge into").select_option(label="billing")
            page.get_by_role("button", name="Merge").click()
            expect(page.locator("h1")).to_contain_text("billing")
            page.goto(f"{address}label?label={tag(privacy).id}")
            press("a")
            press("u")
            press("r")

            page.get_by_role("link", name="Add a tag").click()
            page.get_by_label("Name").fill("urgent")
            page.get_by_label("Search all rows").fill("is urgent")
            page.keyboard.press("Enter")
            page.get_by_role("checkbox").first.check()
            page.get_by_role("button", name="Add the tag").click()
            page.get_by_role("link", name="Teach").click()
            answers = {}
            for _ in range(4):
                key = page.locator(".question .id").inner_text()
                answers[key] = "urgent" in tickets["body"][key]
                press("y" if answers[key] else "n")
            page.get_by_role("link", name="Missing").click()
            lacking = page.locator(".question .id").inner_text()
            lost = page.locator(".question h2 bdi").inner_text()
            press("y")
        page.keyboard.press("y")
        expect(page.get_by_role("alert")).to_contain_text("labelfold is not answering")
        with server() as address:
            page.goto(f"{address}history")
            kinds = [text.split()[0] for text in page.locator("td.content").all_inner_texts()]
            assert kinds[:4:-1] == ["Accepted", "Renamed", "Set", "Merged", "Rejected", "Added"]
            assert len(kinds) == 11

    tags = exported()
    assert len(answers) == 4
    assert {key: "urgent" in tags[key] for key in answers} == answers
    assert lost in tags[lacking]
    assert lost not in tickets["tags"][lacking]
    labelfold("apply found tickets.csv --out applied.csv")
    applied = table("applied.csv").set_index("id")["predicted_tags"].str.split("; ")
    proposed = table("found/assignments.csv").set_index("id")
    for given in (tags, applied):
        for label, name in [(export, MARKUP), (coupon, "billing")]:
            assert {name in names for names in given[proposed[label] == 1]} == {True}
        is_urgent = given.map(lambda names: "urgent" in names)
        assert f1(is_urgent, tickets["body"].str.contains("urgent")) > 0.7
    assert set().union(*tags) == {
        "billing",
        "login",
        "refund",
        "shipping",
        "crash",
        "urgent",
        MARKUP,
    }


def test_a_key_works_as_soon_as_its_question_shows(found):
    with driven_page() as page, server() as address:

        def deliver_late(route):
            page.wait_for_timeout(1000)
            route.continue_()

        page.route("**/review.js", deliver_late)
        page.goto(f"{address}missing", wait_until="commit")
        page.locator(".question").wait_for()
        page.keyboard.press("y")
        expect(page.locator("footer")).to_contain_text("Saved")
    assert [decision.decision for decision in made()] == ["yes"]


@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/", {}, 403),
        ("/secre/", {}, 403),
        ("/secret/", {"Host": "other.invalid"}, 400),
        ("/secret/", {"Origin": "http://other.invalid"}, 403),
        ("/secret/", {"Origin": "http://localhost:1"}, 403),
        ("/secret/", {"Origin": "null"}, 403),
        ("/secret/", {"Origin": "http://localhost"}, 303),
    ],
)
def test_only_the_page_itself_is_served(client, found, path, headers, status):
    response = client.post(path, headers=headers, data=form("reject", "login"))
    assert response.status_code == status
    assert len(made()) == (status == 303)


def test_every_page_shows_users_text_as_text(found):
    tickets = table("tickets.csv")[:200]
    tickets["tags"] = tickets["tags"].str.replace("login", MARKUP)
    tickets.assign(id=MARKUP + tickets["id"], body=tickets["body"] + MARKUP).to_csv("tickets.csv")
    labelfold(f"{DISCOVER} --n-latent 2 --replace")
    decide("merge", proposal_on("export"), into=MARKUP)
    client = create_app(Session(found), "secret").test_client()
    client.post("/secret/", data=form("yes", MARKUP, row=0))
    for address, words in product([*PAGES, "/footer"], ["<img", "see"]):
        page = client.get(f"/secret{address}", query_string={"label": tag(MARKUP).id, "q": words})
        assert page.status_code == 200
        assert "<img" not in page.text
        assert MARKUP in unescape(page.text)


def test_a_tab_that_is_out_of_date_does_no_harm(client, found):
    stale = [
        form("reject", "login"),
        form("reject", "billing"),
        form("merge", "crash", other=form("reject", "billing")["tag"]),
        form("move", "crash", parent=form("reject", "login")["tag"]),
        form("no", "crash", row=3),
    ]
    decide("merge", "login", into="billing")
    decide("yes", "crash", row=4)
    for fields in [
        *stale,
        form("yes", "billing", row=3) | {"row": 4},
        form("yes", "billing", row=3) | {"row": 10**6},
        form("rename", "crash", name=" Billing"),
        form("rename", "crash", name="new_5"),
        form("merge", "crash", other=""),
        form("threshold", proposal_on("export"), threshold="nan"),
        form("threshold", "crash", threshold="0.3"),
        {"undo": "gone"},
        {"redo": "gone"},
        {"more": "0"},
    ]:
        response = client.post("/secret/", data=fields)
        assert response.status_code == 409
        assert 'role="alert"' in response.text
    assert len(made()) == 2


def test_failures_say_what_to_do(client, found, monkeypatch):
    def fail(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", fail)
    response = client.post("/secret/", data=form("reject", "login"))
    assert "Nothing was saved: No space left" in response.text
    (found / "decisions.jsonl").write_text("accept new_1\n")
    assert "line 1: Invalid JSON" in client.get("/secret/").text
    assert "Try again" in client.get("/secret/").text
    assert "Try again" not in client.get("/secret/nowhere").text


def test_a_card_names_the_tag_that_most_of_its_rows_have(client):
    def card():
        (html,) = (c for c in client.get("/secret/").text.split("<section") if f">{export}<" in c)
        return re.sub("<[^>]+>", "", html)

    export = proposal_on("export")
    assert "of these rows have" not in card()
    decide("add", "spreadsheet export", examples=["The CSV export is empty."])
    assert re.search(r"\d+% of these rows have spreadsheet export", card())


def test_a_short_passage_keeps_columns_apart_and_words_whole(found):
    tickets = table("tickets.csv")[:60].assign(title="Dear support")
    tickets["body"] += " This is another sentence." * 12 + " Regards from Zanzibar."
    tickets.to_csv("long.csv")
    labelfold("discover long.csv --text title --text body --n-latent 1 --out long")
    marker = Marker(Session(found.with_name("long")).findings(), query="Zanzibar")
    for row, body in enumerate(tickets["body"]):
        pieces = marker.passage(row, 150).pieces
        shown = "".join(piece for piece, _ in pieces)
        assert shown.startswith("Dear support — ")
        assert ("Zanzibar", True) in pieces
        assert set(shown.split()[3:]) - set(body.split()) == {"…"}


def test_a_new_fit_shows_without_a_restart(client):
    assert client.get("/secret/").text.count("<h3>") > 1
    labelfold(f"{DISCOVER} --n-latent 1")
    assert client.get("/secret/").text.count("<h3>") == 1


def test_a_port_in_use_is_named(found):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(ConfigError, match="--port"),
    ):
        labelfold(f"review found --no-browser --port {taken.getsockname()[1]}")


def test_a_folder_that_is_made_anew_shows_without_a_restart(client, found):
    shutil.rmtree(found)
    labelfold(f"{DISCOVER} --n-latent 1")
    assert client.get("/secret/").text.count("<h3>") == 1


def test_an_undo_that_a_later_decision_hides_says_so(client):
    decide("rename", "login", to="access")
    decide("rename", "access", to="sign-in")
    decide("add", "urgent")
    decide("yes", "urgent", row=1)
    for decision, effect in zip(made()[::2], ["changes nothing", "no effect"], strict=True):
        response = client.post("/secret/history", data={"undo": decision.token})
        assert effect in response.text
    assert len(made()) == 4


def test_the_tag_list_replaces_no_input(found):
    with pytest.raises(ConfigError, match="is an input"):
        labelfold("export found --out-tag-list tickets.csv")


def test_a_redo_cancels_no_later_decision(client, found):
    export = proposal_on("export")
    decide("reject", "login")
    decide("reject", "crash")
    client.post("/secret/", data=form("accept", export))
    token = made()[-1].token
    client.post("/secret/", data={"undo": token})
    (found / "decisions.jsonl").write_text("")
    decide("reject", export)
    question = client.post("/secret/", data={"redo": token}).text
    (confirmed,) = re.findall(r'name="confirmed" value="(\w+)"', question)
    client.post("/secret/", data={"redo": token, "confirmed": confirmed})
    assert [decision.decision for decision in made()] == ["accept", "reject"]

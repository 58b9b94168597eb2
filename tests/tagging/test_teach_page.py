import re

from playwright.sync_api import expect

from labelfold.tagging.views.review.server import create_app
from labelfold.tagging.views.review.session import Session
from tests.browser import driven_page
from tests.tagging.commands import decide, exported, table
from tests.tagging.reviewing import made, press, served, tag


def rows_with(name):
    return {key for key, tags in exported().items() if name in tags}


def test_the_page_shows_the_rows_that_an_answer_has_moved(found):
    decide("add", "spreadsheet")
    texts = table("tickets.csv").set_index("id")["body"]
    with served() as address, driven_page() as page:
        page.goto(f"{address}teach?label={tag('spreadsheet').id}")
        expect(page.locator("#change")).to_have_count(0)
        after = rows_with("spreadsheet")
        for _ in range(10):
            key = page.locator(".question .id").inner_text()
            press(page, "y" if "export" in texts[key] else "n")
            assert (made()[-1].id, made()[-1].chosen_by) == (key, "question")
            before, after = after, rows_with("spreadsheet")
            gained, lost = after - before - {key}, before - after - {key}
            if gained or lost:
                break
            expect(page.locator("#change")).to_contain_text("moved no other row")
        expect(page.locator("#change")).to_contain_text(f"brought in {len(gained)} other")
        expect(page.locator("#change")).to_contain_text(f"took out {len(lost)}.")

        page.get_by_role("link", name="See which").click()
        shown = {"gained": set(), "lost": set()}
        while True:
            expect(page.locator("h1")).to_contain_text("Changes")
            for line in page.locator("#moved tr").all_inner_texts():
                shown[line.split()[0]].add(line.split()[1])
            if not (further := page.get_by_role("link", name="Next")).count():
                break
            page.goto(address + further.get_attribute("href").removeprefix("/secret/"))
        assert shown == {"gained": gained, "lost": lost}

        page.get_by_role("link", name="Go on teaching").click()
        expect(page.locator(".question")).to_be_visible()
        press(page, "u")
        expect(page.locator(".question .id")).to_have_text(key)


def test_the_answers_of_a_check_are_not_counted_as_teaching(found):
    decide("add", "spreadsheet")
    for row, chosen_by in enumerate(["check", "check", "question"], 1):
        decide("no", "spreadsheet", row=row, chosen_by=chosen_by)
    client = create_app(Session(found), "secret").test_client()
    page = client.get(f"/secret/teach?label={tag('spreadsheet').id}").text
    assert "after 1 answer (0 yes, 1 no)" in page


def test_the_page_says_when_answers_stop_mattering_and_still_asks(found):
    decide("add", "spreadsheet")
    texts = table("tickets.csv")["body"]
    client, notes = create_app(Session(found), "secret").test_client(), []
    address = f"/secret/teach?label={tag('spreadsheet').id}"
    for _ in range(45):
        page = client.get(address).text
        notes.append(("still matter" in page, "stopped changing" in page))
        form = dict(re.findall(r'name="(tag|row|chosen_by)" value="(.*?)"', page))
        answer = "yes" if "export" in texts[int(form["row"])] else "no"
        assert client.post(address, data=form | {"decision": answer}).status_code == 303
    assert (notes[14], notes[15], notes[-1]) == ((False, False), (True, False), (False, True))
    assert rows_with("spreadsheet") == set(table("tickets.csv")["id"][texts.str.contains("export")])

    all_skipped = client.get(address + "".join(f"&skip={row}" for row in range(len(texts))))
    assert "Is this about" in all_skipped.text

"""The page in the hands of a hasty person."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from labelfold.data import read_tag_list
from labelfold.tagging import Tagger
from labelfold.tagging.project import Project
from labelfold.tagging.views.review.pages import PAGES
from tests.browser import driven_page
from tests.tagging.commands import DISCOVER, decide, exported, labelfold, proposal_on, table
from tests.tagging.reviewing import FOUND, click, made, press, served, settle, tag


@pytest.fixture(scope="module")
def tabs():
    with driven_page() as page:
        yield page.context


@pytest.fixture
def visit(found, tabs):
    """Opens a page, perhaps that of a tag, in a new tab or in a given one."""

    def visit(path="", label=None, page=None):
        page = page or tabs.new_page()
        page.goto(address + path + (f"?label={tag(label).id}" if label else ""))
        return page

    with served() as address:
        yield visit
        for page in tabs.pages[1:]:
            page.close()


def kinds():
    return [decision.decision for decision in made()]


def card_of(page, handle):
    return page.locator(".card", has=page.get_by_text(handle, exact=True))


def rows_with(name):
    return {key for key, names in exported().items() if name in names}


@pytest.mark.parametrize(
    ("path", "button", "gesture", "gap"),
    [
        ("", "Reject", "double click", 120),
        ("missing", "Yes, add it", "double click", 300),
        ("", "Reject", "two taps", 300),
        ("missing", "Yes, add it", "two keys", 300),
    ],
)
def test_a_double_decides_only_what_was_seen(visit, path, button, gesture, gap):
    page = visit(path)
    # On a clock that stands still, the gap is exact however slow the machine is.
    page.evaluate("window.time = Date.now(); Date.now = () => window.time")

    def act(count):
        if gesture == "two keys":
            page.keyboard.press("y")
        else:
            page.mouse.down(click_count=count if gesture == "double click" else 1)
            page.mouse.up(click_count=count if gesture == "double click" else 1)
        page.locator("html:not([aria-busy])").wait_for()

    page.get_by_role("button", name=button).first.hover()
    act(1)
    page.evaluate(f"window.time += {gap}")
    act(2)
    assert len(made()) == 1
    page.evaluate("window.time += 1000")
    act(1)
    assert len(made()) == 2


def test_a_stale_tab_changes_nothing(visit):
    export = proposal_on("export")
    stale, page = visit("label", export), visit("label", export)
    click(page, "Reject")
    click(stale, "Accept")
    expect(stale.get_by_role("alert")).to_contain_text("out of date")
    expect(stale.locator("h1")).to_contain_text("rejected")

    visit("missing", page=stale), visit("missing", page=page)
    press(page, "n")
    press(stale, "y")
    expect(stale.get_by_role("alert")).to_contain_text("out of date")
    assert kinds() == ["reject", "no"]
    assert made()[-1].chosen_by == "queue"


def test_each_tab_undoes_and_redoes_its_own_steps(visit):
    first = visit("missing")
    press(first, "y")
    with first.context.expect_page() as opened:
        # Such a tab starts with a copy of the first one's storage.
        first.evaluate("window.open(location.href)")
    second = opened.value
    second.locator(".question").wait_for()
    press(second, "u")
    assert kinds() == ["yes"]
    press(second, "n")
    before = made()

    first.get_by_role("link", name="Tags").click()
    first.go_back()
    expect(first.locator("footer")).to_contain_text("Yes to")
    press(first, "u")
    press(first, "u")
    assert kinds() == ["no"]
    expect(first.locator("footer")).to_contain_text("Undone")
    press(first, "Shift+U")
    assert made() == before


def test_an_undo_says_what_else_changes_also_after_a_refit(visit):
    before = exported()
    decide("reject", "login")
    decide("rename", "crash", to="login")
    exported()
    labelfold(DISCOVER.replace("tickets.csv", "exported.csv"))
    page = visit("history")
    click(page, "Undo", page.locator("tr", has_text="Removed"))
    expect(page.get_by_role("alert")).to_contain_text("will be called “login 2”")
    assert kinds() == ["reject", "rename"]
    click(page, "Do it anyway")
    click(page, "Undo", page.locator("tr", has_text="Renamed"))
    expect(page.get_by_role("alert")).to_have_count(0)
    Path("exported.csv").rename("second.csv")
    labelfold("export found --source second.csv --out third.csv")
    after = table("third.csv").set_index("id")["tags"]
    assert after.map(lambda cell: set(cell.split(", ")) - {""}).equals(before)


def test_the_slider_of_a_merged_tag_does_what_it_says(visit):
    def move_slider(value):
        page = visit("label", "billing")
        expect(page.get_by_text("What is learnt from your file stays")).to_be_visible()
        page.get_by_label("Threshold").fill(value)
        expect(page.locator(".threshold")).to_contain_text(f"{value}, not saved yet")
        promised = int(page.locator(".threshold").inner_text().split()[1])
        click(page, "Save threshold")
        labelfold("export found --out moved.csv")
        assert table("moved.csv")["tags"].str.contains("billing").sum() == promised
        return promised

    tickets = table("tickets.csv")
    invoices = tickets["body"][tickets["tags"] == "billing"].tolist()
    decide("merge", proposal_on("discount"), into="billing")
    given, n_merged = Tagger.load("found").predict(invoices), len(rows_with("billing"))
    assert move_slider("0.99") < n_merged
    assert Tagger.load("found").predict(invoices) == given

    click(visit("history"), "Undo")
    assert len(rows_with("billing")) == n_merged
    labelfold(DISCOVER.replace("tickets.csv", "exported.csv"))
    assert tickets["tags"].str.contains("billing").sum() <= move_slider("0.99") < n_merged


def test_what_is_typed_is_never_dropped(visit):
    export = proposal_on("export")
    page = visit("label", export)
    page.get_by_label("Name").fill("new_5")
    page.get_by_label("Description").fill("Files that will not download")
    page.get_by_label("Parent").select_option(label="crash")
    click(page, "Yes")
    click(page, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("Choose another name")
    page.get_by_label("Name").fill(tag(proposal_on("discount")).name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("belongs to")
    settle(page)
    page.get_by_label("Name").fill("downloads")
    click(page, "Accept")
    accepted = tag(export)
    assert (accepted.name, accepted.state) == ("downloads", "active")
    assert (accepted.description, accepted.parent.name) == ("Files that will not download", "crash")
    press(page, "u")
    assert kinds() == ["yes"]

    decide("rename", export, to="spreadsheets")
    page.reload()
    expect(page.locator("footer")).to_contain_text("Undone")
    press(page, "u")
    expect(page.locator("footer")).to_contain_text("Yes to “spreadsheets”")


def test_the_focus_stays_where_the_next_step_is(visit):
    page = visit()
    page.locator(".card").nth(1).get_by_role("button", name="Reject").focus()
    press(page, "Enter")
    expect(page.locator(".card").nth(1).get_by_role("button", name="Reject")).to_be_focused()
    click(page, "Reject")
    expect(page.locator(".card form").first).to_be_focused()
    press(page, "Space")
    visit("label", "login", page)
    page.get_by_label("Name").fill("sign-in")
    press(page, "Enter")
    expect(page.get_by_label("Name")).to_be_focused()
    click(page, "Remove from all rows")
    expect(page.locator("h1")).to_be_focused()
    assert kinds() == ["reject", "reject", "rename", "reject"]


def test_adding_a_tag_can_be_undone_at_once(visit):
    page = visit("add")
    page.get_by_label("Name").fill("urgent")
    click(page, "Add the tag")
    expect(page.locator("h1")).to_contain_text("urgent")
    press(page, "u")
    expect(page.locator("h1")).to_have_text("Add a tag")
    assert made() == []
    press(page, "Shift+U")
    expect(page.locator("h1")).to_contain_text("urgent")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Add a tag")
    expect(page.get_by_role("link", name="Decisions")).to_have_text("Decisions 1")


def test_a_finished_filter_points_to_the_rest(visit):
    page = visit("missing", "login")
    while page.locator(".question").count():
        press(page, "n")
    expect(page.locator(".empty")).to_contain_text("Nothing is waiting for “login”")
    page.get_by_role("link", name="Other tags have").click()
    expect(page.locator(".question")).to_be_visible()


def test_a_merged_tag_shows_no_figure_of_one_part(visit):
    page = visit("label", "login")
    expect(page.locator("dl")).to_contain_text("precision")
    page.get_by_label("Merge into").select_option(label="crash")
    click(page, "Merge")
    expect(page.locator("h1")).to_contain_text("crash")
    expect(page.locator("dl")).not_to_contain_text("precision")


def test_every_page_fits_a_phone(visit):
    export, long = proposal_on("export"), "Datenschutzgrundverordnungsauskunftsersuchen" * 2
    decide("rename", "login", to=long)
    decide("accept", export, to=f"{long}2", parent=long, description=long)
    page = visit()
    page.set_viewport_size({"width": 360, "height": 700})
    too_wide = """() => [...document.querySelectorAll("html, .scroll, .card")]
        .filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className)"""
    for path in PAGES:
        visit(path[1:], None if path in ("/missing", "/wrong") else export, page)
        assert page.evaluate(too_wide) == [], path


def test_a_tag_list_is_shown_edited_and_read_back(visit):
    Path("list.csv").write_text(
        "tag,name,description,parent\nbilling,Billing,Money,\nrefund,,,billing\nlogin,,,\n"
    )
    labelfold(f"{DISCOVER} --tag-list list.csv")
    page = visit("label", "login")
    page.get_by_label("Description").fill('=1+1, "é" <b>')
    press(page, "Enter")
    page.get_by_label("Parent").select_option(label="crash")
    click(page, "Move")
    visit("label", "crash", page)
    assert "login" not in page.get_by_label("Parent").inner_text()

    visit("tags", page=page)
    links = page.locator(".tree td:first-child > a").all()
    indents = {link.inner_text(): link.bounding_box()["x"] for link in links}
    for parent, child in [("billing", "refund"), ("crash", "login")]:
        assert list(indents).index(child) == list(indents).index(parent) + 1
        assert indents[child] > indents[parent] == indents["shipping"]
    expect(page.locator(".tree")).to_contain_text('=1+1, "é" <b>')
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the tag list").click()
    download.value.save_as("downloaded.csv")
    assert "'=1+1" in table("downloaded.csv")["description"].sum()
    labelfold("export found --out-tag-list written.xlsx")
    for listed in map(read_tag_list, ["downloaded.csv", "written.xlsx"]):
        assert {name: (e.name, e.description, e.parent) for name, e in listed.items()} == {
            "billing": ("Billing", "Money", None),
            "refund": (None, None, "billing"),
            "crash": (None, None, None),
            "login": (None, '=1+1, "é" <b>', "crash"),
            "shipping": (None, None, None),
        }

    tickets = table("tickets.csv").set_index("id")["tags"]
    orphans = tickets.index[tickets.str.contains("refund") & ~tickets.str.contains("billing")]
    sheet = table("found/missing_labels.csv").query("label == 'billing' and score == 1")
    assert set(sheet["id"]) == set(orphans)
    visit("missing", "billing", page)
    expect(page.locator(".question")).to_contain_text("It has “refund”, which lies under")
    key = page.locator(".question .id").inner_text()
    press(page, "n")
    visit("wrong", "refund", page)
    expect(page.locator(".question")).to_contain_text("You said No to “billing”")
    expect(page.locator(".question .id")).to_have_text(key)


def test_a_proposal_inside_a_tag_is_offered_as_its_child(visit):
    export = proposal_on("export")
    tickets = table("tickets.csv")
    for name, words in [("account", "export|personal|password"), ("deal", "discount")]:
        tickets.loc[tickets["body"].str.contains(words), "tags"] += f", {name}"
    tickets.to_csv("tickets.csv", index=False)
    coupon = proposal_on("discount")
    # A proposal that has been decided on stays, though a tag now covers it.
    for handle in (export, coupon):
        decide("describe", handle, description="Seen")
    labelfold(DISCOVER)
    page = visit()
    expect(card_of(page, coupon).get_by_role("button")).to_have_text(
        ["Accept", "Reject", "Merge into “deal”"]
    )
    click(page, "Accept as a child of “account”", card_of(page, export))
    assert (tag(export).state, tag(export).parent.name) == ("active", "account")
    visit("label", "account", page)
    expect(page.locator(".tags .guessed").first).to_have_text(tag(export).name)
    press(page, "u")
    assert (tag(export).state, tag(export).parent) == ("proposed", None)


def test_a_pair_that_is_kept_apart_stays_away(visit):
    tickets = table("tickets.csv")
    tickets.loc[::2, "tags"] = tickets["tags"].str.replace("login", "sign-in")
    tickets.to_csv("tickets.csv", index=False)
    labelfold(DISCOVER)
    page = visit("tags")
    click(page, "Keep apart")
    expect(page.get_by_text("Possible synonyms")).to_have_count(0)
    assert set(made()[0].names) == {"login", "sign-in"}
    labelfold(DISCOVER)
    assert table("found/synonyms.csv").empty
    press(page, "u")
    expect(page.get_by_text("Possible synonyms")).to_be_visible()


def test_the_page_asks_for_more_proposals(visit):
    labelfold(f"{DISCOVER} --n-latent 1")
    page = visit()
    (first,) = page.locator(".card h3 a").all_inner_texts()
    click(page, "Reject")
    click(page, "Propose more")
    names = page.locator(".card h3 a").all_inner_texts()
    assert len(names) >= 2
    assert first not in names
    assert names == [each.name for each in Project.open(FOUND).proposals]

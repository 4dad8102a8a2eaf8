"""The page keeps the user's place, their unsent text, and the side that they chose."""

import re

import pytest
from playwright.sync_api import expect

from .steps import (
    button,
    field,
    in_both_browsers,
    move,
    region,
    rewrite,
    settles,
    shows,
    tab,
    view,
)


@in_both_browsers
@pytest.mark.parametrize(
    "start, links",
    [
        (view("search", page=3), ".game-card"),
        (view("explorer", moves="e4", more=1), ".games a"),
        (view("report", moves="e4"), ".game-card"),
        (view("sql", sql="SELECT game_id, white FROM games ORDER BY 1"), ".rows a"),
    ],
)
def test_back_leads_to_the_link_that_was_followed(visit, start, links):
    page, asked = visit("sample", start, height=500), []
    link = page.locator(links).nth(5 if "report" in start else 9)
    expect(link).to_be_visible()
    settles(page)
    link.evaluate("link => link.scrollIntoView({block: 'center'})")
    top = link.bounding_box()["y"]
    link.click()
    expect(region(page, "Moves")).to_be_visible()
    assert page.evaluate("scrollY") == 0

    page.on("request", lambda request: asked.append(request.url))
    page.go_back()
    expect(link).to_have_attribute("data-opened", "")
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") > 0 and abs(link.bounding_box()["y"] - top) < 2
    # The view of the game may still be sending requests of its own.
    assert [url for url in asked if re.search("/api/(search|explore|report|sql)", url)] == []


def test_text_that_was_not_sent_outlasts_a_change_of_tab_and_a_reload(visit):
    page = visit("few", view("sql", sql="SELECT 1"))
    rewrite(page, "SQL", "SELECT 2")
    tab(page, "Report")
    field(page, "In the opening").fill("1.d4")
    tab(page, "SQL")
    expect(field(page, "SQL")).to_have_text("SELECT 2")
    page.reload()
    expect(field(page, "SQL")).to_have_text("SELECT 2")
    tab(page, "Report")
    expect(field(page, "In the opening")).to_have_value("1.d4")


def test_the_explorers_side_reaches_its_games_and_its_report(visit):
    page = visit("annotated", view("explorer", player="Alpha", color="black", moves="e4"))
    region(page, "Games").get_by_role("link").first.click()
    expect(page.locator(".play-board .orientation-black")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="Report on this opening").click()
    expect(field(page, "As")).to_have_value("black")


def test_a_report_counts_only_the_chosen_side(visit):
    page = visit("annotated", view("report", player="Alpha"))
    expect(page.get_by_text("As White: +")).to_be_visible()
    field(page, "As").select_option("black")
    button(page, "Report").click()
    expect(page.get_by_text("As White: +")).to_have_count(0)
    expect(page.get_by_text("As Black: +")).to_be_visible()


@in_both_browsers
def test_the_keys_go_to_the_board_after_a_move_on_it(visit):
    page = visit("few", view("explorer", player="Alpha"))
    field(page, "As").focus()
    field(page, "As").select_option("white")
    move(page, "e2", "e4")
    expect(button(page, "Play e5")).to_be_visible()
    page.keyboard.press("ArrowRight")
    shows(page, "rnbqkbnr/pppp1ppp/8/4p3/4P3")
    expect(field(page, "As")).to_have_value("white")

    field(page, "Player").focus()
    move(page, "f1", "c4")
    page.keyboard.press("f")
    expect(page).to_have_url(re.compile("flip=1"))
    expect(field(page, "Player")).to_have_value("Alpha")


def test_pages_turn_below_the_cards_too(visit):
    page = visit("sample", "search", height=600)
    expect(page.locator(".game-card")).to_have_count(12)
    button(page, "Next").last.click()
    expect(page.get_by_text("Page 2 of").first).to_be_in_viewport()

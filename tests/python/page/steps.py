"""What a user does on the page, and what they see there."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def view(name, **fields):
    return f"{name}?{urlencode(fields)}"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def field(page, name):
    """Finds an input or a list by its label."""
    return page.get_by_role("textbox", name=name, exact=True).or_(
        page.get_by_role("combobox", name=name, exact=True)
    )


def tab(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def unfold(page, *titles):
    for title in titles:
        summary = page.locator("details:not([open]) > summary").filter(has_text=title)
        expect(page.locator("summary").filter(has_text=title).first).to_be_visible()
        if summary.count():
            summary.first.click()


def shows(page, board):
    expect(page.locator(".play-board")).to_have_attribute("data-fen", re.compile(f"^{board}"))


def centre_of(page, square):
    box = page.locator("cg-board, .squares").bounding_box()
    x, y = ord(square[0]) - ord("a") + 0.5, 8 - int(square[1]) + 0.5
    return box["x"] + x * box["width"] / 8, box["y"] + y * box["height"] / 8


def move(page, *squares):
    for square in squares:
        page.mouse.click(*centre_of(page, square))


def rewrite(page, name, text):
    """Types into an editor, in place of what it holds."""
    page.get_by_role("textbox", name=name, exact=True).click()
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    page.keyboard.insert_text(text)


def counts(page, games):
    expect(page.locator("[aria-busy=true] .count, [aria-busy=true] > .empty")).to_have_count(0)
    if games == 0:
        expect(page.get_by_text("No game matches.")).to_be_visible()
    else:
        expect(page.locator(".count")).to_have_text(f"{games:,} game{'' if games == 1 else 's'}")


def settles(page):
    """Waits until every part of the view has its answer."""
    expect(page.locator("main .card").first).to_be_visible()
    page.wait_for_load_state("networkidle")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)


def downloaded(page, label):
    with page.expect_download() as download:
        button(page, label).click()
    return download.value.path().read_bytes()

"""The page on a phone and on a tablet."""

import pytest
from playwright.sync_api import expect

from .steps import button, centre_of, field, region, settles, shows, unfold, view

PHONE = {"width": 390, "height": 750, "has_touch": True}
VIEWS = [
    view("explorer", moves="e4", min="1000"),
    view("search", themes="fork(white)", material="Q=0", structures="rook_ending", min="1000"),
    view("game", id=0),
    view("report", moves="e4"),
    view("sql", sql="SELECT * FROM games"),
]


@pytest.mark.parametrize("width", [320, 390, 768])
def test_no_view_is_wider_than_the_screen(visit, width):
    page = visit("sample", view("game", id=1), width=width)
    for name in VIEWS:
        page.evaluate("name => location.hash = `#/${name}`", name)
        expect(page.locator(f"main .{name.split('?')[0]}")).to_be_visible()
        settles(page)
        expect(page.get_by_role("alert")).to_have_count(0)
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def is_seen_with_the_board(page, part):
    part.evaluate("part => part.scrollIntoView({block: 'nearest'})")
    board = page.locator(".play-board")
    expect(board).to_be_in_viewport(ratio=1)
    expect(part).to_be_in_viewport(ratio=0.99)
    return part.bounding_box()["y"] >= board.bounding_box()["y"] + board.bounding_box()["height"]


def test_the_board_is_on_screen_with_what_belongs_to_it(visit):
    page = visit("few", view("game", id=0), **PHONE)
    assert is_seen_with_the_board(page, page.locator(".notation"))
    for curve in range(3):
        assert is_seen_with_the_board(page, page.locator(".chart").nth(curve))

    page = visit("sample", "explorer", **PHONE)
    expect(button(page, "Play d4")).to_be_in_viewport()
    assert is_seen_with_the_board(page, region(page, "Games").get_by_role("link").last)

    page = visit("sample", "search", **PHONE)
    expect(page.locator(".squares")).to_be_in_viewport(ratio=1)
    expect(button(page, "260 games")).to_be_in_viewport(ratio=1)
    unfold(page, "Themes")
    button(page, "260 games").click()
    expect(page.locator(".count")).to_be_in_viewport()


def drag_by_touch(page, start, end):
    screen = page.context.new_cdp_session(page)
    for step in range(6):
        x, y = (a + (b - a) * step / 5 for a, b in zip(start, end, strict=True))
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        page.evaluate("() => new Promise(requestAnimationFrame)")
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_pieces_are_dragged_by_touch(visit):
    page = visit("sample", "explorer", **PHONE)
    expect(button(page, "Play e4")).to_be_visible()
    drag_by_touch(page, centre_of(page, "e2"), centre_of(page, "e4"))
    shows(page, "rnbqkbnr/pppppppp/8/8/4P3")

    page = visit("sample", "search", **PHONE)
    rook = button(page, "black rook").bounding_box()
    drag_by_touch(page, (rook["x"] + 10, rook["y"] + 10), centre_of(page, "a2"))
    expect(button(page, "a2: black rook")).to_be_visible()
    drag_by_touch(page, centre_of(page, "a2"), centre_of(page, "d7"))
    expect(field(page, "Query")).to_have_text('subfen("8/3r4/8/8/8/8/8/8")')

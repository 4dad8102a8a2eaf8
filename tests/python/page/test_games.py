"""The game view loses nothing of a game, and pasted games are read as they are meant."""

import re

import pytest
from playwright.sync_api import expect

from .steps import button, field, in_both_browsers, region, shows, view

NOTES = """[White "A"]
[Annotator "B"]

1. e4 $11 (1. d4

d5 2. ♘f3 -- {passes} 3. c4 $36 ; to the end of the line
3... e6 (3... c6 +-)) 1... e5 $132
(1... Nf9 {no such square} 2. Nc3 $14 (2. d4) 2... d5) ({only words})
2. Nf3 ; on the main line
Nc6 $142 *
"""
EVALUATED = """[White "A"]

1. e4 {[%eval 0.2]} e5 {[%eval 0.2]} 2. Ke2? {[%eval -14.61]} d5! {[%eval 3]}
3. Ke3 {[%eval #-3]} d4+ {[%eval #-2]} *
"""


def status(page):
    return region(page, "Moves").get_by_role("status")


@in_both_browsers
def test_every_note_is_shown_and_a_key_leaves_a_variation(visit, serve_text):
    page = visit(serve_text(NOTES), "game?id=0")
    notation = page.locator(".notation")
    moves = ["1.e4 =", "1.d4", "d5", "2.Nf3", "--", "3.c4 ↑", "3…e6", "3…c6 +-", "1…e5 ⇆", "2.Nf3"]
    expect(notation.get_by_role("button")).to_have_text([*moves, "⌓ 2…Nc6"])
    expect(region(page, "Moves")).to_contain_text("notes by B")
    comments = ["passes", "to the end of the line", "no such square", "only words"]
    expect(notation.locator(".comment")).to_have_text([*comments, "on the main line"])
    expect(notation).to_contain_text("1...Nf9 no such square 2.Nc3 += 2.d4 2...d5")

    button(page, "3.c4 ↑").click()
    shows(page, "rnbqkbnr/ppp1pppp/8/3p4/2PP4/5N2/PP2PPPP/RNBQKB1R b")
    page.keyboard.press("Escape")
    expect(status(page)).to_contain_text("1.e4")
    button(page, "d5").click()
    page.keyboard.press("ArrowUp")
    expect(status(page)).to_contain_text("1.e4")
    button(page, "3.c4 ↑").click()
    page.get_by_role("link", name="Explore from here").click()
    shows(page, "rnbqkbnr/ppp1pppp/8/3p4/2PP4/5N2/PP2PPPP/RNBQKB1R b")


def test_evaluations_are_read_out_whole_and_colours_follow_the_signs(visit, serve_text):
    page = visit(serve_text(EVALUATED), "game?id=0")
    expect(button(page, "2.Ke2?")).to_have_class("move mistake")
    expect(button(page, "d5!")).to_have_class("move good")
    expect(button(page, "3.Ke3")).to_have_class("move blunder")
    expect(page.locator(".legend")).to_contain_text("? mistake")

    box = page.locator(".u-over").first.bounding_box()
    for ply, move, evaluation in [(3, "2.Ke2", "-14.61"), (5, "3.Ke3", "Black mates in 3")]:
        x, y = box["x"] + box["width"] * ply / 6, box["y"] + 10
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + 1, y + 1)
        page.mouse.up()
        expect(status(page)).to_have_text(f"After {move} {evaluation}")
        expect(page.locator(".u-legend").first).to_contain_text(evaluation)


def test_a_double_click_plays_one_move(visit):
    page = visit("sample")
    button(page, "Play e4").click()
    expect(button(page, "Play e5")).to_be_visible()
    page.go_back()
    # The replies are now known, so they are under the pointer before the second click.
    button(page, "Play e4").dblclick(delay=50)
    expect(page.locator(".moves .move")).to_have_text(["1.e4"])


@pytest.mark.parametrize(
    "text, board",
    [
        ('[FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]\n\n1. e4 Kd7 *', "8/3k4/8/8/4P3/8/8/4K3 w"),
        ("1. e4 (1. d4 d5 (1... Nf6)) 1... c5 ½-½", "rnbqkbnr/pp1ppppp/8/2p5/4P3"),
        ("{Sicilian} 1.e4! ; best by test\nc5 $1 1–0", "rnbqkbnr/pp1ppppp/8/2p5/4P3"),
        (
            "1. e4 e5 2. ♘f3 Nc6 3. Bc4 Bc5 4. 0-0 0-1",
            "r1bqk1nr/pppp1ppp/2n5/2b1p3/2B1P3/5N2/.*RK1",
        ),
        ("1... d5 2.c2-c4", "rnbqkbnr/ppp1pppp/8/3p4/2PP4"),
    ],
)
def test_a_pasted_game_is_played_from_its_own_start(visit, text, board):
    page = visit("few", view("explorer", moves="d4"))
    field(page, "Moves or a FEN").fill(text)
    page.keyboard.press("Enter")
    shows(page, board)


def test_the_links_of_a_report_on_moves_with_a_result_work(visit):
    page = visit("sample", view("report", moves="1. e4 {king's pawn} c5 1-0"))
    page.locator("a.line").first.click()
    expect(page.locator(".moves .move").nth(2)).to_have_text(re.compile(r"2\."))
    expect(page.get_by_role("alert")).to_have_count(0)

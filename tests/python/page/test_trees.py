"""The page searches variations, and holds the games against a repertoire."""

import pytest
from playwright.sync_api import expect

from .steps import button, counts, field, in_both_browsers, region, shows, tab, view

BOOK = "1. e4 e5 (1... e6 2. d4 (2. d3)) 2. Bc4 Nc6 *\n\n1. e4 e5 2. Ke3 *\n"


@pytest.fixture(scope="module")
def trees(serve):
    return serve("tests/data/trees.pgn")


def test_a_search_of_variations_opens_its_match(visit, trees):
    page = visit(trees, view("search", query="checkmate # and a comment"))
    counts(page, 0)
    expect(page.get_by_text("1 game has it in a variation")).to_be_visible()
    page.get_by_label("Search the variations too").check()
    counts(page, 1)
    page.get_by_role("link").filter(has_text="4.Qxf7# · in a variation").click()
    shows(page, "r1bqkb1r/pppp1Qpp/2n2n2/4p3/2B1P3/8/PPPP1PPP/RNB1K1NR b")
    expect(page.locator(".notation .move.match")).to_have_text(["4.Qxf7#"])
    page.keyboard.press("Home")
    shows(page, "rnbqkbnr/pppppppp")
    page.keyboard.press("m")
    shows(page, "r1bqkb1r/pppp1Qpp")


def test_a_null_move_of_the_main_line_is_played(visit, trees):
    page = visit(trees, view("game", id=1, ply=5))
    shows(page, "rnbqkbnr/pppp1ppp/8/4N3/4P3/8/PPPP1PPP/RNBQKB1R b")


@in_both_browsers
def test_a_repertoire_shows_its_gaps_and_lapses_and_leads_to_the_board(visit, trees, tmp_path):
    page = visit(trees, "repertoire")
    (tmp_path / "book.pgn").write_text(BOOK, encoding="utf-16")
    page.get_by_label("Repertoire", exact=True).set_input_files(tmp_path / "book.pgn")
    expect(region(page, "Coverage")).to_contain_text("Coverage 66.7%")
    expect(region(page, "Coverage")).to_contain_text("repertoire:3: illegal move 2. Ke3")
    book = region(page, "The book")
    expect(book.get_by_role("row").nth(1).get_by_role("cell")).to_contain_text(
        ["1. e4", "100%", "33%", "1", "1"]
    )
    button(page, "Replies to 1... e6").click()
    book.get_by_role("link", name="2. d3").click()
    shows(page, "rnbqkbnr/pppp1ppp/4p3/8/4P3/3P4/PPP2PPP/RNBQKBNR b")

    tab(page, "Repertoire")
    region(page, "The likeliest gaps").get_by_role("link", name="1. e4 c5").click()
    shows(page, "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w")
    page.go_back()
    lapses = region(page, "Where you left the book most often")
    expect(lapses.get_by_role("cell")).to_have_text(["1. e4 e5", "Nf3", "Bc4", "1", "0.0%", "0.8"])
    field(page, "Player").fill("Alpha")
    button(page, "Check").click()
    expect(lapses).to_contain_text("There are none.")

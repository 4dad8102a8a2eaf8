"""The page shows an engine's analysis, evaluates the board, and has puzzles to solve."""

import pytest
from playwright.sync_api import expect

import plyscan

from .steps import button, field, in_both_browsers, move, region, shows, view


@pytest.fixture(scope="module")
def analysed(root, serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pupil")
    plyscan.compile(root / "data/pupil.pgn", folder)
    plyscan.analyse(folder, nodes=50_000)
    return serve(folder, "--engine")


def test_without_an_engine_the_page_says_how_to_get_one(visit, serve):
    address = serve("data/pupil.pgn")
    expect(
        visit(address, view("report", player="Pupil")).get_by_text("plyscan analyse")
    ).to_be_visible()
    expect(visit(address, "puzzles").get_by_text("--engine")).to_be_visible()


def test_a_report_leads_to_each_blunder_and_its_better_move(visit, analysed):
    page = visit(analysed, view("report", player="Pupil"))
    expect(
        page.get_by_role("link", name="1. e4 e5 2. Nf3 Nc6 3. Bc4 Nd4 4. Nxe5", exact=True)
    ).to_be_visible()
    page.get_by_role("link", name="5. d3", exact=True).click()
    shows(page, "rnbqkb1r/pp2pppp/3p4/2p5/4n3/2PP1N2/PP2BPPP/RNBQK2R b")
    expect(region(page, "Moves").get_by_role("status")).to_contain_text("Blunder. Qa4+ was best.")


def test_the_board_has_a_live_evaluation(visit, analysed):
    page = visit(analysed, view("explorer", moves="f3 e5"))
    expect(region(page, "Engine")).to_contain_text("Stockfish")
    move(page, "g2", "g4")
    expect(region(page, "Engine")).to_contain_text("Black mates in 1")
    expect(region(page, "Engine")).to_contain_text("2... Qh4#")
    region(page, "Engine").get_by_role("checkbox").uncheck()
    expect(region(page, "Engine")).not_to_contain_text("mates")


@in_both_browsers
def test_a_puzzle_is_solved_on_the_board(visit, analysed):
    page = visit(analysed, view("puzzles", player="Pupil", query="black_name(Opponent)"))
    status = region(page, "Puzzle").get_by_role("status")
    start = "rnbqkb1r/pp2pppp/3p4/2p5/4n3/2P2N2/PP1PBPPP/RNBQK2R w"
    shows(page, start)
    move(page, "d2", "d3")
    expect(status).to_have_text("5.d3 is not the move. Try again.")
    shows(page, start)
    move(page, "d1", "a4")
    shows(page, "[^ ]*/Q3n3/[^ ]* w")
    field(page, "Or type your move").fill("Qxe4")
    page.keyboard.press("Enter")
    expect(status).to_have_text("Solved.")
    expect(region(page, "Puzzle")).to_contain_text("went on with d3")
    button(page, "Next puzzle").click()
    expect(page.get_by_text("There are no more puzzles.")).to_be_visible()

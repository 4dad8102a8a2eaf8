"""The page leads to similar positions, plans and novelties, and prepares against a player."""

from playwright.sync_api import expect

import plyscan

from .steps import view

ADVANCE = 'position("1.e4 c6 2.d4 d5 3.e5")'
ALAPIN = "explorer?moves=e4+c5+c3"


def test_a_board_leads_to_similar_positions_and_those_to_their_games(visit, sample):
    page = visit("sample", ALAPIN)
    page.get_by_role("link", name="Similar positions").click()
    nearest = sample.similar("e4 c5 c3", limit=24).to_arrow().to_pylist()
    cards = page.locator("a.game-card")
    expect(cards.locator("b")).to_have_text([f"Distance {row['distance']}" for row in nearest])

    page.get_by_label("Position", exact=True).fill("1.c3 e5 2.c4 c6")
    page.get_by_role("button", name="Find").click()
    page.get_by_label("Either colour").check()
    expect(cards.first).to_contain_text("Distance 0, colours reversed")
    page.get_by_role("button", name="More games").click()
    expect(cards).to_have_count(48)
    cards.first.click()
    page.get_by_role("link", name="Plans", exact=True).click()
    games = sample.count('position("e4 c5 c3")')
    expect(page.get_by_text(f"half-moves of {games} games")).to_be_visible()
    page.get_by_label("In games with").select_option("pawns")
    expect(page.get_by_role("heading", name="Plans after pawn_structure")).to_be_visible()


def test_plans_are_listed_and_drawn_as_arrows(visit, sample):
    page = visit("sample", view("search", query=ADVANCE))
    page.get_by_role("link", name="Plans after these matches").click()
    rows = sample.plans(ADVANCE).rows.to_arrow().to_pylist()
    breaks = [row for row in rows if (row["side"], row["kind"]) == ("black", "break")]
    section = page.get_by_role("region", name="Black's pawn breaks")
    expect(section.locator("tbody td:first-child")).to_have_text([row["plan"] for row in breaks])
    expect(section.locator("path[data-move=c6c5]")).to_be_visible()
    section.get_by_role("link").first.click()
    assert page.url.endswith(f"#/game?id={breaks[0]['game_id']}&ply={breaks[0]['ply']}")


def test_a_report_leads_to_a_preparation_which_keeps_to_a_repertoire(visit, root, tmp_path):
    page = visit("sample", "report?player=Stockfish+2400")
    page.get_by_role("link", name="Prepare against this player").click()
    lines = page.get_by_role("region", name="Lines to aim at").locator("tbody td:first-child")
    expect(lines.filter(has_text="1. e4").first).to_be_visible()
    (tmp_path / "queens.pgn").write_text("1. d4 *")
    page.get_by_label("Repertoire").set_input_files(tmp_path / "queens.pgn")
    expect(page.get_by_text("In no line does the opponent score less")).to_be_visible()

    page.get_by_label("Repertoire").set_input_files(root / "data/open-games.pgn")
    expect(lines.first).to_have_text("1. e4")
    with page.expect_download() as download:
        page.get_by_role("button", name="PGN").click()
    download.value.save_as(tmp_path / "lines.pgn")
    assert "those of your" in (tmp_path / "lines.pgn").read_text()
    assert plyscan.compile(tmp_path / "lines.pgn", tmp_path / "lines").games > 1
    lines.get_by_role("link").first.click()
    expect(page.get_by_label("Player")).to_have_value("Stockfish 2400")


def test_the_explorer_leads_to_the_novelties_of_its_line(visit, sample):
    page = visit("sample", ALAPIN)
    page.get_by_role("link", name="Novelties").click()
    page.get_by_label("Since the year").fill("2025")
    page.get_by_role("button", name="List").click()
    rows = sample.novelties("e4 c5 c3", since=2025).to_arrow().to_pylist()
    links = page.get_by_role("region", name="Novelties").get_by_role("link")
    expect(links).to_have_text([row["novelty"] for row in rows])

"""The main paths through the page."""

import re

import pytest
from playwright.sync_api import expect

import plyscan

from .steps import (
    button,
    counts,
    downloaded,
    field,
    in_both_browsers,
    move,
    region,
    rewrite,
    shows,
    unfold,
)


@in_both_browsers
def test_the_explorer_follows_board_table_keys_and_back(visit, sample):
    page = visit("sample")
    expect(button(page, "Play e4")).to_be_visible()
    move(page, "e2", "e4")
    reply = sample.explore("e4").to_arrow().to_pylist()[0]
    expect(page.get_by_title(f"List the games with {reply['san']}")).to_have_text(
        str(reply["games"])
    )
    page.get_by_title(f"List the games with {reply['san']}").click()
    expect(region(page, "Games").locator("td:nth-child(3)")).to_have_text([reply["san"]] * 10)
    button(page, f"Play {reply['san']}").click()
    expect(page).to_have_url(re.compile(f"moves=e4\\+{reply['san']}$"))

    page.go_back()
    shows(page, "rnbqkbnr/pppppppp/8/8/4P3")
    page.keyboard.press("ArrowLeft")
    shows(page, "rnbqkbnr/pppppppp/8/8/8")
    page.get_by_label("Moves or a FEN").fill("d4 Ke7")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Ke7 is not a legal move")
    page.get_by_label("Moves or a FEN").fill('[Event "?"] 1.d4 {!} g8f6 1/2-1/2')
    page.keyboard.press("Enter")
    page.reload()
    shows(page, "rnbqkb1r/pppppppp/5n2/8/3P4")
    region(page, "Games").get_by_role("link").first.click()
    expect(region(page, "Moves").get_by_role("status")).to_contain_text("After 1…Nf6")


@in_both_browsers
def test_castling_and_promotion_on_the_board(visit):
    page = visit("few", "explorer?fen=rk2r3/8/8/8/8/8/6p1/RK2R3 w KQkq - 3 40")
    expect(button(page, "Play O-O-O")).to_be_visible()
    move(page, "b1", "a1")
    expect(button(page, "Play g1=N")).to_be_visible()
    move(page, "g2", "g1")
    button(page, "Promote to a knight").click()
    shows(page, "rk2r3/8/8/8/8/8/8/2KRR1n1")
    expect(page.get_by_text("No game goes on from here.")).to_be_visible()


@in_both_browsers
def test_the_explorer_filters_and_draws_a_trend(visit):
    page = visit("few")
    replies = page.locator(".reply b")
    expect(region(page, "Trend").locator("canvas")).to_be_visible()
    page.get_by_text("Filters").click()
    for label, value, left in [
        ("Player", "alpha", ["e4"]),
        ("Both rated from", "1500", ["e4"]),
        ("Rated up to", "1900", ["e4"]),
        ("Played from", "2020-03", ["e4"]),
        ("Played until", "1921", ["d4"]),
        ("Any query", "en_passant_made # a remark", ["d4"]),
    ]:
        field(page, label).fill(value)
        expect(replies).to_have_text(left)
        button(page, "Clear").click()
        expect(replies).to_have_count(2)
    page.get_by_label("Speed").select_option("bullet")
    expect(replies).to_have_text(["e4"])
    field(page, "Player").fill("Alhpa")
    expect(region(page, "Replies")).to_contain_text('the nearest are "Alpha"')


@in_both_browsers
def test_the_board_and_the_forms_write_the_query(visit, sample):
    page = visit("sample", "search")
    query = page.get_by_role("textbox", name="Query")

    def writes(text):
        expect(query).to_have_text(text)
        counts(page, sample.count(text))

    button(page, "white pawn").click()
    button(page, "d4: any").click()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("x")
    pattern = 'subfen("8/8/8/8/3P4/8/8/8") and none(occupied & "d5")'
    writes(pattern)
    page.get_by_text("Material", exact=True).click()
    page.get_by_label("white queens").select_option("=0")
    pattern += ' and material_count("Q=0")'
    writes(pattern)
    page.get_by_text("Themes", exact=True).click()
    page.get_by_label("Fork", exact=True).check()
    page.get_by_label("Side of Fork").select_option("black")
    writes(f"Ever(fork(black)) and {pattern}")

    # What is typed outlasts a change of the forms.
    query.click()
    page.keyboard.press("Control+End")
    page.keyboard.type(" and ply_count > 90")
    page.get_by_label("Fork", exact=True).uncheck()
    writes(f"{pattern} and ply_count > 90")
    page.reload()
    writes(f"{pattern} and ply_count > 90")
    expect(button(page, "d5: empty")).to_be_visible()
    page.go_back()
    writes(f"Ever(fork(black)) and {pattern} and ply_count > 90")


@in_both_browsers
def test_the_editor_completes_explains_and_marks_faults(visit, sample):
    page = visit("sample", "search")
    page.get_by_role("textbox", name="Query").click()
    page.keyboard.type("queens_o")
    expect(page.get_by_role("option", name="queens_off")).to_be_visible()
    page.wait_for_timeout(100)  # The list ignores keys for a moment after it has opened.
    page.keyboard.press("ArrowDown")
    expect(page.locator(".help")).to_contain_text("No queen is on the board")
    page.get_by_role("option", name="queens_off").click()
    counts(page, sample.count("queens_off"))
    rewrite(page, "Query", 'player("é♞") or quens_off')
    expect(page.locator(".cm-lintRange-error")).to_have_text("quens_off")
    expect(page.get_by_role("alert")).to_contain_text("did you mean queens_off")
    rewrite(page, "Query", "year > 3000")
    expect(page.get_by_text("year > 3000 lets no game through")).to_be_visible()


def test_a_newer_search_cancels_an_older(visit, sample):
    page, held = visit("sample", "search"), []
    counts(page, 260)
    page.route("**/api/count?query=checkmate", lambda route: held.append(route))
    with page.expect_request("**/api/count?query=checkmate"):
        rewrite(page, "Query", "checkmate")
    expect(page.locator("[aria-busy=true]").first).to_be_visible()
    with page.expect_event("requestfailed", lambda request: "count?query=checkmate" in request.url):
        rewrite(page, "Query", "queens_off")
    counts(page, sample.count("queens_off"))


@in_both_browsers
def test_matches_are_sorted_paged_and_opened(visit, sample):
    page = visit("sample", "search?query=in_check")
    expected = sample.search("in_check", sort="-ply_count").to_arrow().to_pylist()
    page.get_by_label("Order").select_option(label="Longest")
    button(page, "Next").first.click()
    first = page.locator(".game-card").first
    expect(first.get_by_role("img")).to_have_accessible_name(expected[12]["fen"].split()[0])
    expect(page.locator(".heat span")).to_have_count(64)
    first.click()
    shows(page, re.escape(expected[12]["fen"]))
    expect(page.locator(".move.match[aria-current=true]")).to_contain_text(expected[12]["san"])
    page.get_by_role("link", name="Search this position").click()
    expect(page.locator(f".game-card[href*='id={expected[12]['game_id']}&']")).to_be_visible()


def test_matches_are_downloaded(visit):
    page = visit("sample", "search?query=in_check")
    for label, start in {
        "PGN": b"[Event",
        "CSV": b"\xef\xbb\xbfgame_id",
        "Parquet": b"PAR1",
    }.items():
        assert downloaded(page, label).startswith(start)


@in_both_browsers
def test_a_game_is_played_through_with_its_variations(visit):
    page = visit("annotated", "game?id=0&query=move_made(knight)")
    status = region(page, "Moves").get_by_role("status")
    expect(page.locator(".notation")).to_contain_text('"quoted" ½ ♞ <b>')
    for key, place in [
        ("m", "1…Nf6"),
        ("ArrowRight", "2.c4"),
        ("ArrowRight", "2…e6"),
        ("ArrowDown", "2…g6"),
        ("End", "3…d5"),
        ("Home", "the start"),
    ]:
        page.keyboard.press(key)
        expect(status).to_contain_text(place)
    page.locator(".variation .variation .move").click()
    page.reload()
    expect(status).to_contain_text("3.g3")
    page.get_by_role("link", name="Explore from here").click()
    expect(page).to_have_url(re.compile(r"moves=d4\+Nf6\+c4\+g6\+g3$"))


@in_both_browsers
def test_a_game_has_curves_and_motifs(visit):
    page = visit("few", "game?id=0")
    expect(page.locator(".curves h2")).to_have_text(["Evaluation", "Clock", "Power of Position"])
    curve = page.locator(".u-over").first
    curve.click(position={"x": curve.bounding_box()["width"] - 2, "y": 10})
    expect(region(page, "Moves").get_by_role("status")).to_contain_text("4.Qxf7#")

    page = visit("sample", "search?themes=fork(white)")
    page.locator(".game-card").first.click()
    expect(region(page, "Motifs").get_by_role("button", name="Fork", pressed=True)).to_be_visible()


@in_both_browsers
def test_a_report_leads_on_to_the_explorer(visit):
    page = visit("few", "report")
    page.get_by_role("link", name="Alpha").click()
    expect(page.get_by_role("heading", name="Alpha")).to_be_visible()
    region(page, "Repertoire as White").get_by_role("link").first.click()
    expect(field(page, "Player")).to_have_value("Alpha")
    shows(page, "rnbqkbnr/pppppppp/8/8/4P3")


@in_both_browsers
def test_sql_gives_a_table_boards_and_a_chart(visit):
    page = visit("sample", "sql")
    page.get_by_role("link", name="Positions").click()
    expect(region(page, "Rows").locator(".diagram").first).to_be_visible()
    for text, expected in [
        ("SELECT result, count(*) AS n FROM games GROUP BY 1", "4 rows"),
        ("SELECT black_pawns FROM plies WHERE ply = 0", str(0xFF << 48)),
        ("SELECT 18446744073709551615", "18446744073709551615"),
        ("SELECT * FROM range(2000)", "there are more"),
    ]:
        rewrite(page, "SQL", text)
        page.keyboard.press("Control+Enter")
        expect(region(page, "Rows").locator("p, tbody").filter(has_text=expected)).to_be_visible()
        expect(region(page, "Chart").locator("canvas")).to_have_count(int("GROUP" in text))
    rewrite(page, "SQL", "DROP TABLE games")
    button(page, "Run").click()
    expect(page.get_by_role("alert")).to_contain_text("only queries that read")
    page.go_back()
    expect(page.get_by_role("textbox", name="SQL")).to_have_text("SELECT * FROM range(2000)")


@in_both_browsers
def test_users_text_stays_text(visit):
    name = '<script>alert(1)</script> & "co"'
    views = ["explorer", "search", "report", "sql?sql=SELECT black, count(*) FROM games GROUP BY 1"]
    for view in views:
        page = visit("club", view)
        expect(page.get_by_text(name).first).to_be_visible()
        expect(page.locator("main script, main i")).to_have_count(0)
    page = visit("club", "search")
    unfold(page, "Players")
    page.get_by_role("combobox", name="Player").fill(name)
    expect(page.locator(".game-card")).to_have_count(1)
    page.locator(".game-card").click()
    page.get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def test_an_append_shows_at_the_next_step(visit, serve, root, tmp_path):
    plyscan.compile(root / "tests/data/few.pgn", tmp_path / "c")
    page = visit(serve(tmp_path / "c"))
    expect(page.get_by_text("c · 4 games")).to_be_visible()
    expect(page.get_by_title("List the games with e4")).to_have_text("1")
    button(page, "Play e4").click()
    expect(button(page, "Play e5")).to_be_visible()
    plyscan.compile(root / "tests/data/annotated.pgn", tmp_path / "c", append=True)
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_title("List the games with e4")).to_have_text("2")
    expect(page.get_by_text("c · 7 games")).to_be_visible()


@pytest.mark.parametrize(
    "view, text",
    [
        ("nowhere", "There is no such view"),
        ("game?id=900", "There is no game 900"),
        ("explorer?fen=8/8", "no legal position"),
        ("explorer?moves=e4+Ke7&ply=x", "ends before Ke7"),
        ("report?player=Nobody", "no player here has that name"),
        ("search?board=zz&page=99&sort=x&heat=x", "4 games"),
    ],
)
def test_a_wrong_address_is_explained(visit, view, text):
    expect(visit("few", view).get_by_role("main")).to_contain_text(text)


def test_the_page_is_light_or_dark(visit):
    page = visit("few")
    top = page.get_by_role("banner")
    expect(top).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(top).to_have_css("background-color", "rgb(36, 36, 34)")
    button(page, "Light or dark").click()
    page.reload()
    expect(top).to_have_css("background-color", "rgb(255, 255, 255)")


@in_both_browsers
def test_the_token_leaves_the_address_and_reloads_go_on(visit):
    page = visit("few", "explorer")
    expect(region(page, "Games").get_by_role("link").first).to_be_visible()
    links = page.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert not [address for address in [page.url, *links] if "token" in address]
    assert page.context.cookies() == []
    page.reload()
    expect(region(page, "Games").get_by_role("link").first).to_be_visible()
    tab = page.context.new_page()
    tab.goto(page.url)
    expect(region(tab, "Games").get_by_role("link").first).to_be_visible()

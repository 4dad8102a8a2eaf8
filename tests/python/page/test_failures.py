"""The page names the cause of a failure, and recovers when that is gone."""

import re

from playwright.sync_api import expect

from .steps import button, counts, field, region, shows, tab, unfold, view


def cut_off(page):
    page.route("**/api/**", lambda route: route.abort())


def test_every_part_recovers_when_the_server_is_back(visit):
    page = visit("sample", "sql")
    cut_off(page)
    page.reload()
    tab(page, "Explorer")
    field(page, "Moves or a FEN").fill("e4 c5")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute_all()
    expect(page.get_by_role("heading", name="Sicilian Defense")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)

    cut_off(page)
    tab(page, "Search")
    unfold(page, "Themes")
    expect(page.get_by_role("alert").first).to_be_visible()
    page.unroute_all()
    expect(page.get_by_label("Fork", exact=True)).to_be_visible()
    counts(page, 260)

    cut_off(page)
    button(page, "PGN").click()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.unroute_all()
    expect(page.get_by_role("alert")).to_have_count(0)
    field(page, "Query").click()
    page.keyboard.type("queens_o")
    expect(page.get_by_role("option", name="queens_off")).to_be_visible()


def test_the_report_button_asks_again(visit):
    page = visit("few", "report")
    page.route("**/api/report?*", lambda route: route.fulfill(status=503, json={"error": "busy"}))
    field(page, "Player").fill("Alpha")
    button(page, "Report").click()
    expect(page.get_by_role("alert")).to_contain_text("Busy")
    page.unroute_all()
    button(page, "Report").click()
    expect(page.get_by_role("heading", name="Alpha")).to_be_visible()


def test_a_wrong_or_missing_token_is_explained(visit, addresses):
    page = visit(re.sub("token=.*", "token=wrong", addresses["few"]))
    expect(page.get_by_role("heading")).to_contain_text("does not have the server's token")
    page = visit(addresses["few"].split("?")[0])
    expect(page.get_by_role("alert")).to_contain_text("Open the address that")


def test_a_misspelt_player_is_not_told_to_go_back(visit):
    page, held = visit("few", view("explorer", moves="e4")), []
    expect(button(page, "Play e5")).to_be_visible()
    page.route("**/api/count*", lambda route: held.append(route))
    unfold(page, "Filters")
    with page.expect_request("**/api/count*"):
        field(page, "Player").fill("Alhpa")
    expect(region(page, "Replies")).to_contain_text("Working")
    held[0].continue_()
    expect(region(page, "Replies")).to_contain_text('the nearest are "Alpha"')
    expect(region(page, "Replies")).not_to_contain_text("Go back")


def test_a_corpus_of_chess960_points_to_its_starts(visit, serve_text):
    start = "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR"
    page = visit(serve_text(f'[Variant "Chess960"]\n[FEN "{start} w HFhf - 0 1"]\n\n1. c4 c5 *\n'))
    expect(region(page, "Replies")).to_contain_text("Chess960")
    region(page, "Replies").get_by_role("img").click()
    shows(page, start)
    expect(button(page, "Play c4")).to_be_visible()


def test_each_view_names_the_similar_player_that_it_leaves_out(visit, serve_text):
    names = ["Korchnoi, Viktor", "Kortschnoj, Viktor"]
    address = serve_text("".join(f'[White "{name}"]\n\n1. e4 *\n\n' for name in names))
    for asked in [
        view("explorer", player="Viktor Korchnoi"),
        view("search", player="Viktor Korchnoi"),
        view("sql", sql="""SELECT count(*) FROM search('player("Viktor Korchnoi")')"""),
    ]:
        warnings = visit(address, asked).locator(".warning")
        expect(warnings.filter(has_text="Kortschnoj")).to_be_visible()

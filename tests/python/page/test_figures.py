"""Charts, the heatmap, the links of a report, and worksheets."""

import pytest
from playwright.sync_api import expect

from .steps import button, downloaded, field, region, settles, shows, unfold, view

# A canvas keeps no text, so this records the labels that are drawn on it.
RECORDER = """
window.drawn = {labels: []};
const {fillText} = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  drawn.labels.push(String(text));
  fillText.call(this, text, ...place);
};
"""


def game(year, moves):
    return f'[Date "{year}.01.01"]\n[White "A"]\n[Result "1-0"]\n\n{moves} 1-0\n\n'


def reading(chart, fraction):
    """Points at a chart, so far along it, and gives its legend."""
    area = chart.locator(".u-over")
    area.hover(position={"x": max(1, fraction * area.bounding_box()["width"] - 1), "y": 20})
    return chart.locator(".u-legend .u-value")


def test_a_year_without_the_opening_has_a_share_of_nothing(visit, serve_text):
    games = [game(year, "1. d4 d5") for year in range(2000, 2005)]
    address = serve_text("".join([*games, game(2000, "1. e4 e5"), game(2004, "1. e4 e5")]))
    popularity = region(visit(address, view("report", moves="e4")), "Popularity")
    expect(reading(popularity, 0.5)).to_have_text(["2002", "0%"])
    trend = region(visit(address, "explorer"), "Trend")
    expect(reading(trend, 0.5)).to_have_text(["2002", "100% (1)", "0% (0)"])


def test_equal_points_show_the_colours_of_all_their_curves(visit, serve_text):
    games = [game(year, moves) for year in (2000, 2002, 2004) for moves in ("1. d4", "1. e4")]
    trend = region(visit(serve_text("".join(games)), "explorer"), "Trend")
    expect(reading(trend, 0)).to_have_text(["2000", "50% (1)", "50% (1)"])
    colours = trend.locator("canvas").evaluate("""canvas => {
      const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const colourOf = (_, pixel) => data.slice(4 * pixel, 4 * pixel + 4).join();
      return Array.from({length: data.length / 4}, colourOf);
    }""")
    blue, orange = colours.count("59,130,196,255"), colours.count("224,138,30,255")
    assert blue > 30 and orange > 30


def coloured_columns(chart):
    """Tells for ten places along a chart whether a curve is drawn there."""
    return chart.locator("canvas").evaluate("""canvas => {
      const area = canvas.parentElement.querySelector(".u-over");
      return Array.from({length: 10}, (_, tenth) => {
        const x = area.offsetLeft + area.offsetWidth * (tenth + 0.5) / 10;
        const {data} = canvas.getContext("2d").getImageData(x, 0, 1, canvas.height);
        return data.some((red, at) => at % 4 === 0 && data[at + 2] - red > 60);
      });
    }""")


def test_a_chart_of_rows_has_gaps_whole_years_and_small_values(visit):
    rows = "(2020, 0.00011), (2021, 0.00013), (2022, NULL), (2023, 0.00012), (2024, 0.00014)"
    page = visit("few")
    page.evaluate(f"() => {{ {RECORDER} }}")
    page.evaluate(
        "hash => location.hash = hash",
        "#/" + view("sql", sql=f"SELECT * FROM (VALUES {rows}) AS t(year, share)"),
    )
    chart = region(page, "Chart")
    expect(reading(chart, 0)).to_have_text(["2020", "0.00011"])
    assert coloured_columns(chart)[3:7] == [False] * 4 and coloured_columns(chart)[0]
    labels = set(page.evaluate("drawn.labels"))
    assert {label for label in labels if label.startswith("202")} == set(
        map(str, range(2020, 2025))
    )
    assert "0.00012" in labels


def test_the_heatmap_has_coordinates_figures_and_a_scale(visit):
    page = visit("sample", view("search", query="ply(=, 0)"))
    heatmap = page.locator(".heatmap")
    expect(heatmap.get_by_title("g1: 100%")).to_have_text("100")
    expect(heatmap.locator(".files")).to_have_text("abcdefgh")
    expect(heatmap.locator(".ranks")).to_have_text("87654321")
    expect(heatmap.locator("figcaption")).to_contain_text("0% 100%")
    assert heatmap.get_by_role("img").bounding_box()["width"] >= 240


@pytest.mark.parametrize("title", ["Accuracy by phase", "Accuracy by the clock"])
def test_a_reports_errors_lead_to_the_moves_that_it_counted(visit, sample, title):
    names = "SELECT mover_name FROM plies WHERE judgement = 'blunder' AND clock IS NOT NULL"
    player = sample.sql(f"{names} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1").to_arrow()[0][0]
    page = visit("sample", view("report", player=f"={player}"))
    expect(region(page, title)).to_be_visible()
    for index in range(region(page, title).get_by_role("link").count()):
        link = region(page, title).get_by_role("link").nth(index)
        moves = int(link.locator("xpath=ancestor::tr/td[2]").inner_text())
        share, is_own = float(link.inner_text()), link.evaluate("a => !!a.parentNode.nextSibling")
        link.click()
        expect(region(page, "Rows")).to_be_visible()
        rows = int(region(page, "Rows").get_by_role("status").inner_text().split()[0])
        assert not is_own or abs(100 * rows / moves - share) < 0.051
        page.go_back()
    assert index > 0


def test_a_new_move_opens_at_that_move(visit):
    page = visit("sample", view("report", moves="e4"))
    line = region(page, "The latest new moves").get_by_role("link").nth(2)
    last_move = line.inner_text().split()[-1]
    line.click()
    expect(page.locator(".move[aria-current=true]")).to_contain_text(last_move)
    shows(page, "(?!rnbqkbnr/pppppppp/8/8/8/8)")


def test_no_table_of_a_report_is_cut_off(visit, sample):
    names = "SELECT mover_name FROM plies WHERE judgement = 'blunder'"
    player = sample.sql(f"{names} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1").to_arrow()[0][0]
    for subject in [{"moves": "e4"}, {"player": f"={player}"}]:
        page = visit("sample", view("report", **subject))
        expect(region(page, "Results")).to_be_visible()
        settles(page)
        overflows = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
        assert page.locator(".scrolls").evaluate_all(overflows) == 0


def test_a_worksheet_has_its_size_title_task_and_answers(visit):
    page = visit("sample", view("search", themes="fork(any)"))
    unfold(page, "Make a worksheet")
    sheet = downloaded(page, "Worksheet").decode()
    assert "<h1>Fork</h1>" in sheet and sheet.count("<figure>") == 12

    for label, text in [("Title", "Under <10>"), ("Task", "Win a piece."), ("Diagrams", "5")]:
        field(page, label).fill(text)
    field(page, "Games").select_option("random")
    field(page, "Answers").select_option("1")
    sheet = downloaded(page, "Worksheet").decode()
    answers = [part.split("</b>")[0] for part in sheet.split("<li><b>")[1:]]
    assert "<h1>Under &lt;10&gt;</h1>" in sheet and "Win a piece." in sheet
    assert [len(answer.split()) for answer in answers] == [2] * 5

    field(page, "Diagrams").fill("0")
    expect(page.get_by_text("A worksheet has from 1 to 1,200 diagrams.")).to_be_visible()
    expect(button(page, "Worksheet")).to_have_count(0)


def test_a_worksheet_of_a_players_games_has_answers(visit):
    page = visit("annotated", view("search", player="Delta"))
    unfold(page, "Make a worksheet")
    sheet = downloaded(page, "Worksheet").decode()
    assert "<h1>Delta</h1>" in sheet and "4. g3 Bb7" in sheet and "No move followed" not in sheet

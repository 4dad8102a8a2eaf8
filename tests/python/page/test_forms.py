"""The forms of the search, the text of its query and its count agree."""

import random

import pytest
from playwright.sync_api import expect

from .steps import button, counts, field, in_both_browsers, region, rewrite, unfold, view

FOLDS = ["Material", "Themes", "Structures", "Players"]
TOGETHER = "All at one move, with the pieces and the material"
MIRROR = "Also with the colours exchanged"


def tick(page, label):
    return page.get_by_role("checkbox", name=label, exact=True)


def search(visit, corpus="sample", **fields):
    page = visit(corpus, view("search", **fields))
    unfold(page, *FOLDS)
    expect(tick(page, "Fork")).to_be_visible()
    return page


def query_text(page):
    editor = field(page, "Query")
    return "" if editor.locator(".cm-placeholder").count() else editor.inner_text().strip()


@in_both_browsers
def test_typed_terms_stay_and_deleted_terms_stay_away(visit, sample):
    page = search(visit)
    tick(page, "Rook ending").check()
    field(page, "Both rated from").fill("2600")
    rewrite(page, "Query", "rook_ending and result(W) and min_ply(80) and both_elo_ge(2600)")
    expect(field(page, "Result")).to_have_value("W")
    field(page, "Both rated from").fill("1500")
    counts(page, sample.count("rook_ending and result(W) and min_ply(80) and both_elo_ge(1500)"))

    rewrite(page, "Query", "result(W) # a remark")
    expect(tick(page, "Rook ending")).not_to_be_checked()
    expect(field(page, "Both rated from")).to_have_value("")
    tick(page, "Fork").check()
    expect(field(page, "Query")).to_have_text("Ever(fork(any)) and result(W) # a remark")


def test_the_forms_wait_while_a_bracket_is_open(visit):
    page = search(visit, query="rook_ending and result(W and both_elo_ge(2600)")
    expect(field(page, "Both rated from")).to_be_disabled()
    rewrite(page, "Query", "both_elo_ge(2600) and both_elo_ge(2700)")
    expect(field(page, "Both rated from")).to_be_enabled()
    expect(page.locator(".typed-only code")).to_have_text("both_elo_ge(2700)")


def test_choices_that_wait_for_a_player_outlast_typing(visit):
    page = search(visit, themes="fork(player)", color="black", result="won", min="x")
    field(page, "Query").click()
    page.keyboard.press("End")
    page.keyboard.type(" and gm")
    expect(field(page, "Both rated from")).to_have_value("x")
    field(page, "Player").fill("A")
    wins = 'FlipColor(player("A", white) and result(W))'
    forks = 'Ever(FlipColor(fork(white) and player("A", white)))'
    expect(field(page, "Query")).to_have_text(f'{forks} and gm and player("A", black) and {wins}')


@pytest.mark.parametrize(
    "chosen, label, typed, query",
    [
        ({"held": 10}, "Lasting", "rook_ending", "Held(rook_ending, 10)"),
        ({"color": "black"}, "As", 'player("A")', 'player("A", black)'),
        ({"together": 1}, "All at one move", "Ever(pin(any))", "pin(any)"),
        ({"mirror": 1}, MIRROR, "result(W)", "FlipColor(result(W))"),
    ],
)
def test_a_waiting_choice_that_typed_text_leaves_out_is_offered(visit, chosen, label, typed, query):
    page = search(visit, **chosen)
    rewrite(page, "Query", typed)
    expect(region(page, "The query")).to_contain_text(f"what you chose under “{label}”")
    button(page, "Add it to the query").click()
    expect(field(page, "Query")).to_have_text(query)
    expect(button(page, "Add it to the query")).to_have_count(0)


@pytest.mark.parametrize(
    "themes", ["fork(winner)", "fork(white) pin(black)", "fork(any) pin(black)"]
)
def test_the_side_to_move_leaves_the_themes_own_sides_alone(visit, themes):
    page = search(visit, themes=themes)
    expect(field(page, "To move")).to_be_disabled()
    expect(region(page, "Pattern")).to_contain_text("“To move” follows the sides")


@pytest.mark.parametrize(
    "position, term, with_theme",
    [
        (
            {"structures": "rook_ending"},
            "rook_ending",
            "Ever(skewer(any)) and rook_ending and to_move(black)",
        ),
        (
            {"material": "Q=0"},
            'material_count("Q=0")',
            'Ever(skewer(black)) and material_count("Q=0")',
        ),
    ],
)
def test_the_side_to_move_outlasts_a_theme(visit, position, term, with_theme):
    page = search(visit, turn="black", **position)
    tick(page, "Skewer").check()
    expect(field(page, "Query")).to_have_text(with_theme)
    tick(page, "Skewer").uncheck()
    expect(field(page, "Query")).to_have_text(f"{term} and to_move(black)")


def test_the_side_to_move_follows_the_side_of_its_theme(visit):
    page = search(visit, themes="fork(any)", turn="black")
    field(page, "Side of Fork").select_option("white")
    expect(field(page, "To move")).to_have_value("white")
    field(page, "Side of Fork").select_option("any")
    expect(field(page, "Query")).to_have_text("Ever(fork(any))")


def test_a_side_to_move_that_the_themes_cannot_take_is_named_and_kept(visit):
    page = search(visit, structures="rook_ending", themes="fork(winner)", turn="black")
    tick(page, "Rook ending").uncheck()
    expect(region(page, "Pattern")).to_contain_text("“To move: Black” is not used")
    field(page, "Query").click()
    page.keyboard.press("End")
    page.keyboard.type(" and gm")
    tick(page, "Rook ending").check()
    expect(field(page, "Query")).to_contain_text("rook_ending and to_move(black) and gm")

    tick(page, "Rook ending").uncheck()
    rewrite(page, "Query", "")
    expect(field(page, "To move")).to_have_value("")
    assert query_text(page) == ""


def test_terms_outside_the_exchange_of_colours_are_named(visit):
    page = search(visit, query="FlipColor(lucena(white)) and in_check(black)")
    expect(region(page, "The query")).to_contain_text("not exchanged in in_check(black)")
    tick(page, MIRROR).uncheck()
    tick(page, MIRROR).check()
    expect(field(page, "Query")).to_have_text("FlipColor(lucena(white) and in_check(black))")


def test_exchanging_the_colours_exchanges_the_result(visit, sample):
    page = search(visit, query="Ever(fork(white)) and result(W)")
    tick(page, MIRROR).check()
    counts(page, sample.count("fork(white) and result(W) or fork(black) and result(B)"))


def test_a_position_from_the_explorer_is_shown_whatever_its_filter(visit):
    page = visit("sample", view("explorer", moves="e4 c5", where="queens_off"))
    page.get_by_role("link", name="Search this position").click()
    expect(page.locator(".game-card").first).to_contain_text("1…c5")


def test_an_explorers_filter_reaches_the_search_as_one_term(visit, sample):
    where = "result(W) or result(B) # decisive"
    page = visit("sample", view("explorer", moves="e4", where=where))
    page.get_by_role("link", name="Search this position").click()
    after_e4 = 'subfen("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR") and to_move(black)'
    counts(page, sample.count(f"{after_e4} and result(decisive)"))


def test_a_filter_holds_for_both_sides_of_an_or(visit, sample):
    page = search(visit, query="rook_ending or pawn_ending")
    field(page, "Both rated from").fill("2000")
    counts(page, sample.count("(rook_ending or pawn_ending) and both_elo_ge(2000)"))


def test_a_typed_condition_stays_with_its_position(visit, sample):
    page = search(visit, query="rook_ending and in_check(white)")
    tick(page, "Pin").check()
    counts(page, sample.count("Ever(rook_ending and in_check(white)) and Ever(pin)"))


def test_the_side_to_move_plays_the_theme_and_the_cards_show_it(visit, sample):
    page = search(visit)
    tick(page, "Fork").check()
    field(page, "To move").select_option("white")
    expect(field(page, "Side of Fork")).to_have_value("white")
    counts(page, sample.count("fork(white)"))

    field(page, "white queens").select_option("=0")
    field(page, "black queens").select_option("=0")
    field(page, "Order").select_option("game_id")
    forks = sample.search("fork(white) and Ever(queens_off)").to_arrow().to_pylist()
    plies = sample.search("fork(white)").to_arrow().to_pylist()
    counts(page, len(forks))
    game = next(game for game in plies if game["game_id"] == forks[0]["game_id"])
    link = f".game-card[href*='id={game['game_id']}&ply={game['ply']}&']"
    expect(page.locator(link)).to_be_visible()


def test_a_choice_is_used_or_says_why_not(visit):
    page = search(visit)
    forms = page.locator(".forms")
    field(page, "As").select_option("black")
    expect(forms).to_contain_text("“As” filters no games until you name a player")
    tick(page, "Fork").check()
    field(page, "Lasting").select_option("4")
    expect(forms).to_contain_text("“Lasting” has no effect until")
    tick(page, "Fork").uncheck()
    for label, text, query in [
        ("Both rated from", "2600+", "both_elo_ge(2600)"),
        ("Played from", "01.02.2010", 'date_in("2010-02-01", "9999-12-31")'),
        ("Played from", "12/31/2010", 'date_in("2010-12-31", "9999-12-31")'),
        ("Played until", "2012.02.??", 'date_in("0001-01-01", "2012-02-29")'),
        ("Rated up to", "2600+", None),
        ("Played from", "01/02/2010", None),
        ("Played from", "2010-02-30", None),
    ]:
        field(page, label).fill(text)
        if query:
            expect(field(page, "Query")).to_have_text(query)
        else:
            expect(forms).to_contain_text(f"“{text}” is not used")
        expect(field(page, label)).to_have_value(text)
        field(page, label).fill("")


def test_hints_fit_what_was_typed(visit):
    page = visit("sample", "search")
    for text, hint in [
        ("rating > 2600", "white_elo > 2600"),
        ("Carlsen", 'player("Carlsen")'),
        ("back rank mate", "did you mean back_rank_mate?"),
    ]:
        rewrite(page, "Query", text)
        expect(page.get_by_role("alert")).to_contain_text(hint)
    offered = region(page, "The query").get_by_role("option")
    for typed, first, key, query in [
        ("result(W", "W", "Enter", "result(W)"),
        ("pin", "pin(side)", "Enter", "pin"),
        ("tc_category(bl", "blitz", "Tab", "tc_category(blitz)"),
        ("fork(b", "black", "Tab", "fork(black)"),
    ]:
        rewrite(page, "Query", "")
        page.keyboard.type(typed)
        expect(offered.first).to_have_text(first)
        page.wait_for_timeout(200)  # The list ignores keys for a moment after it has opened.
        page.keyboard.press(key)
        expect(field(page, "Query")).to_have_text(query)


THEMES = {"Fork": "fork", "Pin": "pin"}
STRUCTURES = {"Rook ending": "rook_ending", "Protected passed pawn": "protected_passed_pawn"}
CHOICES = {
    "white queens": ["", "=0", ">=1"],
    "Number of pawns": ["", "P=p", "P>p"],
    "To move": ["", "white", "black"],
    "Lasting": ["", "4"],
    "As": ["", "white", "black"],
    "Result": ["", "W", "decisive", "won"],
}
# No form stands for these, so the forms must carry them along.
TYPED = ["min_ply(41)", "(max_ply(90) or year < 2000)", "Never(underpromotion)"]


READ_CONTROLS = """controls => Object.fromEntries(controls.map(control => [
  control.ariaLabel ?? control.labels[0].innerText.trim(),
  control.type === "checkbox" ? control.checked : control.value,
]))"""


class Forms:
    """Works out what the forms ask for, in other words than the page uses."""

    def __init__(self, page):
        self.values = page.locator(".forms :is(input, select)").evaluate_all(READ_CONTROLS)
        self.player = self.values["Player"]
        self.has_board = page.locator("[aria-label='f3: white knight']").count() > 0

    def plays(self, side):
        return f'player("{self.player}", {side})'

    def ticked(self, titles, colours):
        white, black = colours["white"], colours["black"]
        for title, name in titles.items():
            if not self.values[title]:
                continue
            side = self.values.get(f"Side of {title}")
            owners = {"winner": ("result(W)", "result(B)"), "loser": ("result(B)", "result(W)")}
            if self.player:
                owners["player"] = (self.plays("white"), self.plays("black"))
                owners["opponent"] = (self.plays("black"), self.plays("white"))
            if side in owners:
                of_white, of_black = owners[side]
                yield f"({name}(white) and {of_white} or {name}(black) and {of_black})"
            elif side in colours:
                yield f"{name}({white if side == 'white' else black})"
            else:
                yield name

    def chess(self, colours, letters):
        position = list(self.ticked(STRUCTURES, colours))
        if self.has_board:
            square = "f3" if colours["white"] == "white" else "f6"
            position.append(f"any(knights({colours['white']}) & {square})")
        if self.values["white queens"]:
            position.append(f'material_count("{letters("Q")}{self.values["white queens"]}")')
        if self.values["Number of pawns"]:
            position.append(f'material_count("{letters(self.values["Number of pawns"])}")')
        if position and self.values["Lasting"]:
            position = [f"Held({' and '.join(position)}, {self.values['Lasting']})"]
        themes, together = (
            list(self.ticked(THEMES, colours)),
            self.values[TOGETHER],
        )
        has_position = self.has_board or any(self.values[title] for title in STRUCTURES)
        if self.values["To move"] and not (themes and (together or not has_position)):
            position.append(f"to_move({colours[self.values['To move']]})")
        if not together:
            themes = [f"Ever({theme})" for theme in themes]
        if self.player:
            position.append(self.plays(colours.get(self.values["As"], "any")))
        if self.values["Result"] == "W":
            position.append(f"result({colours['white'][0].upper()})")
        return f"Ever({' and '.join([*themes, *position, '1 = 1'])})"

    def query(self):
        chess = self.chess({"white": "white", "black": "black"}, str)
        if self.values[MIRROR]:
            chess = f"({chess} or {self.chess({'white': 'black', 'black': 'white'}, str.swapcase)})"
        terms, result = [chess], self.values["Result"]
        if result == "won" and self.player:
            wins = [f"{self.plays('white')} and result(W)", f"{self.plays('black')} and result(B)"]
            terms.append(f"({' or '.join(wins)})")
        elif result == "decisive":
            terms.append(f"result({result})")
        if least := self.values["Both rated from"]:
            terms.append(f"white_elo >= {least} and black_elo >= {least}")
        return " and ".join(terms)


def act(page, chance, player):
    """Makes one random click or edit."""
    kind = chance.choice(
        ["tick", "tick", "choose", "choose", "side", "fill", "board", "type", "cut"]
    )
    text = query_text(page)
    if kind == "tick":
        tick(page, chance.choice([*THEMES, *STRUCTURES, TOGETHER, MIRROR])).click()
    elif kind == "choose":
        label = chance.choice(list(CHOICES))
        if field(page, label).is_enabled():
            field(page, label).select_option(chance.choice(CHOICES[label]))
    elif kind == "side" and (sides := page.get_by_label("Side of ").all()):
        chance.choice(sides).select_option(index=chance.randrange(7))
    elif kind == "fill":
        label, values = chance.choice([("Player", [player, ""]), ("Both rated from", ["1500", ""])])
        field(page, label).fill(chance.choice(values))
    elif kind == "board":
        page.get_by_role("button", name="f3: ").click()
    elif kind == "type":
        terms = [term for term in [text, chance.choice(TYPED)] if term]
        chance.shuffle(terms)
        rewrite(page, "Query", " and ".join(terms))
    elif kind == "cut" and " and " in text:
        # A cut inside brackets is an error, and one of the player leaves terms without a form.
        rest = text.split(" and ", 1)[1]
        if rest.count("(") == rest.count(")") and not text.startswith("player"):
            rewrite(page, "Query", rest)


@pytest.mark.parametrize("seed", range(2))
def test_random_clicks_and_edits_keep_forms_text_and_count_in_agreement(visit, sample, seed):
    page, chance = search(visit), random.Random(seed)
    names = sample.sql("SELECT white FROM games GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 1")
    player = names.to_arrow()["white"][0].as_py()

    def games(query):
        return sample.search(query or "1 = 1").to_arrow()["game_id"].to_pylist()

    for step in range(40):
        act(page, chance, player)
        page.evaluate("() => new Promise(requestAnimationFrame)")
        text = query_text(page)
        of_forms = " and ".join([Forms(page).query(), *(term for term in TYPED if term in text)])
        assert games(text) == games(of_forms), f"step {step}: {text} against {of_forms}"
        counts(page, len(games(text)))
        if not games(text):
            page.get_by_role("link", name="Start over").click()
            expect(field(page, "Query").locator(".cm-placeholder")).to_be_visible()

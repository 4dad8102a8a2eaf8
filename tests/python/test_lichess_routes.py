"""Lichess's routes, through berserk, against a count with python-chess."""

import io
import random
from collections import Counter

import berserk
import chess.pgn
import pytest

SPEEDS = {"15+0": "ultraBullet", "60+0": "bullet", "300+0": "blitz", "600+5": "rapid"}
RESULTS = {"1-0": "white", "1/2-1/2": "draws", "0-1": "black"}
LINES = [
    "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O",
    "e4 e5 Bc4 Bc5 Nf3 Nc6 c3",
    "e4 c5 Nf3",
    "e4",
    "d4 d5 c4",
]


@pytest.fixture(scope="module")
def games():
    draw, games = random.Random(1), []
    for moves in [draw.choice(LINES) for _ in range(300)] + ["b3 e5"]:
        game = chess.pgn.read_game(io.StringIO(moves))
        white, black = draw.sample(["anna", "anna_b", "Ben, Cole", "dora"], 2)
        game.headers.update(
            Event=draw.choice(["Rated game", "Casual game"]),
            Date=f"{draw.randint(2019, 2021)}.{draw.randint(1, 12):02}.{draw.randint(1, 28):02}",
            White=white,
            Black=black,
            WhiteElo=str(draw.randint(900, 2900)),
            BlackElo=str(draw.randint(900, 2900)),
            Result="0-1" if moves == "b3 e5" else draw.choice([*RESULTS, "*"]),
            TimeControl=draw.choice(list(SPEEDS)),
            ECO="C50" if "Bc4" in moves else "?",
            Opening="Italian Game" if "Bc4" in moves else "?",
        )
        games.append(game)
    return games


@pytest.fixture(scope="module")
def explorer(games, serve, tmp_path_factory):
    pgn = tmp_path_factory.mktemp("lichess") / "games.pgn"
    pgn.write_text("".join(f"{game}\n\n" for game in games))
    url, token = serve(pgn).split("/?token=")
    session = berserk.TokenSession(token)
    session.trust_env = False
    return berserk.Client(session, explorer_url=url).opening_explorer


def visits(games, play, passes=lambda tags: True):
    """The id, tags and next move of each finished game that goes on from the position."""
    sought = chess.Board()
    for move in play:
        sought.push_uci(move)
    for number, game in enumerate(games):
        for node in game.mainline():
            if node.parent.board().epd() == sought.epd():
                if game.headers["Result"] in RESULTS and passes(game.headers):
                    yield str(number), game.headers, node.san()
                break


def strength(tags):
    return int(tags["WhiteElo"]) + int(tags["BlackElo"])


def check_counts(answer, expected):
    assert expected
    counts = Counter((san, RESULTS[tags["Result"]]) for _, tags, san in expected)
    found = {(move["san"], key): move[key] for move in answer["moves"] for key in RESULTS.values()}
    assert +Counter(found) == counts
    for key in RESULTS.values():
        assert answer[key] == sum(move[key] for move in answer["moves"])


def test_masters(games, explorer):
    for play in [[], ["e2e4"], ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5"]]:
        answer = explorer.get_masters_games(play=play, since=2020, until=2021)
        expected = list(visits(games, play, lambda tags: tags["Date"] >= "2020"))
        check_counts(answer, expected)
        strongest = sorted(expected, key=lambda visit: -strength(visit[1]))[:15]
        assert [game["id"] for game in answer["topGames"]] == [visit[0] for visit in strongest]
        mover = "BlackElo" if len(play) % 2 else "WhiteElo"
        for move in answer["moves"]:
            ratings = [int(tags[mover]) for _, tags, san in expected if san == move["san"]]
            assert move["averageRating"] == int(sum(ratings) / len(ratings) + 0.5)
    assert {move["uci"] for move in answer["moves"]} == {"e1h1", "c2c3"}
    assert answer["opening"] == {"eco": "C50", "name": "Italian Game: Giuoco Piano"}
    for castling in ["e1h1", "e1g1"]:
        assert explorer.get_masters_games(play=[*play, castling])["moves"] == []


def test_a_single_game_is_given_with_its_move_and_as_pgn(games, explorer):
    tags = games[300].headers
    fen = "rnbqkbnr/pppppppp/8/8/8/1P6/P1PPPPPP/RNBQKBNR b KQkq - 0 1"
    (move,) = explorer.get_lichess_games(position=fen)["moves"]
    assert move["game"] == {
        "id": "300",
        "winner": "black",
        "speed": SPEEDS[tags["TimeControl"]],
        "mode": tags["Event"].split()[0].lower(),
        "white": {"name": tags["White"], "rating": int(tags["WhiteElo"])},
        "black": {"name": tags["Black"], "rating": int(tags["BlackElo"])},
        "year": int(tags["Date"][:4]),
        "month": tags["Date"][:7].replace(".", "-"),
    }
    assert explorer.get_lichess_games(position=fen.replace(" ", "_"))["moves"] == [move]
    assert "1. b3 e5 0-1" in explorer.get_otb_master_game("300")


def test_lichess(games, explorer):
    answer = explorer.get_lichess_games(
        speeds=["ultraBullet", "blitz"],
        ratings=["1600", "2200", "2500"],
        since="2019-06",
        until="2021-02",
        history=True,
    )
    expected = list(
        visits(
            games,
            [],
            lambda tags: (
                tags["TimeControl"] in ("15+0", "300+0")
                and (3200 <= strength(tags) < 3600 or strength(tags) >= 4400)
                and "2019.06" <= tags["Date"][:7] <= "2021.02"
            ),
        )
    )
    check_counts(answer, expected)
    latest = sorted(expected, key=lambda visit: (visit[1]["Date"], int(visit[0])), reverse=True)
    assert [game["id"] for game in answer["recentGames"]] == [visit[0] for visit in latest[:4]]
    months = Counter(tags["Date"][:7].replace(".", "-") for _, tags, _ in expected)
    history = [
        (row["month"], row["white"] + row["draws"] + row["black"]) for row in answer["history"]
    ]
    assert history == sorted(months.items())

    whole, cut = explorer.get_lichess_games(), explorer.get_lichess_games(moves=1, top_games=0)
    assert (cut["moves"], cut["white"], cut["topGames"]) == (whole["moves"][:1], whole["white"], [])


@pytest.mark.parametrize("typed, name", [("ANNA", "anna"), ("Cole Ben", "Ben, Cole")])
def test_player(games, explorer, typed, name):
    answer = explorer.get_player_games(typed, "black", play=["e2e4"])
    expected = list(visits(games, ["e2e4"], lambda tags: tags["Black"] == name))
    check_counts(answer, expected)
    move = answer["moves"][0]
    ratings = [int(tags["WhiteElo"]) for _, tags, san in expected if san == move["san"]]
    assert move["averageOpponentRating"] == int(sum(ratings) / len(ratings) + 0.5)
    assert (move["performance"] > move["averageOpponentRating"]) == (move["black"] > move["white"])
    assert (len(answer["recentGames"]), answer["queuePosition"]) == (8, 0)


def test_modes(games, explorer):
    # berserk has no argument for these.
    parameters = {"player": "dora", "color": "white", "modes": "casual"}
    answer = explorer._r.get("/player", params=parameters)
    casual = visits(
        games, [], lambda tags: (tags["White"], tags["Event"]) == ("dora", "Casual game")
    )
    check_counts(answer, list(casual))


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"play": ["e2e5"]}, "illegal move"),
        ({"variant": "atomic"}, "variant"),
        ({"since": "2020-13"}, "a month such as"),
        ({"speeds": ["slow"]}, "a speed such as"),
    ],
)
def test_a_wrong_parameter_is_named(explorer, arguments, cause):
    with pytest.raises(berserk.exceptions.ResponseError, match=cause):
        explorer.get_lichess_games(**arguments)

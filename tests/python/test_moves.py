"""The move columns and a report's figures, worked out again with python-chess.

PLYSCAN_SAMPLE_PGN names other games to do it on.
"""

import math
import os
from collections import Counter
from statistics import mean

import chess
import chess.pgn
import pytest

import plyscan


@pytest.fixture(scope="module")
def path(root):
    return os.environ.get("PLYSCAN_SAMPLE_PGN", root / "data/sample.pgn")


@pytest.fixture(scope="module")
def games(path):
    with open(path, encoding="utf-8") as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


@pytest.fixture(scope="module")
def corpus(path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("moves")
    plyscan.compile(path, folder)
    return plyscan.open(folder)


def chances(centipawns):
    return 100 / (1 + math.exp(-0.00368208 * centipawns))


def judgement(before, after):
    if not before.is_mate() and not after.is_mate():
        lost = chances(before.score()) - chances(after.score())
        limits = ((15, "blunder"), (10, "mistake"), (5, "inaccuracy"))
        return next((name for limit, name in limits if lost >= limit), None)
    old, new = before.score(mate_score=10**6), after.score(mate_score=10**6)
    if (before.is_mate() and old < 0) or (after.is_mate() and new > 0):
        return None
    margin = -old if after.is_mate() else new
    return "inaccuracy" if margin > 999 else "mistake" if margin > 700 else "blunder"


def verdict(node, mover):
    if node.parent.parent is None or node.eval() is None or node.parent.eval() is None:
        return {"cp_loss": None, "accuracy": None, "judgement": None}
    before, after = node.parent.eval().pov(mover), node.eval().pov(mover)
    old, new = (max(-1000, min(1000, side.score(mate_score=10**6))) for side in (before, after))
    lost = max(0, chances(old) - chances(new))
    accuracy = 103.1668100711649 * math.exp(-0.04354415386753951 * lost) - 3.166924740191411 + 1
    return {
        "cp_loss": max(0, old - new),
        "accuracy": max(0, min(100, accuracy)),
        "judgement": judgement(before, after),
    }


def moves(game):
    board = game.board()
    origins = {square: chess.square_name(square) for square in board.piece_map()}
    for node in game.mainline():
        start, end, side = node.move.from_square, node.move.to_square, chess.COLOR_NAMES[board.turn]
        victim, rook = end, None
        if board.is_castling(node.move):
            rank, is_short = start & 56, board.is_kingside_castling(node.move)
            rook = end if board.chess960 else rank + (7 if is_short else 0)
            victim, end, rook_end = (
                None,
                rank + (6 if is_short else 2),
                rank + (5 if is_short else 3),
            )
        elif board.is_en_passant(node.move):
            victim = end ^ 8
        captured = None if victim is None else board.piece_type_at(victim)
        rating = game.headers.get(f"{side.title()}Elo", "")
        yield {
            "mover": side,
            "mover_name": game.headers[side.title()],
            "mover_elo": int(rating) if rating.isdigit() else None,
            "piece": chess.piece_name(board.piece_type_at(start)),
            "from_square": chess.square_name(start),
            "to_square": chess.square_name(end),
            "captured": captured and chess.piece_name(captured),
            "piece_origin": origins[start],
            "captured_origin": origins.pop(victim, None),
            **verdict(node, board.turn),
        }
        origin = origins.pop(start)
        if rook is not None:
            origins[rook_end] = origins.pop(rook)
        origins[end] = origin
        board.push(node.move)


def test_the_move_columns(corpus, games):
    expected = [row for game in games for row in moves(game)]
    columns = ", ".join(expected[0])
    found = corpus.sql(f"SELECT {columns} FROM plies WHERE ply > 0 ORDER BY game_id, ply")
    assert {"blunder", "mistake", "inaccuracy"} < {row["judgement"] for row in expected}
    for ours, theirs in zip(found.to_arrow().to_pylist(), expected, strict=True):
        assert ours == pytest.approx(theirs)


def test_the_survival_of_pieces(corpus, games, root):
    taken = Counter(row["captured_origin"] for game in games for row in moves(game))
    found = corpus.sql((root / "sql/piece_survival.sql").read_text()).to_polars()
    expected = {square: 100 - 100 * n / len(games) for square, n in taken.items() if square}
    assert dict(found.rows()) == pytest.approx(expected, abs=0.051)


def test_the_figures_of_a_report(corpus, games):
    name = Counter(game.headers["White"] for game in games).most_common(1)[0][0]
    report = corpus.report(name, where=f'played_by("{name}")')
    tables = {title: table.to_arrow().to_pylist() for title, table in report.tables.items()}
    own_moves, winning = [], []
    for row, side, win in zip(tables["results"], ("White", "Black"), ("1-0", "0-1"), strict=True):
        own = [game for game in games if game.headers[side] == name]
        results = Counter(game.headers["Result"] for game in own)
        wins, draws, losses = results[win], results["1/2-1/2"], results[win[::-1]]
        assert [row[key] for key in ("games", "wins", "draws", "losses")] == [
            len(own),
            wins,
            draws,
            losses,
        ]
        assert row["score"] == pytest.approx(
            100 * (wins + draws / 2) / (wins + draws + losses), abs=0.051
        )

        first_moves = Counter(
            game.next().san() for game in own if game.next() and "FEN" not in game.headers
        )
        for line in tables[f"{side.lower()}_repertoire"]:
            if line["level"] == 0:
                assert line["games"] == first_moves[line["moves"].removeprefix("1. ")]

        for game in own:
            own_moves += [move for move in moves(game) if move["mover"] == side.lower()]
            scores = [node.eval().pov(side == "White") for node in game.mainline() if node.eval()]
            if any(score.score(mate_score=10**6) >= 300 for score in scores):
                winning.append(game.headers["Result"] == win)

    judged = [move for move in own_moves if move["accuracy"] is not None]
    phases = tables["accuracy_by_phase"]
    assert sum(phase["moves"] for phase in phases) == len(judged)
    for column, values in (
        ("accuracy", [move["accuracy"] for move in judged]),
        ("cp_loss", [move["cp_loss"] for move in judged]),
        ("blunders", [100 * (move["judgement"] == "blunder") for move in judged]),
    ):
        overall = sum(phase[column] * phase["moves"] for phase in phases) / len(judged)
        assert overall == pytest.approx(mean(values), abs=0.051)
    conversion = tables["conversion"][0]
    assert (conversion["games"], conversion["wins"]) == (len(winning), sum(winning))

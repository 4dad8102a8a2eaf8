"""Python prepares as the command does, and python-chess confirms the distances."""

import json
import random

import chess
import chess.pgn

ADVANCE = 'position("1.e4 c6 2.d4 d5 3.e5")'
COSTS = {1: (3, 4), 2: (1, 4), 3: (1, 4), 4: (1, 6), 5: (1, 10), 6: (2, 0)}


def bitboards(board):
    return {(role, side): board.pieces_mask(role, side) for role in COSTS for side in chess.COLORS}


def distance(one, other):
    total = 0
    for kind, squares in one.items():
        a, b, same = (mask.bit_count() for mask in (squares, other[kind], squares & other[kind]))
        moved, absent = COSTS[kind[0]]
        total += moved * (min(a, b) - same) + absent * abs(a - b)
    return total


def test_the_nearest_games_are_those_of_python_chess(sample, root):
    games = []
    with open(root / "data/sample.pgn", encoding="utf-8") as file:
        while game := chess.pgn.read_game(file):
            board = game.board()
            games.append([bitboards(board)])
            for move in game.mainline_moves():
                board.push(move)
                games[-1].append(bitboards(board))
    draw, board = random.Random(1), chess.Board()
    for _ in range(4):
        for _ in range(25):
            board.push(draw.choice(list(board.legal_moves)))
        target = bitboards(board)
        nearest = [
            min((distance(position, target), game_id, ply) for ply, position in enumerate(game))
            for game_id, game in enumerate(games)
        ]
        rows = sample.similar(board.fen(), columns="distance,game_id,ply").to_arrow().to_pylist()
        assert [tuple(row.values()) for row in rows] == sorted(nearest)[:20]


def test_the_rows_and_files_are_those_of_the_command(sample, run):
    plans = sample.plans(ADVANCE, top=2)
    preparation = sample.prepare("Stockfish 2400", "black", where="year = 2024")
    prepare = ["prepare", "--against=Stockfish 2400", "--as=black", "--where=year = 2024"]
    for rows, (command, *arguments) in [
        (plans.rows, ["plans", ADVANCE, "--top=2"]),
        (preparation.rows, prepare),
        (sample.novelties("e4 c5", since=2025), ["novelties", "e4 c5", "--since=2025"]),
    ]:
        printed = run(command, sample.path, *arguments, "--format=json").splitlines()
        assert printed and rows.to_arrow().to_pylist() == [json.loads(line) for line in printed]
    assert preparation.pgn == run(prepare[0], sample.path, *prepare[1:], "--format=pgn")
    assert "White's pawn breaks" in plans.report.html and "arrow" in plans.diagram.svg

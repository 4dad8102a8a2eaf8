"""Legal moves and the arrays for training against python-chess, and the accuracy of games."""

import json
import math
import os
import random
import statistics
from pathlib import Path

import chess
import chess.pgn
import numpy as np
import pytest

import plyscan

SHARED = Path(__file__).parents[2] / os.environ.get("PLYSCAN_CONFORMANCE", "../shared")
ANALYSED = SHARED / "data/analysed.ndjson"
DIRECTIONS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
JUMPS = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)]


def random_game(rng, board):
    """Returns the position before each move, and the last one. Special moves are favoured."""
    boards = [board.copy()]
    while len(boards) < 140 and (moves := list(board.legal_moves)):
        special = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
        board.push(rng.choice(special if special and rng.random() < 0.5 else moves))
        boards.append(board.copy())
    return boards


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """Gives a corpus, and for each of its moves the positions up to it and the move."""
    rng, folder = random.Random(31), tmp_path_factory.mktemp("played")
    starts = [chess.Board() for _ in range(12)]
    starts += [chess.Board.from_chess960_pos(rng.randrange(960)) for _ in range(20)]
    open_back_ranks = "r3k2r/pPpppp1p/8/8/8/8/P1PPPPpP/R3K2R b KQkq - 3 250"
    starts += [chess.Board(open_back_ranks, chess960=number < 4) for number in range(8)]
    games = [random_game(rng, start) for start in starts]
    texts = [str(chess.pgn.Game.from_board(boards[-1])) for boards in games]
    (folder / "games.pgn").write_text("\n\n".join(texts))
    plyscan.compile(folder / "games.pgn", folder / "corpus", strict=True)
    rows = [(boards[:ply], boards[ply].peek()) for boards in games for ply in range(1, len(boards))]
    return plyscan.open(folder / "corpus"), rows


def test_legal_moves_are_those_of_python_chess(played):
    corpus, rows = played
    sql = "SELECT fen, uci, move_number, legal_moves(board) FROM moves ORDER BY game_id, ply"
    for found, (boards, move) in zip(corpus.sql(sql).to_polars().rows(), rows, strict=True):
        board = boards[-1]
        assert found[:3] == (board.fen(), move.uci(), board.fullmove_number)
        assert sorted(found[3]) == sorted(legal.uci() for legal in board.legal_moves)


def index_of(board, move):
    """Follows docs/training.md."""
    target = move.to_square
    if board.is_castling(move) and not board.chess960:
        target = chess.square(7 if board.is_kingside_castling(move) else 0, target // 8)
    origin, target = (
        square if board.turn else square ^ 56 for square in (move.from_square, target)
    )
    files, ranks = target % 8 - origin % 8, target // 8 - origin // 8
    if move.promotion in (chess.KNIGHT, chess.BISHOP, chess.ROOK):
        plane = 64 + 3 * (move.promotion - chess.KNIGHT) + files + 1
    elif (files, ranks) in JUMPS:
        plane = 56 + JUMPS.index((files, ranks))
    else:
        distance = max(abs(files), abs(ranks))
        plane = 7 * DIRECTIONS.index((files // distance, ranks // distance)) + distance - 1
    return 64 * plane + origin


def planes_of(boards, history):
    board = boards[-1]
    masks = [
        boards[-back].pieces_mask(role, color) if back <= len(boards) else 0
        for back in range(1, history + 1)
        for color in (board.turn, not board.turn)
        for role in chess.PIECE_TYPES
    ]
    masks += [board.castling_rights, 1 << board.ep_square if board.has_legal_en_passant() else 0]
    planes = np.array([chess.SquareSet(mask).tolist() for mask in masks]).reshape(-1, 8, 8)
    numbers = [not board.turn, min(board.halfmove_clock, 255), min(board.fullmove_number, 255)]
    filled = [np.full((8, 8), number) for number in numbers]
    return np.concatenate([planes if board.turn else planes[:, ::-1], filled])


def test_the_arrays_are_those_of_python_chess(played):
    corpus, rows = played
    batches = list(corpus.training_batches(batch_size=1000, history=3))
    assert [len(batch["legal"]) for batch in batches[:-1]] == [1000] * (len(rows) // 1000)
    arrays = [np.concatenate([batch[name] for batch in batches]) for name in batches[0]]
    assert {index // 64 for index in arrays[1]} & set(range(64, 73))
    for planes, index, legal, (boards, move) in zip(*arrays, rows, strict=True):
        board = boards[-1]
        assert index == index_of(board, move)
        assert list(np.flatnonzero(legal)) == sorted(index_of(board, m) for m in board.legal_moves)
        assert np.array_equal(planes, planes_of(boards, 3))


def test_batches_are_split_drawn_and_shuffled(sample, tmp_path):
    def keys(batches):
        return [
            key for batch in batches for key in zip(batch["game_id"], batch["ply"], strict=True)
        ]

    sampling = {"split": {"train": 0.5, "test": 0.5}, "per_game": 4, "seed": 7}
    arguments = {"part": "test", "columns": "game_id,ply", "batch_size": 50, **sampling}
    in_order = keys(sample.training_batches("queens_off", **arguments))
    sample.export("moves", tmp_path / "set.csv", where="queens_off", **sampling)
    lines = (tmp_path / "set-test.csv").read_text().splitlines()[1:]
    assert in_order == [tuple(map(int, line.split(",")[:2])) for line in lines]

    shuffled = sample.training_batches("queens_off", shuffle=120, **arguments)
    first, second = keys(shuffled), keys(shuffled)
    assert sorted(first) == sorted(second) == in_order and in_order != first != second
    assert first == keys(sample.training_batches("queens_off", shuffle=120, **arguments))
    mixed = next(iter(sample.training_batches(shuffle=True, batch_size=256, columns="game_id")))
    assert len(set(mixed["game_id"])) > 100
    with pytest.raises(plyscan.Error, match="go together"):
        sample.training_batches(split={"train": 0.5, "test": 0.5})
    with pytest.raises(plyscan.Error, match="from 1 to 16"):
        sample.training_batches(history=0)


def test_a_null_move_is_no_row(tmp_path):
    (tmp_path / "null.pgn").write_text("1. e4 -- 2. d4 *")
    plyscan.compile(tmp_path / "null.pgn", tmp_path / "corpus")
    [batch] = plyscan.open(tmp_path / "corpus").training_batches(columns=["san"])
    assert list(batch["san"]) == ["e4", "d4"]


def accuracy_of(centipawns, side):
    """Follows Lichess's description of a game's accuracy. The first evaluation is the start's."""
    wins = [100 / (1 + math.exp(-0.00368208 * max(-1000, min(1000, cp)))) for cp in centipawns]
    size = max(2, min(8, (len(wins) - 1) // 10))
    windows = [wins[:size]] * (size - 2) + [
        wins[at : at + size] for at in range(len(wins) - size + 1)
    ]
    moves = range(side == "black", len(wins) - 1, 2)
    losses = [(wins[at] - wins[at + 1]) * (1 if side == "white" else -1) for at in moves]
    rated = [
        103.1668100711649 * math.exp(-0.04354415386753951 * loss) - 2.166924740191411
        for loss in losses
    ]
    rated = [max(0, min(100, accuracy)) for accuracy in rated]
    weights = [max(0.5, min(12, statistics.pstdev(windows[at]))) for at in moves]
    harmonic = statistics.harmonic_mean([max(1, accuracy) for accuracy in rated])
    return (statistics.fmean(rated, weights) + harmonic) / 2


@pytest.mark.skipif(not ANALYSED.is_file(), reason=f"{ANALYSED} is not there")
@pytest.mark.parametrize("side", ["white", "black"])
def test_the_figures_of_a_game_are_those_of_lichess(side, tmp_path):
    plyscan.compile(ANALYSED, tmp_path / "corpus")
    names = ["ACPL", "Accuracy", "Blunders"]
    tags = ", ".join(f"tags['{side.title()}{name}']::INT" for name in names)
    figures = f"acpl(score, '{side}'), game_accuracy(score, '{side}'), {tags}"
    found = plyscan.open(tmp_path / "corpus").sql(f"SELECT {figures} FROM games ORDER BY game_id")
    for row, line in zip(found.to_polars().rows(), ANALYSED.read_text().splitlines(), strict=True):
        game = json.loads(line)
        own = game["players"][side]["analysis"]
        evals = [ply.get("eval", 1000 * ply.get("mate", 0)) for ply in game["analysis"]]
        assert row[:2] == (own["acpl"], pytest.approx(accuracy_of([15, *evals], side)))
        assert row[2:] == (own["acpl"], own.get("accuracy"), own["blunder"])


def test_a_game_without_evaluations_has_no_figures(tmp_path):
    mate = "1. f3 {[%eval -0.5]} e5 {[%eval -0.4]} 2. g4 {[%eval #-1]} Qh4# {[%eval #0]} 0-1"
    set_up = (
        '[FEN "4k3/8/8/8/8/8/8/Q3K3 b - - 0 1"]\n1... Kd7 {[%eval 9.0]} 2. Qa7+ {[%eval 8.0]} *'
    )
    (tmp_path / "games.pgn").write_text(f"{mate}\n\n1. e4 e5 *\n\n{set_up}")
    plyscan.compile(tmp_path / "games.pgn", tmp_path / "corpus")
    figures = "acpl(score, 'white'), acpl(score, 'black'), game_accuracy(score, 'black') > 0"
    rows = plyscan.open(tmp_path / "corpus").sql(f"SELECT {figures} FROM games ORDER BY game_id")
    assert rows.to_polars().rows() == [(513, 10, True), (None, None, None), (100, None, None)]

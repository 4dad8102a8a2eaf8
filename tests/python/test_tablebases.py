"""`wdl` and `dtz` against python-chess, with the tables of the conformance suite."""

import os
import random
from pathlib import Path

import chess
import chess.pgn
import chess.syzygy
import pytest

import plyscan

ROOT = Path(__file__).parents[2]
TABLES = ROOT / os.environ.get("PLYSCAN_CONFORMANCE", "../shared") / "data/syzygy"

pytestmark = pytest.mark.skipif(not TABLES.is_dir(), reason=f"{TABLES} is not there")


def random_ending(rng):
    """Plays random moves from three to five random pieces, and returns each position."""
    board = chess.Board(None)
    while not board.is_valid():
        letters = ["K", "k", *rng.choices("PPNBRQppnbrq", k=rng.randint(1, 3))]
        squares = rng.sample(chess.SQUARES, len(letters))
        board.set_piece_map(dict(zip(squares, map(chess.Piece.from_symbol, letters), strict=True)))
        board.turn = rng.choice(chess.COLORS)
    boards = [board.copy()]
    while len(boards) < 12 and (moves := list(board.legal_moves)):
        board.push(rng.choice(moves))
        boards.append(board.copy())
    return boards


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """Gives a corpus, and python-chess's answers by game and ply."""
    rng, folder = random.Random(29), tmp_path_factory.mktemp("endings")
    games = [random_ending(rng) for _ in range(300)]
    games.append([chess.Board("4k3/8/8/8/8/8/8/R3K3 w Q - 0 1")])
    texts = [str(chess.pgn.Game.from_board(boards[-1])) for boards in games]
    (folder / "games.pgn").write_text("\n\n".join(texts))
    plyscan.compile(folder / "games.pgn", folder / "corpus", strict=True)
    with chess.syzygy.open_tablebase(str(TABLES)) as tables:
        # python-chess also answers for five pieces without their table, if a capture wins.
        answers = {
            (game, ply): (tables.get_wdl(board), tables.get_dtz(board))
            if len(board.piece_map()) <= 4
            else (None, None)
            for game, boards in enumerate(games)
            for ply, board in enumerate(boards)
        }
    return plyscan.open(folder / "corpus", syzygy=TABLES), answers


def test_sql_gives_the_answers_of_python_chess(endings):
    corpus, answers = endings
    assert {wdl for wdl, _ in answers.values()} == {None, -2, 0, 2}
    for numbers in ["wdl(board), dtz(board)", "number(board, 'wdl'), number(board, 'dtz(board)')"]:
        found = corpus.sql(f"SELECT game_id, ply, {numbers} FROM plies").to_polars().rows()
        assert {(game, ply): (wdl, dtz) for game, ply, wdl, dtz in found} == answers


def test_the_language_gives_them_too(endings):
    corpus, answers = endings
    for query, holds in [
        ("wdl(board) = 2", lambda wdl, dtz: wdl == 2),
        ("wdl != 2", lambda wdl, dtz: wdl in (-2, 0)),
        ("dtz < -10", lambda wdl, dtz: dtz is not None and dtz < -10),
    ]:
        found = corpus.search(query, every_ply=True, columns="game_id,ply").to_polars().rows()
        assert found == [place for place, answer in answers.items() if holds(*answer)]


def test_the_worked_query_lists_the_wins_that_were_thrown_away(endings):
    corpus, answers = endings
    wdl = {place: answer[0] for place, answer in answers.items()}
    thrown = [
        (game, ply)
        for (game, ply), after in wdl.items()
        if wdl.get((game, ply - 1)) == 2 and after in (0, 2)
    ]
    found = corpus.sql((ROOT / "sql/thrown_endings.sql").read_text()).to_polars()
    assert thrown and found.select("game_id", "ply").rows() == thrown
    in_language = corpus.search("Prev(wdl) = 2 and wdl > -2", every_ply=True, columns="game_id,ply")
    assert in_language.to_polars().rows() == thrown


def test_a_damaged_table_is_an_error(endings, tmp_path):
    corpus, _ = endings
    for table in TABLES.glob("K?vK.rtbw"):
        (tmp_path / table.name).write_bytes(bytes(table.stat().st_size))
    damaged = plyscan.open(corpus.path, syzygy=tmp_path)
    with pytest.raises(plyscan.Error, match="table"):
        damaged.count("wdl = 2")
    with pytest.raises(plyscan.Error, match="table"):
        damaged.sql("SELECT sum(wdl(board)) FROM plies").to_arrow()

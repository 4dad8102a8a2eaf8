"""Analyses and puzzles with Stockfish, and columns from data frames."""

import io
import shutil

import chess
import chess.engine
import chess.pgn
import pandas
import polars
import pytest

import plyscan


@pytest.fixture
def pupil(root, tmp_path):
    assert shutil.which("stockfish"), "these tests need stockfish"
    plyscan.compile(root / "data/pupil.pgn", tmp_path / "pupil")
    return tmp_path / "pupil"


def rows(corpus, sql):
    return plyscan.open(corpus).sql(sql).to_polars().rows()


def test_the_analysis_is_stockfishs_own_whatever_the_threads(pupil):
    stored = "SELECT fen(board), eval_cp, eval_mate, best_move FROM plies ORDER BY game_id, ply"
    assert plyscan.analyse(pupil, nodes=20_000, threads=1) == 5
    alone = rows(pupil, stored)
    assert plyscan.analyze(pupil, nodes=20_000) == 0
    assert plyscan.drop_analysis(pupil) == 5
    plyscan.analyse(pupil, nodes=20_000, threads=3)
    assert rows(pupil, stored) == alone

    with chess.engine.SimpleEngine.popen_uci("stockfish") as engine:
        for fen, centipawns, mate, best in alone:
            board = chess.Board(fen)
            if board.is_checkmate() or board == chess.Board():
                continue
            assert chess.Move.from_uci(best) in board.legal_moves
            theirs = engine.analyse(board, chess.engine.Limit(nodes=100_000))["score"].white()
            ours = chess.engine.Cp(centipawns) if mate is None else chess.engine.Mate(mate)
            chances = [score.wdl(model="lichess").expectation() for score in (ours, theirs)]
            assert chances[0] == pytest.approx(chances[1], abs=0.15), fen


def test_a_report_and_an_export_show_the_blunders(pupil):
    plyscan.analyse(pupil, "player(Pupil)", nodes=50_000)
    corpus = plyscan.open(pupil)
    tables = corpus.report("Pupil").tables
    repeated = tables["opening_mistakes"].to_polars()
    assert repeated["line"].to_list() == ["1. e4 e5 2. Nf3 Nc6 3. Bc4 Nd4 4. Nxe5"]
    assert ("5. d3", "5. Qa4+") in tables["blunders"].to_polars().select("move", "better").rows()

    moves = list(chess.pgn.read_game(io.StringIO(corpus.pgn([2]))).mainline())
    stored = rows(pupil, "SELECT eval_cp FROM plies WHERE game_id = 2 AND ply > 0 ORDER BY ply")
    assert [(move.eval().white().score(),) for move in moves] == stored
    assert "Blunder. Qa4+ was best." in moves[8].comments


def test_each_move_of_a_puzzle_is_the_only_one_that_wins(sample):
    puzzles = sample.puzzles("fork", sample=3, seed=1, nodes=100_000).to_polars()
    assert len(puzzles) == 3
    with chess.engine.SimpleEngine.popen_uci("stockfish") as engine:
        for fen, moves, themes in puzzles.select("fen", "moves", "themes").rows():
            assert "fork" in themes.split()
            board = chess.Board(fen)
            for number, move in enumerate(moves.split()):
                if number % 2 == 0 and board.legal_moves.count() > 1:
                    best, _ = engine.analyse(board, chess.engine.Limit(nodes=300_000), multipv=2)
                    assert best["pv"][0].uci() == move or best["score"].relative.mate() == 1, fen
                board.push_uci(move)


def test_missed_wins_are_written_as_other_programs_read_them(pupil, tmp_path):
    puzzles = plyscan.open(pupil).puzzles("black_name(Pupil)", player="Pupil")
    assert puzzles.to_polars().select("game_id", "played").rows() == [(1, "c6")]
    puzzles.write(tmp_path / "missed.epd")
    solved = map(chess.Board.from_epd, (tmp_path / "missed.epd").read_text().splitlines())
    assert [board.san(operations["bm"][0]) for board, operations in solved] == ["Nxd5"]
    puzzles.write(tmp_path / "missed.pgn")
    game = chess.pgn.read_game(io.StringIO((tmp_path / "missed.pgn").read_text()))
    assert not game.errors and game.next().san() == "Nxd5"


def test_a_missing_engine_is_an_error(pupil):
    with pytest.raises(plyscan.Error, match="install Stockfish"):
        plyscan.analyse(pupil, engine=pupil / "absent")


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])
def test_a_frame_becomes_columns(pupil, frame):
    data = {
        "game_id": [4, 0],
        "ply": [9, 0],
        "surprise": [0.95, float("nan")],
        "seen": [True, False],
    }
    assert plyscan.attach(pupil, frame(data | {"note": ["a", "b"]}), columns="surprise,seen") == 2
    known = "SELECT san, surprise, seen FROM plies WHERE seen IS NOT NULL ORDER BY game_id"
    assert rows(pupil, known) == [(None, None, 0), ("Nxe5", 0.95, 1)]
    plyscan.drop_column(pupil, "seen")
    assert plyscan.open(pupil).count("column(surprise) > 0.9") == 1
    with pytest.raises(plyscan.Error, match="ply 14 of game 4"):
        plyscan.attach(pupil, frame(data | {"ply": [14, 0]}))

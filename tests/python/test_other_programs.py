"""What plyscan writes, as other programs read it."""

import io
import subprocess

import chess.pgn
import duckdb
import pandas as pd
import polars as pl
import pytest

ROLES = ["pawns", "knights", "bishops", "rooks", "queens", "king"]


def read_games(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def test_the_stored_folders_open_as_they_are(sample):
    for table, order in (("games", "game_id"), ("plies", "game_id, ply")):
        folder = f"{sample.path}/{table}"
        stored = pl.read_parquet(folder)
        columns = [name for name in stored.columns if name != "tags"]
        sql = f"SELECT {', '.join(columns)} FROM {table} ORDER BY {order}"
        expected = sample.sql(sql).to_polars()
        assert stored.select(columns).equals(expected)
        assert pl.from_pandas(pd.read_parquet(folder)[columns]).equals(expected)
        assert (
            duckdb.sql(sql.replace(f"FROM {table}", f"FROM '{folder}/*.parquet'"))
            .pl()
            .equals(expected)
        )


def test_stored_bitboards_are_those_of_python_chess(sample, root):
    game = read_games((root / "data/sample.pgn").read_text()[:20_000])[0]
    rows = pd.read_parquet(f"{sample.path}/plies").query("game_id == 0")
    assert len(rows) == game.end().ply() + 1
    for node, row in zip([game, *game.mainline()], rows.itertuples(), strict=True):
        for role, name in enumerate(ROLES, 1):
            assert getattr(row, f"white_{name}") == node.board().pieces_mask(role, chess.WHITE)
            assert getattr(row, f"black_{name}") == node.board().pieces_mask(role, chess.BLACK)


@pytest.mark.parametrize("extension", ["parquet", "arrow"])
def test_exports_keep_their_types(few, run, tmp_path, extension):
    path = tmp_path / f"plies.{extension}"
    run("export", few.path, "plies", "--columns", "black_rooks,date,result,eval_cp", "-o", path)
    parquet = extension == "parquet"
    frame = pd.read_parquet(path) if parquet else pd.read_feather(path)
    assert frame.dtypes.astype(str)[["black_rooks", "result"]].tolist() == ["uint64", "category"]
    frame = pl.read_parquet(path) if parquet else pl.read_ipc(path)
    assert frame.dtypes == [pl.UInt64, pl.Date, pl.Categorical, pl.Int32]
    assert frame["eval_cp"].null_count() == 21
    if parquet:
        assert list(map(str, duckdb.read_parquet(str(path)).types))[:2] == ["UBIGINT", "DATE"]


def test_whole_games_export(few, run, tmp_path):
    run("export", few.path, "games", "-o", tmp_path / "games.parquet")
    assert dict(pd.read_parquet(tmp_path / "games.parquet")["tags"][0])["White"] == "Alpha"
    assert pl.read_parquet(tmp_path / "games.parquet")["ply_count"].to_list() == [7, 10, 2, 0]


def test_python_chess_reads_the_pgn(few, run):
    games = read_games(run("search", few.path, "min_ply(0)", "--format", "pgn"))
    assert [(game.errors, len(list(game.mainline()))) for game in games] == [
        ([], plies) for plies in (7, 10, 2, 0)
    ]
    third = list(games[0].mainline())[2]
    assert (third.clock(), third.parent.eval().white().score()) == (57.5, 25)


def test_pgn_extract_has_no_complaint(sample, few, run):
    for corpus in (sample, few):
        text = run("search", corpus.path, "capture_made or castled", "--format", "pgn", "--mark")
        done = subprocess.run(["pgn-extract", "-s"], input=text, capture_output=True, text=True)
        assert (done.stderr, done.stdout.count("[Result ")) == ("", text.count("[Result "))

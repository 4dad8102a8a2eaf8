"""What plyscan writes, as other programs read it."""

import io
import random
import subprocess

import chess.pgn
import duckdb
import pandas as pd
import polars as pl
import pytest

import plyscan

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


def tree(node):
    own = (node.move, node.comments, node.parent and node.starting_comments, node.nags)
    return own, [tree(child) for child in node.variations]


def annotate(node, rng, depth):
    comments = ["a plan", " spaced  out ", "é ♞ (a) [b] ; c", "two\nlines", "[%clk 0:03:07] quick"]
    comments += ["[%clk 0:03:00]", "[%eval 0.3]", "[%eval -1.25] [%clk 1:00:00.5]", "[%cal Ga1a8]"]
    for _ in range(rng.randrange(12)):
        moves = list(node.board().legal_moves)
        main, *others = rng.sample(moves, min(len(moves), rng.choice([1, 1, 1, 2, 3])))
        for move in [main, *others[: 2 * (depth > 0)]]:
            child = node.add_variation(
                move, nags=rng.sample(range(1, 140), rng.choice([0, 0, 1, 2]))
            )
            child.comments = rng.sample(comments, rng.choice([0, 0, 0, 1, 1, 2]))
            if move != main:
                child.starting_comments = rng.choice([[], ["Better:"]])
                annotate(child, rng, depth - 1)
        node = node.next()
        if node.board().is_game_over():
            return


def test_python_chess_reads_the_same_tree_after_a_round_trip(root, tmp_path):
    rng = random.Random(5)
    text = (root / "tests/data/annotated.pgn").read_text(encoding="utf-8")
    for _ in range(60):
        game = chess.pgn.Game()
        game.comments = rng.choice([[], ["To begin with."]])
        annotate(game, rng, 2)
        text += f"\n\n{game.accept(chess.pgn.StringExporter(columns=rng.choice([None, 60])))}"
    (tmp_path / "games.pgn").write_text(text, encoding="utf-8")
    report = plyscan.compile(tmp_path / "games.pgn", tmp_path / "corpus")
    after = read_games(plyscan.open(tmp_path / "corpus").pgn(range(report.games)))
    assert list(map(tree, after)) == list(map(tree, read_games(text)))


def test_the_stored_folders_stay_true_through_changes(root, tmp_path):
    path, games = tmp_path / "corpus", root / "tests/data/annotated.pgn"
    plyscan.compile([root / "tests/data/few.pgn", games], path)
    plyscan.compile(games, path, append=True, annotations=False)
    assert plyscan.remove_duplicates(path) == 3
    assert plyscan.remove(path, "max_ply(1)") == 2
    plyscan.compile(games, path, append=True, dedupe=True)
    assert plyscan.edit(path, "white_name(Delta)", {"WhiteElo": 2500, "Date": None}) == 1
    with pytest.warns(UserWarning, match="Nobody"):
        assert plyscan.rename(path, {"Beta": "Zeta", "Nobody": "Else"}) == 3
    assert (plyscan.clear_rejects(path), plyscan.compact(path), plyscan.upgrade(path)) == (1, 6, 0)
    assert (plyscan.index(path, "capture_made"), plyscan.index_themes(path)) == (6, 6)
    plyscan.drop_index(path, "themes")
    assert list(plyscan.open(path).indexes().to_pandas()["name"]) == ["capture_made"]

    stored = pl.read_parquet(path / "games").select("game_id", "white", "white_elo", "year")
    assert stored.rows()[2:] == [
        (2, "Zeta", None, None),
        (4, "Alpha", None, 1923),
        (5, "Delta", 2500, None),
        (10, "Zeta", None, None),
    ]
    assert pd.read_parquet(path / "plies")["game_id"].unique().tolist() == [0, 1, 2, 4, 5, 10]
    assert plyscan.subset(path, "white_name(Zeta)", tmp_path / "part") == 2
    plyscan.join([tmp_path / "part", path], tmp_path / "both", dedupe=True)
    assert len(plyscan.open(tmp_path / "both")) == 6


def test_pgn_extract_has_no_complaint(sample, few, run):
    for corpus in (sample, few):
        text = run("search", corpus.path, "capture_made or castled", "--format", "pgn", "--mark")
        done = subprocess.run(["pgn-extract", "-s"], input=text, capture_output=True, text=True)
        assert (done.stderr, done.stdout.count("[Result ")) == ("", text.count("[Result "))

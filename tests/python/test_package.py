import _thread
import os
import signal
import subprocess
import sysconfig
import threading
import time
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import plyscan

ENDLESS = "SELECT sum(value) FROM range(1000000000000000)"


def test_compile_reports_what_it_did(root, tmp_path):
    pgn = root / "tests/data/few.pgn"
    report = plyscan.compile(
        [pgn, str(pgn)], tmp_path / "c", dedupe=True, list_duplicates=True, lean=True
    )
    assert (report.games, report.half_moves, report.rejects, report.duplicates) == (4, 19, 2, 4)
    assert report.skipped[1] == plyscan.Duplicate(str(pgn), 15, 1)
    assert "illegal move 2. Ke3" in report.messages[0]
    assert len(plyscan.open(tmp_path / "c")) == 4


def test_compile_reads_a_data_frame_saved_by_pandas(tmp_path):
    frame = pd.DataFrame(
        {
            "White": ["Таль", "Alpha"],
            "WhiteElo": [2700, None],
            "Date": pd.to_datetime(["1960-03-15", "2020-01-31"]),
            "movetext": ["1. Sf3 d5 1-0", "1. Sc3 e5 2. Ke3 0-1"],
        }
    )
    frame.to_parquet(tmp_path / "games.parquet")
    frame.to_csv(tmp_path / "games.csv", encoding="cp1251")
    for name in ["games.parquet", "games.csv"]:
        corpus = tmp_path / f"of-{name}"
        report = plyscan.compile(
            tmp_path / name, corpus, salvage=True, encoding="cp1251", piece_letters="KDTLS"
        )
        assert (report.games, report.half_moves, report.cut) == (2, 4, 1)
        rows = plyscan.open(corpus).sql("SELECT white, white_elo, day, result FROM games")
        assert rows.to_polars().rows() == [("Таль", 2700, 15, "1-0"), ("Alpha", None, 31, "0-1")]


def test_compile_takes_the_meaning_of_columns(tmp_path):
    frame = pd.DataFrame({"w_user": ["Alpha"], "winner": ["black"], "play": [["e4", "e5"]]})
    frame.to_csv(tmp_path / "games.csv")
    columns = {"white": "w_user", "moves": "play"}
    report = plyscan.compile(tmp_path / "games.csv", tmp_path / "c", columns=columns)
    assert "w_user → White" in report.messages[0]
    rows = plyscan.open(tmp_path / "c").sql("SELECT white, result, ply_count FROM games")
    assert rows.to_polars().rows() == [("Alpha", "0-1", 2)]


def test_a_result_can_be_read_again_and_by_any_library(sample):
    result, count = sample.search("maroczy(white)"), sample.count("maroczy(white)")
    assert len(result.to_pandas()) == len(result.to_polars()) == count > 0
    assert pa.RecordBatchReader.from_stream(result).read_all().column_names == result.columns
    assert duckdb.sql("SELECT count(*) FROM result").fetchall() == [(count,)]
    assert isinstance(result.to_pandas()["result"].dtype, pd.CategoricalDtype)
    assert sample.pgn(result.to_pandas()["game_id"][:2]).count("[Event ") == 2


def test_types_arrive_right(few):
    result = few.sql(
        "SELECT black_rooks, black_elo, date FROM plies WHERE ply = 0 ORDER BY game_id"
    )
    frame = result.to_pandas()
    assert frame.dtypes.astype(str).tolist()[:2] == ["uint64", "Int32"]
    assert frame["black_rooks"][0] == 0x81 << 56
    assert frame["date"][0] == pd.Timestamp("2020-03-04")
    assert result.to_polars().dtypes == [pl.UInt64, pl.Int32, pl.Date]


def test_failures_are_exceptions_of_their_kind(few, root, tmp_path):
    with pytest.raises(plyscan.QueryError, match="did you mean queens_off"):
        few.search("queen_off")
    with pytest.raises(plyscan.SqlError, match="nowhere"):
        few.sql("SELECT * FROM nowhere")
    with pytest.raises(plyscan.SqlError, match="bad FEN"):
        few.sql("SELECT board_from_fen(white) FROM games").to_polars()
    with pytest.raises(plyscan.CorpusError):
        plyscan.open(tmp_path)
    with pytest.raises(plyscan.InputError, match="Ke3"):
        plyscan.compile(root / "tests/data/few.pgn", tmp_path, strict=True)
    with pytest.raises(FileNotFoundError):
        plyscan.compile(tmp_path / "absent.pgn", tmp_path)
    with pytest.warns(UserWarning, match="Never"):
        few.count("not queens_off")


def test_other_threads_run_and_can_interrupt_a_query(few):
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        few.sql(ENDLESS).to_arrow()
    assert few.count("checkmate") == 1


def test_a_query_that_another_library_reads_can_be_interrupted(few):
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        try:
            pa.table(few.sql(ENDLESS))
        except pa.ArrowInvalid:
            time.sleep(5)


def test_a_statement_takes_effect_once_however_often_its_result_is_read(few):
    corpus = plyscan.open(few.path)
    inserted = corpus.sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1)")
    corpus.sql("INSERT INTO t VALUES (2)")
    result = corpus.sql("CREATE VIEW v AS SELECT sum(a) AS total FROM t; SELECT * FROM v")
    for _ in range(2):
        assert inserted.to_polars().item() == 1
        assert result.to_polars().item() == 3
        assert duckdb.sql("SELECT total FROM result").fetchall() == [(3,)]


def in_forked_child(work):
    """The child's exit status: 0 for a true result, 3 for one of our errors."""
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            os._exit(0 if work() else 1)
        except plyscan.Error:
            os._exit(3)
        finally:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def test_a_forked_child_works_or_raises(few, root, tmp_path):
    unread = few.sql("SELECT count(*) FROM games")

    def use_everything():
        plyscan.compile(root / "tests/data/few.pgn", tmp_path / "c", overwrite=True)
        found = few.search("checkmate").to_arrow().num_rows
        return (few.count("checkmate"), found, unread.to_arrow()[0][0].as_py()) == (1, 1, 4)

    assert in_forked_child(use_everything) == 0
    assert use_everything()
    assert in_forked_child(use_everything) == 0

    running = pa.RecordBatchReader.from_stream(few.sql("SELECT * FROM range(1000000000000)"))
    running.read_next_batch()
    assert in_forked_child(use_everything) == 3
    running.close()


def test_polars_gets_distinct_column_names(few):
    result = few.sql("SELECT a.white, b.white FROM games a JOIN games b USING (game_id)")
    assert result.to_polars().columns == ["white", "white_1"]


def test_rows_stream(few):
    endless = few.sql("SELECT value FROM range(1000000000000000)")
    assert pa.RecordBatchReader.from_stream(endless).read_next_batch().num_rows > 0


def test_corpora_join(few, tmp_path):
    plyscan.join([few.path, few.path], tmp_path / "both")
    assert plyscan.open(tmp_path / "both").count("checkmate") == 2


def test_a_similar_name_that_is_left_out_draws_a_warning(tmp_path):
    names = ["Korchnoi, Viktor", "Kortschnoj, Viktor"]
    (tmp_path / "a.pgn").write_text("".join(f'[White "{name}"]\n\n1. e4 *\n\n' for name in names))
    plyscan.compile(tmp_path / "a.pgn", tmp_path / "c")
    corpus, query = plyscan.open(tmp_path / "c"), 'player("Viktor Korchnoi")'
    for ask in [
        lambda: corpus.count(query),
        lambda: corpus.players("Viktor Korchnoi"),
        lambda: corpus.heatmap("N", where=query),
        lambda: corpus.sql(f"CREATE VIEW his AS SELECT * FROM search('{query}'); SELECT 1"),
        lambda: corpus.sql("SELECT count(*) FROM his"),
        lambda: corpus.sql(
            "SELECT matches(score, 'player(\"' || white || '\")') FROM games WHERE game_id = 0"
        ).to_arrow(),
    ]:
        with pytest.warns(UserWarning, match="Kortschnoj"):
            ask()


def test_a_definition_that_replaces_a_built_in_draws_a_warning(few, tmp_path):
    (tmp_path / "mine.ply").write_text("define checkmate = min_ply(1)")
    with pytest.warns(UserWarning, match="takes the place of the built-in checkmate"):
        corpus = plyscan.open(few.path, library=tmp_path / "mine.ply")
    assert corpus.count("checkmate") == 3


def test_the_wheel_installs_the_command(few):
    def run(*arguments):
        command = [Path(sysconfig.get_path("scripts")) / "plyscan", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run("search", few.path, "checkmate", "--count") == (0, "1\n")
    assert run("search", few.path, "checkmat")[0] == 1
    status, message = run("search")
    assert status == 2
    assert "Usage: plyscan search" in message


def test_a_search_is_sorted_by_a_number(few):
    rows = few.search("min_ply(1)", sort="FirstPly(capture_made)").to_arrow()
    assert rows.column_names[-1] == "sort_value"
    assert rows["game_id"].to_pylist() == [0, 1, 2]
    assert rows["sort_value"].to_pylist() == [7, 4, None]
    with pytest.raises(plyscan.QueryError, match="not a number"):
        few.search("gm", sort="queens_off")

import _thread
import subprocess
import sysconfig
import threading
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
    report = plyscan.compile([pgn, str(pgn)], tmp_path / "c", dedupe=True, lean=True)
    assert (report.games, report.half_moves, report.rejects, report.duplicates) == (4, 19, 2, 4)
    assert "illegal move 2. Ke3" in report.messages[0]
    assert len(plyscan.open(tmp_path / "c")) == 4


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


def test_rows_stream(few):
    endless = few.sql("SELECT value FROM range(1000000000000000)")
    assert pa.RecordBatchReader.from_stream(endless).read_next_batch().num_rows > 0


def test_corpora_join(few, tmp_path):
    plyscan.join([few.path, few.path], tmp_path / "both")
    assert plyscan.open(tmp_path / "both").count("checkmate") == 2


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

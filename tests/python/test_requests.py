"""Python gives the answers and the files that the command does, and errors of the same kind."""

import json
import shutil

import numpy
import pytest

import plyscan

MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1"


def printed(run, *arguments):
    return [json.loads(line) for line in run(*arguments, "--format=json").splitlines()]


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.feather", "a.jsonl", "a.csv", "a.epd"])
def test_files_equal_those_of_the_command(sample, run, tmp_path, name):
    ours, theirs = tmp_path / name, tmp_path / f"command-{name}"
    sql = "SELECT game_id, arrow_cast(result, 'Dictionary(Int32, Utf8)') AS r FROM games ORDER BY 1"
    for write, command in (
        (sample.search("checkmate", sort="-year").write, ["search", "checkmate", "--sort=-year"]),
        (sample.explore("e4", top=5).write, ["explore", "e4", "--top=5"]),
        (sample.sql(sql).write, ["sql", sql]),
        (
            lambda path: sample.export("plies", path, where="checkmate"),
            ["export", "plies", "--where=checkmate"],
        ),
        (
            lambda path: sample.export("games", path, where="checkmate"),
            ["export", "games", "--where=checkmate"],
        ),
    ):
        assert write(ours) > 0
        run(command[0], sample.path, *command[1:], "-o", theirs)
        assert ours.read_bytes() == theirs.read_bytes(), command


def test_an_export_takes_columns_and_the_options_of_writing(few, tmp_path):
    path = tmp_path / "a.csv"
    assert few.export("games", path, where="checkmate", columns="ply_count", spreadsheet=True) == 1
    assert path.read_text(encoding="utf-8") == "\ufeffply_count\n7\n"
    with pytest.raises(plyscan.Error, match="unknown field `marks`"):
        few.export("games", path, marks=True)


def test_keywords_take_paths_and_the_values_of_numpy(few, tmp_path):
    rows = few.search("min_ply(1)", limit=numpy.int64(2), columns=numpy.array(["ply", "white"]))
    assert rows.to_polars().shape == (2, 2)
    (tmp_path / "names.tsv").write_text("eco\tname\tpgn\nB00\tMine\t1. e4\n")
    assert "Mine" in few.explore(openings=tmp_path / "names.tsv").to_polars()["opening"]
    with pytest.raises(plyscan.Error, match="-1"):
        few.search("checkmate", limit=-1)


def test_every_query_may_use_the_library_and_fails_as_a_query(sample):
    for call in (
        sample.explain,
        lambda query: sample.explore(where=query),
        lambda query: sample.trend(where=query),
        lambda query: sample.heatmap("N", where=query),
        lambda query: sample.report(moves="e4", where=query),
        lambda query: sample.search("checkmate", sort=f"Count({query})"),
    ):
        call("maroczy(white)")
        with pytest.raises(plyscan.QueryError, match="did you mean maroczy"):
            call("marocy(white)")


def test_an_explanation_and_a_heatmap_are_those_of_the_command(sample, run):
    query = "min_ply(40) and rook_on_seventh(white)"
    stages = sample.explain(query).to_arrow().to_pylist()
    assert stages == printed(run, "search", sample.path, query, "--explain")
    assert (stages[0]["games"], stages[-1]["games"]) == (len(sample), sample.count(query))
    squares = sample.heatmap("R", where=query).to_arrow().to_pylist()
    assert squares == printed(run, "heatmap", sample.path, "R", "--where", query)


def test_a_trend_counts_the_moves_of_each_period(tmp_path):
    games = [("2019.05.01", "e4 1-0"), ("2020.01.01", "d4 0-1"), ("2020.02.01", "d4 1-0")]
    (tmp_path / "a.pgn").write_text("".join(f'[Date "{day}"] {text}\n\n' for day, text in games))
    plyscan.compile(tmp_path / "a.pgn", tmp_path / "c")
    corpus = plyscan.open(tmp_path / "c")
    by_year = corpus.trend().to_polars().rows()
    assert by_year == [("2019", "e4", 1, 1, 0, 0), ("2020", "d4", 2, 1, 0, 1)]
    assert len(corpus.trend(by="month", where="year = 2020").to_polars()) == 2


def test_a_theme_holds_where_it_is_said_to(sample):
    row = sample.search("fork(white)", limit=1).to_polars().row(0, named=True)
    forks = [theme for theme in sample.themes(row["game_id"]) if theme.query == "fork(white)"]
    assert forks[0].first_ply == row["ply"] <= forks[0].last_ply


def test_the_predicates_include_those_of_the_library(sample):
    predicates = {predicate.name: predicate for predicate in sample.predicates()}
    assert predicates["fork"].is_theme and predicates["fork"].takes_a_side
    assert predicates["maroczy"].signature.startswith("maroczy(")


def test_the_measures_are_those_of_the_command(few, run, tmp_path):
    log = [json.loads(line) for line in run("power", few.path, 0).splitlines()]
    assert few.power_log(0) == log != []
    run("power", few.path, 0, "--svg", tmp_path / "a.svg", "--ply=3")
    assert few.power_chart(0, 3).svg == (tmp_path / "a.svg").read_text(encoding="utf-8")

    study = few.king_attack(10, seed=4)
    study.rows.write(tmp_path / "ours.csv")
    summary = run("king-attack", few.path, "--sample=10", "--seed=4", "-o", tmp_path / "theirs.csv")
    assert study.summary.splitlines()[:5] == summary.splitlines()[:5]
    assert (tmp_path / "ours.csv").read_text() == (tmp_path / "theirs.csv").read_text()
    with pytest.raises(plyscan.Error, match="from 1 to 200,000"):
        few.king_attack(0)

    found = plyscan.paradox(MATE_IN_ONE, depth=2, tree=True, cutoff=float("inf"), adjust=False)
    flags = ["--depth=2", "--tree", "--cutoff=inf", "--no-adjust"]
    assert [found] == printed(run, "paradox", MATE_IN_ONE, *flags)
    assert "Ra8#" in found["line"]


def test_damage_is_a_corpus_error_in_every_method(sample, tmp_path):
    sample.verify()
    shutil.copytree(sample.path, tmp_path / "c")
    corpus = plyscan.open(tmp_path / "c")
    for path in (tmp_path / "c/scan").iterdir():
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 20)
            file.write(b"\x55" * (path.stat().st_size * 9 // 10))
    for call in (
        corpus.verify,
        lambda: corpus.count("fork"),
        lambda: corpus.explain("fork"),
        lambda: corpus.search("fork").to_arrow(),
        lambda: corpus.search("fork").write(tmp_path / "a.parquet"),
        lambda: corpus.explore("e4", where="fork"),
        lambda: corpus.trend(where="fork"),
        lambda: corpus.heatmap("N"),
        lambda: corpus.report(moves="e4"),
        lambda: corpus.themes(len(corpus) - 1),
        lambda: corpus.export("games", tmp_path / "a.parquet", where="fork"),
        lambda: corpus.sql("SELECT count(*) FROM search('fork')").to_arrow(),
    ):
        with pytest.raises(plyscan.CorpusError, match="is damaged"):
            call()

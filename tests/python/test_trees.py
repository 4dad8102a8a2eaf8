"""Variations and repertoires from Python, held against python-chess."""

import chess.pgn
import pytest

import plyscan

TREES = "tests/data/trees.pgn"


@pytest.fixture(scope="module")
def trees():
    return plyscan.open(TREES)


def nodes_of(game):
    """Yields the nodes of a game in the order of its text."""
    yield game
    for child in game.variations:
        yield from nodes_of(child)


def test_variations_are_searched_on_request(trees):
    assert (trees.count("checkmate"), trees.count("checkmate", variations=True)) == (0, 1)
    assert "in a variation" in trees.why_empty("checkmate")
    (row,) = trees.search("checkmate", variations=True).to_arrow().to_pylist()
    assert (row["line"], row["ply"], row["san"]) == (3, 7, "Qxf7#")
    assert trees.show(0, 7, line=3).svg != trees.show(0, 7).svg
    on_h5 = trees.heatmap("Q", variations=True).to_arrow().to_pylist()[39]
    assert (on_h5["square"], on_h5["positions"]) == ("h5", 5)


def test_the_exported_nodes_are_those_of_python_chess(trees, tmp_path):
    with open(TREES, encoding="utf-8") as file:
        expected = sorted(node.board().fen() for node in nodes_of(chess.pgn.read_game(file)))
    fens = trees.sql("SELECT fen(board) AS fen FROM nodes WHERE game_id = 0").to_arrow()["fen"]
    assert sorted(fens.to_pylist()) == expected
    path = tmp_path / "nodes.csv"
    assert trees.export("plies", path, where="tag(Event, Lesson)", variations=True) == len(expected)


def test_python_chess_reads_the_written_trees(tmp_path):
    sample = plyscan.open("data/sample.pgn")
    explored = sample.explore("1.d4", depth=6, min_games=2)
    explored.write(tmp_path / "explored.pgn")
    sample.search("min_ply(8)").write(tmp_path / "merged.pgn", merge=True, merge_depth=8)
    for name, first_games in [("explored", None), ("merged", sample.count("min_ply(8)"))]:
        with open(tmp_path / f"{name}.pgn", encoding="utf-8") as file:
            game = chess.pgn.read_game(file)
            assert not game.errors and chess.pgn.read_game(file) is None
        if first_games is None:
            games = [int(node.comments[0].split()[0]) for node in list(nodes_of(game))[2:]]
            assert games == explored.to_arrow()["games"].to_pylist()
        else:
            assert (
                sum(int(child.comments[0].split()[0]) for child in game.variations) == first_games
            )


def test_a_repertoire_is_checked_and_its_gaps_are_weighed(trees, tmp_path):
    book = tmp_path / "book.pgn"
    book.write_text("1. e4 e5 (1... e6 2. d4 (2. d3) (2. Ke3)) 2. Bc4 Nc6 *")
    with pytest.warns(UserWarning, match="illegal move 2. Ke3"):
        check, gaps = trees.check_repertoire(book, "white"), trees.repertoire_gaps(book, "white")
    assert check.rows.to_arrow()["left_by"].to_pylist() == ["book_ended", "own", "opponent"]
    assert (check.cost, check.choices.to_arrow()["book"].to_pylist()) == (0.75, ["d4 d3"])
    assert check.rows.write(tmp_path / "marked.pgn", mark=True) == 3
    assert gaps.coverage == pytest.approx(2 / 3)
    assert gaps.rows.to_arrow()["line"].to_pylist() == ["1. e4 c5"]
    with pytest.raises(plyscan.Error, match="white or black"):
        trees.repertoire_gaps(book, "green")

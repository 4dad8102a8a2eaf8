"""What a data scientist does with a corpus."""

import chess
import pandas
import polars
import pytest

import plyscan


@pytest.fixture(scope="module")
def club(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("club")
    plyscan.compile(root / "tests/data/club.pgn", folder)
    return plyscan.open(folder)


def test_planes_are_those_of_the_fens(sample):
    positions = sample.search("queens_off", every_ply=True, distinct=True, sample=40, seed=3)
    planes = positions.to_planes()
    assert planes.shape == (40, 12, 8, 8)
    for fen, board in zip(positions.to_polars()["fen"], planes, strict=True):
        found = {
            chess.square(file, rank): "PNBRQKpnbrqk"[plane]
            for plane, rank, file in zip(*board.nonzero(), strict=True)
        }
        assert found == {
            square: str(piece) for square, piece in chess.Board(fen).piece_map().items()
        }
    with pytest.raises(plyscan.Error, match="fen"):
        sample.sql("SELECT 1").to_planes()


@pytest.mark.parametrize("frame", [pandas.DataFrame, polars.DataFrame])
def test_a_data_frame_is_a_table(club, frame):
    club.add_table("teams", frame({"name": ["Beta, Second"], "team": ["Rooks"]}))
    joined = club.sql("SELECT team, game_id FROM games JOIN teams ON black = name ORDER BY 2")
    assert joined.to_polars().rows() == [("Rooks", 0), ("Rooks", 3)]


def test_results_show_as_tables_and_diagrams(club):
    table = club.search('played("c5")')._repr_html_()
    assert table.count("<svg") == 2
    assert "&lt;script&gt;" in table and "<script" not in table
    assert "Beta, Second" in club.search("player(Betta)")._repr_html_()
    assert club.show(0)._repr_svg_() != club.show(0, flip=True)._repr_svg_()
    assert club.report("Beta")._repr_html_().startswith("<iframe sandbox ")


def test_calls_write_what_the_commands_do(club, run, tmp_path):
    for result, name, command in (
        (club.players("Alpha"), "a.csv", ["players", "Alpha"]),
        (
            club.explore("1.e4", depth=3, names=True),
            "a.csv",
            ["explore", "1.e4", "--depth=3", "--names"],
        ),
        (club.search("eco(B)", sort="-date"), "a.epd", ["search", "eco(B)", "--sort=-date"]),
        (club.search("checkmate"), "a.html", ["search", "checkmate"]),
        (club.report(moves="1.e4"), "a.html", ["report", "--moves=1.e4"]),
        (club.show(1, 2), "a.svg", ["show", "1", "2"]),
    ):
        ours, theirs = tmp_path / name, tmp_path / f"command-{name}"
        result.write(ours)
        run(command[0], club.path, *command[1:], "-o", theirs)
        assert ours.read_bytes() == theirs.read_bytes()

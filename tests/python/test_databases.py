"""Real ChessBase and Scid databases of the conformance suite, against their own exports as PGN."""

import io
import os
import random
import shutil
import struct
import subprocess
from pathlib import Path

import chess.pgn
import pytest

import plyscan

DATA = Path(__file__).parents[2] / os.environ.get("PLYSCAN_CONFORMANCE", "../shared") / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"{DATA} is not there")


def read_games(text):
    stream = io.StringIO(text)
    return list(iter(lambda: chess.pgn.read_game(stream), None))


def tree(node):
    """Lists each node's move and number of continuations, in the order of a depth-first walk."""
    nodes, waiting = [], [node]
    while waiting:
        node = waiting.pop()
        nodes.append((node.move, len(node.variations)))
        waiting += reversed(node.variations)
    return nodes


def essentials(game):
    tags = [game.headers[name] for name in ("White", "Black", "Result", "Date")]
    return tags, game.board().shredder_fen(), tree(game)


def compiled(source, folder, **options):
    report = plyscan.compile(source, folder / "corpus", overwrite=True, **options)
    plyscan.open(folder / "corpus").search("min_ply(0)").write(folder / "games.pgn")
    return report, read_games((folder / "games.pgn").read_text())


def twin_of(folder):
    return read_games(next(folder.glob("*.pgn")).read_text(encoding="utf-8-sig", errors="replace"))


@pytest.mark.parametrize(
    ("name", "refused"),
    [
        ("chessbase/Annotation", []),
        ("chessbase/Chess960NonStandard", []),
        ("chessbase/NonStandard", []),
        ("chessbase/WithVariations", []),
        # Bytes that are no moves follow the last move of this game.
        ("chessbase/NormalNoPop", [1]),
        # These games have the encoding mode 1.
        ("chessbase/UnusualStart", [1, 2]),
        ("scid", []),
    ],
)
def test_a_database_has_the_games_of_its_export(name, refused, tmp_path):
    database = next((DATA / name).glob("*.[cs][bi][h4]"))
    report, games = compiled(database, tmp_path)
    twins = [twin for number, twin in enumerate(twin_of(DATA / name), 1) if number not in refused]
    assert report.rejects == len(refused)
    assert list(map(essentials, games)) == list(map(essentials, twins))
    for game, twin in zip(games, twins, strict=True):
        for tag, value in twin.headers.items():
            # python-chess gives "?" for a tag that it cannot read, as one with a last backslash.
            if tag.startswith(("Event", "Source", "WhiteTeam", "BlackTeam")) and value != "?":
                assert (tag, game.headers.get(tag)) == (tag, value.strip())


def test_a_database_has_the_moves_that_it_was_made_from(tmp_path):
    _, games = compiled(DATA / "chessbase/NormalGames/BielMTO.cbh", tmp_path)
    assert list(map(tree, games)) == list(map(tree, twin_of(DATA / "chessbase/NormalGames")))


def test_annotations_are_those_of_the_export(tmp_path):
    def notes(game):
        return [(node.nags, " ".join(node.comments).split()) for node in [game, *game.mainline()]]

    _, games = compiled(DATA / "chessbase/Annotation/TestBase.cba", tmp_path)
    assert list(map(notes, games)) == list(map(notes, twin_of(DATA / "chessbase/Annotation")))


def test_an_archive_is_read_and_checked(tmp_path):
    archive = bytearray((DATA / "chessbase/twic1134.cbv").read_bytes())
    (tmp_path / "WEEK.CBV").write_bytes(archive)
    report = plyscan.compile(tmp_path, tmp_path / "corpus")
    assert (report.games, report.rejects) == (6117, 0)
    archive[len(archive) // 2] ^= 1
    (tmp_path / "WEEK.CBV").write_bytes(archive)
    with pytest.raises(plyscan.Error, match="checksum"):
        plyscan.compile(tmp_path / "WEEK.CBV", tmp_path / "other")


def copy_of(name, folder):
    for file in (DATA / "chessbase" / name).glob("*.cb?"):
        shutil.copyfile(file, folder / f"copy{file.suffix}")
    return folder / "copy.cbh"


def test_arrows_clocks_and_evaluations_become_commands(tmp_path):
    def annotation(move, kind, data):
        return move.to_bytes(3, "big") + bytes([kind]) + (6 + len(data)).to_bytes(2, "big") + data

    annotations = [
        annotation(0, 0x04, bytes([4, 28])),
        annotation(0, 0x05, bytes([2, 49, 43])),
        annotation(0, 0x16, (539_950).to_bytes(4, "big")),
        annotation(1, 0x07, bytes([0, 1, 5, 0])),
        annotation(1, 0x21, struct.pack("<hhh", -35, 0, 20)),
        annotation(2, 0x21, struct.pack("<hhh", 3, 1, 20)),
    ]
    body = b"".join(annotations)
    head = b"\0\0\1\1\0\x0e\x0e" + bytes([0, 0, len(annotations) + 1])
    index = copy_of("Annotation", tmp_path)
    earlier = index.with_suffix(".cba").read_bytes()
    index.with_suffix(".cba").write_bytes(
        earlier + head + (14 + len(body)).to_bytes(4, "big") + body
    )
    headers = bytearray(index.read_bytes())
    headers[46 + 5 : 46 + 9] = len(earlier).to_bytes(4, "big")
    index.write_bytes(headers)

    first, second, third, *_ = compiled(index, tmp_path)[1][0].mainline()
    assert [arrow.pgn() for arrow in first.arrows()] == ["Rd4", "Gg1f3"]
    assert (first.clock(), second.emt()) == (5399.5, 65)
    assert (second.eval().white().score(), third.eval().white().mate()) == (-35, 3)


def test_deleted_games_and_texts_are_counted(tmp_path):
    index = copy_of("WithVariations", tmp_path)
    headers = bytearray(index.read_bytes())
    headers[46] |= 0x80
    headers[2 * 46] |= 0x02
    index.write_bytes(headers)
    report, games = compiled(index, tmp_path)
    assert (report.deleted, report.texts, report.rejects) == (1, 1, 0)
    assert list(map(tree, games)) == list(map(tree, twin_of(DATA / "chessbase/WithVariations")[2:]))


@pytest.mark.parametrize("extension", ["cbh", "cbg", "cba", "cbp", "cbt", "cbe", "cbj"])
@pytest.mark.parametrize("filling", [b"", b"\0"])
def test_an_interrupted_copy_is_not_read_as_whole(extension, filling, tmp_path):
    index = copy_of("NormalGames", tmp_path)
    content = index.with_suffix(f".{extension}").read_bytes()
    kept = 46 if extension != "cbt" else 32
    index.with_suffix(f".{extension}").write_bytes(content[:kept] + filling * (len(content) - kept))
    with pytest.raises(plyscan.Error):
        plyscan.compile(index, tmp_path / "corpus", strict=True)


def test_a_cut_off_archive_gives_the_database_that_it_has(tmp_path):
    (tmp_path / "cut.cbv").write_bytes((DATA / "chessbase/twic1134.cbv").read_bytes()[:-5000])
    with pytest.raises(plyscan.Error, match="truncated"):
        plyscan.compile(tmp_path / "cut.cbv", tmp_path / "corpus")
    report = plyscan.compile(tmp_path / "cut.cbv", tmp_path / "corpus", salvage=True)
    assert report.games == 6117 and any("cut off" in message for message in report.messages)


@pytest.mark.parametrize("name", ["Annotation", "Chess960NonStandard", "WithVariations"])
def test_damage_causes_no_panic(name, tmp_path):
    rng, statuses = random.Random(name), set()
    for _ in range(40):
        index = copy_of(name, tmp_path)
        file = index.with_suffix(rng.choice([".cbh", ".cbg", ".cbg", ".cba", ".cbp", ".cbj"]))
        content = bytearray(file.read_bytes())
        for _ in range(rng.choice([1, 4, 16])):
            content[rng.randrange(len(content))] = rng.choice([0, 255, rng.randrange(256)])
        file.write_bytes(content)
        command = [
            os.environ["PLYSCAN"],
            "compile",
            index,
            "-o",
            tmp_path / "corpus",
            "--overwrite",
        ]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        assert "panicked" not in run.stderr
        statuses.add(run.returncode)
    assert statuses == {0, 1}

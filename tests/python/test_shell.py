import os
import re

import pexpect

import plyscan


def test_the_shell_completes_continues_cancels_and_remembers(few, tmp_path):
    environment = {
        **os.environ,
        "XDG_STATE_HOME": str(tmp_path),
        "TERM": "xterm",
        "PLYSCAN_PAGER": "",
    }
    shell = pexpect.spawn(os.environ["PLYSCAN"], ["sql", few.path], env=environment, timeout=60)

    def enter(text, expected):
        shell.expect_exact("plyscan> ")
        shell.send(text)
        shell.expect(expected)

    enter("SELECT max(ply_c\t) * 111\rFROM games;\r", r"1110\s+\(1 row in [\d.]+ s\)")
    enter(".tables\r", r"annotations\s+games\s+moves\s+nodes\s+plies\s+rejects")
    enter(".functions fen_at\r", "NULL past the end")
    enter("SELECT 5 * 5; SELECT sum(value) FROM range(1000000000000000);\r", "range")
    shell.expect(pexpect.TIMEOUT, timeout=2)
    shell.sendintr()
    shell.expect_exact("error: cancelled")
    enter("SELECT 6 * 7;\r", r"42\s+\(1 row")
    enter(".search checkmate\r", r"Qxf7#")
    enter(".show 0 1\r", r"after 1\. ?e4")
    enter(f".output {tmp_path}/mates.pgn\r", r"\?2004l")
    enter(".search checkmate\r", r"\(1 row to ")
    assert "Qxf7#" in (tmp_path / "mates.pgn").read_text()
    enter(".quit\r", pexpect.EOF)
    assert "FROM games;" in (tmp_path / "plyscan/history").read_text()


def test_a_change_asks_on_a_terminal(root, tmp_path):
    plyscan.compile(root / "tests/data/few.pgn", tmp_path)
    for flags, answer, games in (([], "", 4), ([], "y", 3), (["--yes"], None, 2)):
        query = "max_ply(2)" if flags else "max_ply(0)"
        arguments = ["remove", str(tmp_path), "--where", query, *flags]
        command = pexpect.spawn(os.environ["PLYSCAN"], arguments, timeout=60)
        command.expect_exact("this will remove 1 game")
        if answer is not None:
            command.expect_exact("[y/N]")
            command.sendline(answer)
        command.expect(pexpect.EOF)
        assert len(plyscan.open(tmp_path)) == games


def test_a_table_fits_the_terminal_and_a_long_one_is_paged(sample):
    def lines(rows):
        environment = {**os.environ, "TERM": "xterm", "PLYSCAN_PAGER": "sed s/^/paged:/"}
        arguments = [
            "sql",
            sample.path,
            f"SELECT white, black, opening, tags FROM games LIMIT {rows}",
        ]
        command = pexpect.spawn(
            os.environ["PLYSCAN"], arguments, env=environment, dimensions=(24, 60)
        )
        return re.sub(r"\x1b\[[0-9;]*m", "", command.read().decode()).splitlines()

    assert all(len(line) <= 60 and not line.startswith("paged:") for line in lines(5))
    assert sum(line.startswith("paged:") for line in lines(100)) > 100

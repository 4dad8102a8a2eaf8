"""What the command shows on a terminal while it works."""

import os
import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals of this kind")
def test_long_work_shows_a_spinner_that_is_cleared_before_the_result(tmp_path):
    import pty

    games = tmp_path / "games.pgn"
    games.write_text("1. e4 e5 *\n")
    plyscan = [sys.executable, "-m", "plyscan"]
    subprocess.run([*plyscan, "compile", games, "-o", tmp_path / "c"], check=True)
    # The command waits for this table for as long as the test likes.
    table = tmp_path / "names.csv"
    os.mkfifo(table)
    screen, terminal = pty.openpty()
    arguments = ["sql", tmp_path / "c", "--table", f"t={table}", "SELECT name FROM t"]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(
        [*plyscan, *arguments], stdout=terminal, stderr=terminal, env=environment
    ) as command:
        os.close(terminal)
        shown = b""
        while b"2 s" not in shown and b"3 s" not in shown:
            shown += os.read(screen, 4096)
        table.write_text("name\nAlder\n")
        while b"Alder" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert command.returncode == 0
    assert shown.rsplit(b"\x1b[2K", 1)[1].lstrip().startswith(b"name")

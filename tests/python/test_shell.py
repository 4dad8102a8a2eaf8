import os

import pexpect


def test_the_shell_completes_continues_cancels_and_remembers(few, tmp_path):
    environment = {**os.environ, "XDG_STATE_HOME": str(tmp_path), "TERM": "xterm"}
    shell = pexpect.spawn(os.environ["PLYSCAN"], ["sql", few.path], env=environment, timeout=60)

    def enter(text, expected):
        shell.expect_exact("plyscan> ")
        shell.send(text)
        shell.expect(expected)

    enter("SELECT max(ply_c\t) * 111\rFROM games;\r", r"1110\s+\(1 row in [\d.]+ s\)")
    enter(".tables\r", r"games\s+plies\s+rejects")
    enter(".functions fen_at\r", "NULL past the end")
    enter("SELECT 5 * 5; SELECT sum(value) FROM range(1000000000000000);\r", "range")
    shell.expect(pexpect.TIMEOUT, timeout=2)
    shell.sendintr()
    shell.expect_exact("error: cancelled")
    enter("SELECT 6 * 7;\r", r"42\s+\(1 row")
    enter(".quit\r", pexpect.EOF)
    assert "FROM games;" in (tmp_path / "plyscan/history").read_text()

"""Runs every command of the guide, and the first of the README, and compares what it prints.

With PLYSCAN_UPDATE=1, the output of the shell's commands is written into the guide.
"""

import doctest
import os
import re
import shlex
import subprocess

CONSOLE = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ .*\n(?:> .*\n)*", re.MULTILINE)


def without_times(text):
    return re.sub(r" in \d+\.\d s", " in 0.1 s", text)


def test_the_readme_shows_what_its_search_prints(root, run, monkeypatch, tmp_path):
    monkeypatch.chdir(root)
    monkeypatch.setenv("PLYSCAN_CACHE", str(tmp_path))
    readme = (root / "README.md").read_text(encoding="utf-8")
    arguments = shlex.split(re.search("^cargo run -- (.*)", readme, re.MULTILINE)[1])
    assert f"```text\n{run(*arguments)}```" in readme


def test_the_commands_print_what_the_guide_shows(root, tmp_path, monkeypatch):
    page = "docs/guide.md"
    (tmp_path / "data").symlink_to(root / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLYSCAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", os.path.dirname(os.environ["PLYSCAN"]), prepend=os.pathsep)

    def transcript(block):
        text = ""
        for command in COMMAND.findall(block[0]):
            script = re.sub(r"^[$>] ", "", command, flags=re.MULTILINE)
            done = subprocess.run(["bash", "-c", f"exec 2>&1; {script}"], capture_output=True)
            assert done.returncode == 0, done.stdout
            text += command + without_times(done.stdout.decode())
        return text

    written = (root / page).read_text(encoding="utf-8")
    found, blocks = CONSOLE.subn(transcript, written)
    if os.environ.get("PLYSCAN_UPDATE"):
        (root / page).write_text(found, encoding="utf-8")
    assert blocks > 0 and found == written

    # An empty line ends the output of an example, so the fences are replaced by such.
    examples = doctest.DocTestParser().get_doctest(written.replace("```", ""), {}, page, page, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples).failed == 0

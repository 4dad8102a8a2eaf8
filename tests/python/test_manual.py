"""Runs the examples of the README and of every page in docs, and follows their links.

The blocks of a page run from top to bottom, in a fresh folder that has `data` and `sql`:

- In a `console` block, a command follows `$ ` and goes on in lines that begin with `>`. It must
  print what the page shows, and may fail only where the page shows a line that begins `error:`.
- A `pycon` block is a doctest. The blocks of a page share their variables.
- In an `sh` block, a line of `plyscan serve` starts a server, which runs until the page ends.

With PLYSCAN_UPDATE=1, the output of the `console` blocks is written into the page.
"""

import doctest
import os
import re
import shlex
import subprocess
import textwrap
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]

BLOCK = re.compile(
    r"^(?P<indent> *)```(?P<kind>\w*)\n(?P<body>.*?)^(?P=indent)```$", re.MULTILINE | re.DOTALL
)
COMMAND = re.compile(r"^(\$ .*\n(?:>(?: .*)?\n)*)", re.MULTILINE)
CALL = re.compile(r"(?:\$ )?(?:\w+=\S+ )*plyscan ")
SERVE = re.compile(r"(?:\w+=\S+ )*plyscan serve ")

# These lines need a build with the feature `cluster`. Each has the Rust test that runs it, which
# chooses free ports in place of those of the page.
CLUSTER_TEST = ("tests/product/cluster.rs", "a_cluster_gives_the_rows_of_the_embedded_engine")
SCHEDULER = "df://127.0.0.1:50050"
EXECUTOR = f"plyscan cluster executor --heartbeat 1 --threads 1 --verbose --scheduler {SCHEDULER}"
# These lines need a server, in place of which their tests start one on loopback.
WEB_TESTS = "tests/product/remote/mod.rs"
LICHESS_FILE = "https://database.lichess.org/standard/lichess_db_standard_rated_2013-01.pgn.zst"
BY_MONTH = "SELECT corpus, count(*) FROM games GROUP BY corpus"
RUN_BY_OTHER_TESTS = {
    "plyscan search https://example.org/masters 'white_elo > 2700' --count": (
        WEB_TESTS,
        "a_remote_corpus_of_any_version_answers_as_on_disk",
    ),
    f"plyscan compile {LICHESS_FILE} -o months/2013-01 --lean": (
        WEB_TESTS,
        "compile_streams_a_url_and_goes_on_after_a_cut",
    ),
    f"plyscan sql 's3://my-bucket/months/2025-*' '{BY_MONTH}'": (
        "tests/product/remote/s3.rs",
        "a_folder_or_a_pattern_on_s3_is_a_union",
    ),
    "plyscan cluster scheduler --port 50050 --executor-timeout 5": CLUSTER_TEST,
    f"{EXECUTOR} --port 50051 --grpc-port 50052": CLUSTER_TEST,
    f"{EXECUTOR} --port 50053 --grpc-port 50054": CLUSTER_TEST,
    f'plyscan sql archive "SELECT count(*) FROM games" --cluster {SCHEDULER}': CLUSTER_TEST,
}


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def body_of(block):
    return re.sub(f"^{block['indent']}", "", block["body"], flags=re.MULTILINE)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """Changes to a fresh folder, in which the command `plyscan` is the one under test."""
    folder, programs = tmp_path / "work", tmp_path / "bin"
    folder.mkdir()
    programs.mkdir()
    for name in ["data", "sql", "tests"]:
        (folder / name).symlink_to(ROOT / name)
    (programs / "plyscan").symlink_to(Path(os.environ["PLYSCAN"]).resolve())
    # `plyscan serve` must start no browser, and leave its file for one in no folder of the user's.
    (programs / "xdg-open").write_text("#!/bin/sh\n")
    (programs / "xdg-open").chmod(0o755)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    monkeypatch.setenv("PLYSCAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(folder)


@pytest.fixture
def start_server():
    """Starts a line of `plyscan serve`, and checks that it answers at the address it prints."""
    servers = []

    def start_server(line):
        server = subprocess.Popen(["env", *shlex.split(line)], stdout=subprocess.PIPE, text=True)
        servers.append(server)
        address = server.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:"), f"{line} did not start"
        with urllib.request.urlopen(address.replace("/?", "/api/corpus?"), timeout=60) as answer:
            assert answer.status == 200

    yield start_server
    for server in servers:
        server.kill()
        server.communicate()


def transcript(console):
    """Runs the commands of a `console` block, and returns each with what it printed."""
    _, *parts = COMMAND.split(console)
    text = ""
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        done = subprocess.run(
            ["bash", "-c", re.sub(r"^[$>] ?", "", command, flags=re.MULTILINE)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        shows_an_error = re.search("^error:", shown, re.MULTILINE) is not None
        assert (done.returncode != 0) == shows_an_error, command + done.stdout
        printed = re.sub(r" in \d+\.\d s", " in 0.1 s", done.stdout)
        text += command + re.sub(r"(about|in) \d+ (second|minute)s?", r"\1 5 seconds", printed)
        if not text.endswith("\n"):
            text += "\n"
    return text


def run_doctest(page, block, variables):
    line = block.string.count("\n", 0, block.start("body"))
    examples = doctest.DocTestParser().get_doctest(body_of(block), variables, page, page, line)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    result = runner.run(examples, clear_globs=False)
    assert result.attempted > 0 and result.failed == 0, f"{page}:{line}"
    variables.update(examples.globs)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_print_what_the_page_shows(page, readers_folder, start_server):
    variables = {}

    def run_block(block):
        if block["kind"] == "console":
            printed = f"```console\n{transcript(body_of(block))}```"
            return textwrap.indent(printed, block["indent"])
        if block["kind"] == "pycon":
            run_doctest(page, block, variables)
        if block["kind"] == "sh":
            for line in filter(SERVE.match, body_of(block).splitlines()):
                start_server(line)
        return block[0]

    written = read(page)
    found = BLOCK.sub(run_block, written)
    if os.environ.get("PLYSCAN_UPDATE"):
        (ROOT / page).write_text(found, encoding="utf-8")
    else:
        assert found == written


@pytest.mark.parametrize("page", PAGES)
def test_no_example_is_left_untested(page):
    untested = []
    for block in BLOCK.finditer(read(page)):
        if block["kind"] == "python":
            untested.append("a `python` block, which must be a `pycon` block to be run")
        if block["kind"] == "console":
            continue
        for line in map(str.strip, block["body"].splitlines()):
            starts_a_server = block["kind"] == "sh" and SERVE.match(line)
            if CALL.match(line) and not starts_a_server and line not in RUN_BY_OTHER_TESTS:
                untested.append(line)
    assert untested == []


def test_each_listed_line_is_in_the_manual_and_its_test_exists():
    lines = {line.strip() for page in PAGES for line in read(page).splitlines()}
    for line, (file, test) in RUN_BY_OTHER_TESTS.items():
        assert line in lines
        assert f"fn {test}(" in read(file)


def test_the_readme_shows_what_its_search_prints(run, readers_folder):
    readme = read("README.md")
    arguments = shlex.split(re.search("^cargo run -- (.*)", readme, re.MULTILINE)[1])
    assert f"```text\n{run(*arguments)}```" in readme


def anchors(page):
    """Returns the anchors that GitHub gives to the headings of a page."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        first = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        anchor, repeats = first, 0
        while anchor in found:
            repeats += 1
            anchor = f"{first}-{repeats}"
        found.add(anchor)
    return found


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", read(page)))
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)", prose):
        if re.match(r"\w+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import plyscan

ROOT = Path(__file__).parents[2]

# A shell starts its background jobs deaf to Ctrl-C, and the tests that interrupt would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def run():
    """Runs the command that the variable PLYSCAN names, and gives what it prints."""

    def run(*arguments):
        command = [os.environ["PLYSCAN"], *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Starts the wheel's `plyscan serve`, which has the page, and gives its address."""
    servers = []

    def serve(source, *flags):
        command = [sys.executable, "-m", "plyscan", "serve", ROOT / source, "--no-open", *flags]
        environment = {**os.environ, "PLYSCAN_CACHE": str(tmp_path_factory.mktemp("cache"))}
        servers.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        )
        return servers[-1].stdout.readline().strip()

    yield serve
    for server in servers:
        server.kill()
        server.communicate()


def compiled(tmp_path_factory, pgn):
    folder = tmp_path_factory.mktemp("corpus")
    plyscan.compile(ROOT / pgn, folder)
    return plyscan.open(folder, library=ROOT / "data/structures.ply")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return compiled(tmp_path_factory, "data/sample.pgn")


@pytest.fixture(scope="session")
def few(tmp_path_factory):
    return compiled(tmp_path_factory, "tests/data/few.pgn")

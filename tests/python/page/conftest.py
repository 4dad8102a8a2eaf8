"""Browsers and servers for the tests of the page of `plyscan serve`."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"these tests need {names[0]}"
    return found


@pytest.fixture(scope="package")
def chromium(playwright):
    return playwright.chromium.launch(
        executable_path=program("chromium"),
        args=["--disable-gpu", "--disable-quic"],
        chromium_sandbox=os.geteuid() != 0,
    )


@pytest.fixture(scope="package")
def firefox(playwright):
    # This channel drives an ordinary Firefox, by WebDriver BiDi.
    path = program("firefox", "firefox-esr")
    return playwright.firefox.launch(channel="moz-firefox", executable_path=path)


@pytest.fixture
def browser(request):
    """It is Chromium, unless the test is marked with `in_both_browsers`."""
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture(scope="package")
def addresses(serve):
    names = ["few", "club", "annotated"]
    return {"sample": serve("data/sample.pgn")} | {n: serve(f"tests/data/{n}.pgn") for n in names}


@pytest.fixture
def serve_text(serve, tmp_path):
    """Serves the games of a text, and gives the address."""

    def serve_text(pgn):
        (tmp_path / "games.pgn").write_text(pgn, encoding="utf-8")
        return serve(tmp_path / "games.pgn")

    return serve_text


@pytest.fixture
def visit(browser, addresses):
    """Opens a view. The test fails if the page throws, breaks its policy or asks another host."""
    contexts, faults = [], []

    def visit(corpus, view="", width=1280, height=900, **options):
        address = addresses.get(corpus, corpus)
        own = (address.split("?")[0], "blob:", "data:")
        contexts.append(browser.new_context(viewport={"width": width, "height": height}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(f"{address}#/{view}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []

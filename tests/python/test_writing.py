"""What `Result.write` makes of text that looks like a formula, and of a theme."""

import warnings

import pytest

import plyscan


def opened(tmp_path, pgn, **keywords):
    (tmp_path / "a.pgn").write_text(pgn)
    plyscan.compile([tmp_path / "a.pgn"], tmp_path / "corpus")
    return plyscan.open(tmp_path / "corpus", **keywords)


def test_csv_guards_formulas_with_a_warning_unless_it_is_exact(tmp_path):
    rows = opened(tmp_path, '[White "=1+1"]\n\n1. e4 *\n').search("1 = 1", columns="white")
    path = tmp_path / "a.csv"
    with pytest.warns(UserWarning, match="changed 1 cell "):
        assert rows.write(path) == 1
    assert path.read_text() == "white\n'=1+1\n"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rows.write(path, exact=True)
    assert path.read_text() == "white\n=1+1\n"


def test_a_worksheet_starts_before_the_idea(tmp_path):
    game = "1. e4 e6 2. d4 Nf6 3. Bd3 Nc6 4. Nf3 Be7 5. h4 O-O 6. e5 Nd5 7. Bxh7+ Kxh7 8. Ng5+ *"
    opened(tmp_path, game).search("greek_gift").write(tmp_path / "a.html")
    assert "<li><b>7. Bxh7+ Kxh7 8. Ng5+" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_sort_past_the_memory_limit_gives_its_rows(tmp_path):
    corpus = opened(tmp_path, "Nf3 Nf6 Ng1 Ng8 " * 250 + "*", memory_limit=10_000)
    rows = corpus.search("1 = 1", every_ply=True, sort="-ply", columns="ply")
    assert rows.to_arrow()["ply"].to_pylist() == list(range(1000, -1, -1))

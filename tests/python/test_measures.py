"""The measures against numpy, scipy, a JSON Schema validator and a graph database."""

import json
import re

import chess
import jsonschema
import kuzu
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy.stats import spearmanr

KUZU_TYPES = {"string": "STRING", "int64": "INT64", "double": "DOUBLE", "bool": "BOOLEAN"}


def projections(board):
    attacks = np.zeros((64, 64))
    for square in chess.SquareSet(board.occupied_co[not board.turn]):
        attacks[square, list(board.attacks(square))] = 1
    symmetric = (attacks + attacks.T) / 2
    values, vectors = np.linalg.eigh(np.diag(symmetric.sum(axis=1)) - symmetric)
    spaces = np.cumsum(np.diff(values, prepend=values[0]) > 1e-8)
    return np.sqrt(np.bincount(spaces, vectors[board.king(board.turn)] ** 2, minlength=64))


def test_eigenspaces_are_those_of_numpy(sample):
    where = "game_id < 50 AND (in_check(board) OR ply = 9)"
    sql = f"SELECT fen(board), king_laplacian(board, 64) FROM plies WHERE {where}"
    rows = sample.sql(sql).to_polars().rows()
    assert len(rows) > 150
    for fen, found in rows:
        np.testing.assert_allclose(found, projections(chess.Board(fen)), atol=1e-6, err_msg=fen)


@pytest.mark.filterwarnings("ignore::scipy.stats.ConstantInputWarning")
def test_the_study_is_that_of_scipy_and_python_chess(sample, run, tmp_path):
    report = run("king-attack", sample.path, "--sample", 60, "-o", tmp_path / "rows.parquet")
    rows = pd.read_parquet(tmp_path / "rows.parquet")
    for view, section in zip(["side_to_move", "mover"], report.split("View ")[1:], strict=True):
        moves = rows[rows["view"] == view]
        for name, part in (("all", moves), ("king", moves[moves["piece"] == "king"])):
            printed = re.search(rf"^{name} .*", section, re.MULTILINE)[0].split()[1:]
            channels = [part[f"cos_{channel}"] for channel in ("laplacian", "d4", "rays")]
            rhos = [spearmanr(cosines, part["king_attacked"]).statistic for cosines in channels]
            assert printed == [
                str(len(part)),
                *(f"{rho:.3f}".replace("nan", "undefined") for rho in rhos),
            ]
    for fen, moves in rows.groupby("fen"):
        board = chess.Board(fen)
        assert set(moves["uci"]) == {move.uci() for move in board.pseudo_legal_moves}
        assert set(moves["uci"][~moves["king_attacked"]]) == {m.uci() for m in board.legal_moves}


def test_the_log_fits_its_schema(sample, few, run, root):
    schema = json.loads((root / "docs/power-log.schema.json").read_text())
    validator = jsonschema.Draft202012Validator(schema)
    log = run("power", few.path, "--where", "min_ply(0)") + run("power", sample.path, 0)
    assert len(log.splitlines()) > 23
    for line in log.splitlines():
        validator.validate(json.loads(line))


@pytest.fixture(scope="module")
def cypher(sample, run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    first_twelve = " or ".join(f"tag(Round, {number})" for number in range(1, 13))
    run("graph", sample.path, "--where", first_twelve, "-o", folder)
    connection = kuzu.Connection(kuzu.Database(buffer_pool_size=1 << 30))
    for path in sorted(folder.glob("*/*.parquet")):
        heading, *rows = path.with_suffix(".csv").read_text().splitlines()
        assert len(rows) == pq.read_metadata(path).num_rows
        labels = re.findall(r"ID\((\w+)\)", heading)
        columns = [f"{field.name} {KUZU_TYPES[str(field.type)]}" for field in pq.read_schema(path)]
        if path.parent.name == "nodes":
            name, kind, columns = labels[0], "NODE", [*columns, "PRIMARY KEY (key)"]
        else:
            name, kind = path.stem.upper(), "REL"
            columns = [f"FROM {labels[0]} TO {labels[1]}", *columns[2:]]
        connection.execute(f"CREATE {kind} TABLE {name} ({', '.join(columns)})")
        connection.execute(f"COPY {name} FROM '{path}'")
    return connection


@pytest.mark.parametrize("question", ["defenders", "king_pressure", "central_knights"])
def test_cypher_gives_the_rows_of_sql(sample, cypher, root, question):
    path = root / "sql/graph" / question
    from_sql = sample.sql(path.with_suffix(".sql").read_text()).to_polars().rows()
    from_cypher = cypher.execute(path.with_suffix(".cypher").read_text()).get_all()
    assert from_sql == list(map(tuple, from_cypher)) != []

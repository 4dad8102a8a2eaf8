"""Seeded random SQL gives the rows that DuckDB gives for the same tables."""

import os
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

import plyscan

STATEMENTS = int(os.environ.get("PLYSCAN_RANDOM_SQL", 300))
NUMBERS = {
    "game_id": [0, 7, 40, 89],
    "white_elo": [1500, 1800, 2400, 70000],
    "black_elo": [1500, 1800, 2400],
    "year": [1999, 2020, 2021],
    "month": [1, 3, 12],
    "tc_base": [60, 300, 86400],
    "ply_count": [0, 2, 3],
}
TEXTS = {
    "white": ["Alpha", "Beta", "Gamma"],
    "result": ["1-0", "0-1", "*"],
    "eco": ["A00", "B90"],
    "event": ["Open", "Cup"],
}
TAGS = {
    "White": ["Alpha", "Beta", "Gamma", "?"],
    "Event": ["Open", "Cup", "?"],
    "Result": ["1-0", "0-1", "1/2-1/2", "*"],
    "WhiteElo": ["1500", "1800", "2400", "70000", ""],
    "BlackElo": ["1500", "1800", "2400", ""],
    "Date": ["1999.12.31", "2020.??.??", "2021.03.04", "2021.01.02", "?"],
    "ECO": ["A00", "B90", "?"],
    "TimeControl": ["60+0", "300+2", "1/86400", "?"],
}


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        # Few columns, so that conditions meet on one.
        self.numbers = self.random.sample(sorted(NUMBERS), 2)

    def number(self, table):
        column, other = (f"{table}.{self.pick(self.numbers)}" for _ in range(2))
        return self.pick(
            [column] * 8
            + [
                f"TRY_CAST({column} AS SMALLINT)",
                f"coalesce({column}, {other})",
                f"({column} - {other})",
                f"(-{column} & {column})",
                f"-({column} | {other})",
                f"nullif({column}, {self.value()})",
            ]
        )

    def value(self):
        return self.pick(NUMBERS[self.pick(self.numbers)])

    def values(self, table):
        items = [self.value() for _ in range(self.pick([1, 2, 4, 5]))]
        extra = self.pick([[]] * 5 + [["NULL"], [f"{table}.{self.pick(self.numbers)}"]])
        return ", ".join(map(str, items + extra))

    def test(self, table, may_nest):
        number, text, no = self.number(table), self.pick(sorted(TEXTS)), self.pick(["", "NOT"])
        op = self.pick(["=", "=", "<>", "<", "<=", ">", ">="])
        tests = [
            f"{number} {op} {self.value()}",
            f"{number} {op} {self.value()}",
            f"{number} {op} {self.number(table)}",
            f"{number} {no} IN ({self.values(table)})",
            f"{number} {no} IN ({self.values(table)})",
            f"{number} {no} BETWEEN {self.value()} AND {self.value()}",
            f"{number} IS {no} NULL",
            f"{table}.{text} {op} '{self.pick(TEXTS[text])}'",
        ]
        if may_nest:
            link = self.pick(["", "", f"s.result = {table}.result AND "])
            rows = f"FROM games s WHERE {link}{self.condition('s', 0)}"
            sought = self.pick([number, number, self.value()])
            tests += [
                f"{sought} {no} IN (SELECT {self.number('s')} {rows})",
                f"{no} EXISTS (SELECT 1 {rows})",
                f"{number} {op} (SELECT max({self.number('s')}) {rows})",
            ]
        return self.pick(tests)

    def condition(self, table, depth=2, may_nest=False):
        if depth == 0:
            return self.test(table, may_nest)
        a, b = (self.condition(table, self.pick([0, depth - 1]), may_nest) for _ in range(2))
        forms = [f"({a} AND {b})", f"({a} OR {b})"] * 3
        return self.pick([*forms, f"NOT ({a} AND {b})", f"NOT ({a})", f"(({a}) IS NULL)"])

    def aggregates(self, table):
        # DataFusion refuses two aggregates that differ only in a cast.
        names = self.random.choices(["min", "max", "max", "count", "sum"], k=3)
        filtered = f"count(DISTINCT {table}.year) FILTER (WHERE {self.condition(table, 1)})"
        return ", ".join(
            [f"{name}({self.number(table)}{' + 1' * n}) AS a{n}" for n, name in enumerate(names)]
            + self.pick([[], [filtered]])
        )

    def statement(self):
        rows = f"FROM games g WHERE {self.condition('g', 2, may_nest=True)}"
        plain = f"FROM games g WHERE {self.condition('g', 1)}"
        key, number = f"g.{self.pick(sorted(TEXTS))}", f"g.{self.pick(self.numbers)}"
        join = self.pick(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
        order = f"{self.pick(['ASC', 'DESC'])} NULLS {self.pick(['FIRST', 'LAST'])}"
        groups = self.pick(["{}", "ROLLUP({})", "CUBE({})"]).format(f"{key}, {number}")
        sets = self.pick(["INTERSECT", "EXCEPT", "UNION"]) + self.pick([" ALL", ""])
        return self.pick(
            [
                f"SELECT game_id {rows}",
                f"SELECT game_id {rows}",
                f"SELECT game_id, {self.condition('g')} AS c, {self.number('g')} AS n FROM games g",
                f"SELECT {self.aggregates('g')} {rows}",
                f"SELECT {key}, {number}, {self.aggregates('g')} {plain} GROUP BY {groups}",
                f"SELECT {key}, max({number}) AS m {plain} GROUP BY 1 "
                f"ORDER BY m {order}, 1 NULLS LAST LIMIT 2",
                f"SELECT max({number}) AS m {plain} GROUP BY {key} ORDER BY m {order} LIMIT 2",
                f"SELECT DISTINCT {number} {plain} ORDER BY 1 {order} LIMIT 2",
                f"SELECT g.game_id, h.game_id AS other FROM games g {join} games h "
                f"ON {number} = h.{self.pick(self.numbers)} AND {self.condition('h', 1)} "
                f"WHERE {self.condition(self.pick('gh'), 1)}",
                f"SELECT game_id, rank() OVER (PARTITION BY {key} ORDER BY {number} {order}) "
                f"{plain}",
                f"SELECT game_id {rows} ORDER BY {number} {order}, game_id LIMIT 5 OFFSET 1",
                f"SELECT {key}, {number} {plain} {sets} "
                f"SELECT {key}, {number} FROM games g WHERE {self.condition('g', 1)}",
            ]
        )


@dataclass
class Column:
    name: str
    type: str
    # The values that it has, as SQL. There are none for a map, a struct or a board.
    literals: list[str]


def columns_of(duck: duckdb.DuckDBPyConnection, table: str) -> list[Column]:
    """Takes the columns from the schema, so that a new one is tested too."""
    columns = []
    for name, sql_type, *_ in duck.execute(f"DESCRIBE {table}").fetchall():
        texts = f'SELECT DISTINCT "{name}"::TEXT FROM {table} WHERE "{name}" IS NOT NULL ORDER BY 1'
        values = [value for (value,) in duck.execute(texts).fetchall()]
        if sql_type.startswith(("MAP", "STRUCT", "BLOB")):
            values = []
        elif sql_type == "DOUBLE":
            values = [f"{float(value):.17e}" for value in values]
        elif not sql_type.endswith(("INT", "INTEGER")):
            values = ["'" + value.replace("'", "''") + "'" for value in values]
        columns.append(Column(f'"{name}"', sql_type, values))
    return columns


class BareWriter:
    """Writes expressions without parentheses, whose value depends on how the operators bind."""

    def __init__(self, seed: int, columns: list[Column]) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.columns = columns

    def like(self, column: Column) -> str:
        return self.pick([other.name for other in self.columns if other.type == column.type])

    def value(self, column: Column) -> str:
        """An expression of the column's type."""
        text, small = column.name, self.random.randint(1, 9)
        for _ in range(self.random.randint(0, 3)):
            other = self.like(column)
            # A shift is followed by `&` or `|`, so that its count stays small and positive.
            if column.type in ("INTEGER", "BIGINT"):
                steps = [f"{op} {operand}" for op in "+-*&|" for operand in (other, small)]
                steps += [f"% {small}", f"* - {small}", f"& ~ {other}", f">> {small} + 1 & {other}"]
                steps += [f"& 255 << {small} | {other}"]
            elif column.type == "UBIGINT":
                steps = [f"& {other}", f"| {other}", f"& ~ {other}", f">> {small * 7} & {other}"]
            elif column.type == "VARCHAR":
                steps = [f"|| {other}", "|| 'x'", f"|| {small} + 1"]
            else:
                break
            text += f" {self.pick(steps)}"
        return text

    def test(self, column: Column) -> str:
        no = self.pick(["", "NOT"])
        if not column.literals:
            return f"{column.name} IS {no} NULL"
        value = self.pick([column.name, self.value(column)])
        a, b = self.random.choices(column.literals, k=2)
        op = self.pick(["=", "=", "<>", "<", "<=", ">", ">="])
        tests = [
            f"{value} {op} {a}",
            f"{value} {op} {a}",
            f"{value} {op} {self.value(column)}",
            f"{value} {op} {a} IS {no} NULL",
            f"{value} IS {no} DISTINCT FROM {a}",
            f"{value} {op} {a} IS {no} DISTINCT FROM true",
            f"{value} {no} BETWEEN {a} AND {b}",
            f"false = {value} {no} BETWEEN {a} AND {b}",
            f"{value} {no} IN ({a}, {b})",
            f"true <> {value} {no} IN ({a}, {b})",
        ]
        if column.type == "VARCHAR":
            tests += [f"{value} {no} LIKE {a} || '%'", f"{value} {no} LIKE {a} = false"]
        return self.pick(tests)

    def condition(self, column: Column) -> str:
        text = self.pick(["", "", "NOT "]) + self.test(column)
        for _ in range(self.random.randint(0, 2)):
            link = self.pick(["AND", "OR", "AND NOT", "OR NOT"])
            text += f" {link} {self.test(self.pick([column, self.pick(self.columns)]))}"
        return text

    def statement(self, table: str, column: Column) -> str:
        key = "game_id, ply" if table == "plies" else "game_id"
        value = self.value(column) if column.literals else "1"
        return self.pick(
            [
                f"SELECT {key} FROM {table} WHERE {self.condition(column)}",
                f"SELECT {key} FROM {table} WHERE {self.condition(column)}",
                f"SELECT {key}, {self.condition(column)} AS c, {value} AS v FROM {table}",
                f"SELECT {value} AS v, count(*) FROM {table} WHERE {self.test(column)} GROUP BY 1",
            ]
        )


@pytest.fixture(scope="module")
def annotated(tmp_path_factory: pytest.TempPathFactory, root: Path) -> plyscan.Corpus:
    """Its games have clocks, evaluations and unknown headers."""
    folder = tmp_path_factory.mktemp("annotated")
    for name in ["few", "club", "annotated"]:
        plyscan.compile(root / f"tests/data/{name}.pgn", folder, append=True)
    return plyscan.open(folder, threads=3)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder, choices = tmp_path_factory.mktemp("random"), random.Random(0)
    for _ in range(3):
        games = [
            "".join(f'[{name} "{choices.choice(values)}"]' for name, values in TAGS.items())
            + choices.choice(["", "1. e4 e5", "1. d4 d5 2. c4"])
            + " *\n"
            for _ in range(30)
        ]
        (folder / "games.pgn").write_text("".join(games))
        plyscan.compile(folder / "games.pgn", folder / "corpus", append=True)
    return plyscan.open(folder / "corpus", threads=3)


def rows_of(corpus: plyscan.Corpus, sql: str) -> Counter[tuple[object, ...]] | str:
    """The rows of a statement, or its error."""
    try:
        columns = corpus.sql(sql).to_arrow().columns
    except plyscan.SqlError as error:
        return str(error)
    return Counter(zip(*(column.to_pylist() for column in columns), strict=True))


def copy_to_duckdb(corpus: plyscan.Corpus, table: str) -> duckdb.DuckDBPyConnection:
    duck = duckdb.connect()
    duck.register("copy", corpus.sql(f"SELECT * FROM {table}").to_arrow())
    duck.execute(f"CREATE TABLE {table} AS SELECT * FROM copy")
    return duck


def compare(corpus: plyscan.Corpus, duck: duckdb.DuckDBPyConnection, statements: list[str]) -> None:
    different, overflows = [], 0
    for sql in statements:
        try:
            theirs = Counter(duck.execute(sql).fetchall())
        except duckdb.OutOfRangeException:
            # DuckDB's literals have 32 bits and ours have 64, so it overflows first.
            overflows += 1
            continue
        ours = rows_of(corpus, sql)
        if ours != theirs:
            different.append((sql, ours if isinstance(ours, str) else "other rows"))
    assert not different, "\n".join(map(str, different))
    assert overflows <= len(statements) / 5


def test_duckdb_gives_the_same_rows(corpus: plyscan.Corpus) -> None:
    statements = [Writer(seed).statement() for seed in range(STATEMENTS)]
    compare(corpus, copy_to_duckdb(corpus, "games"), statements)


@pytest.mark.parametrize("table", ["games", "plies"])
def test_every_column_without_parentheses(annotated: plyscan.Corpus, table: str) -> None:
    duck = copy_to_duckdb(annotated, table)
    columns = columns_of(duck, table)
    rounds = max(1, STATEMENTS // len(columns))
    statements = [
        BareWriter(seed, columns).statement(table, column)
        for seed, column in enumerate(columns * rounds)
    ]
    compare(annotated, duck, statements)

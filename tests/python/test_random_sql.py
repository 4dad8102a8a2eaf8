"""Seeded random SQL gives the rows that DuckDB gives for the same tables."""

import os
import random
from collections import Counter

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


def test_duckdb_gives_the_same_rows(corpus):
    duck = duckdb.connect()
    duck.register("copy", corpus.sql("SELECT * EXCLUDE (tags, score) FROM games").to_arrow())
    duck.execute("CREATE TABLE games AS SELECT * FROM copy")
    different = []
    for seed in range(STATEMENTS):
        sql = Writer(seed).statement()
        try:
            columns = corpus.sql(sql).to_arrow().columns
            ours = Counter(zip(*(column.to_pylist() for column in columns), strict=True))
        except plyscan.SqlError as error:
            ours = str(error)
        if ours != Counter(duck.execute(sql).fetchall()):
            different.append((seed, sql, ours if isinstance(ours, str) else "other rows"))
    assert not different, "\n".join(map(str, different))

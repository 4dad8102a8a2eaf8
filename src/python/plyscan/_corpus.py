"""An open corpus."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike, fspath
from typing import Any, Literal

from . import _native
from ._arguments import Path, as_columns, as_engine, as_request, as_sampling, as_stream
from ._results import (
    Diagram,
    Dossier,
    KingAttackStudy,
    Occurrence,
    Plans,
    Predicate,
    Preparation,
    RepertoireCheck,
    RepertoireGaps,
    Result,
    rows_written,
)
from ._training import TrainingBatches


class Corpus:
    """A compiled collection of games, as it was when `open` was called."""

    def __init__(self, native: _native.Corpus, path: Path) -> None:
        self._native = native
        self.path = fspath(path)

    def __len__(self) -> int:
        return self._native.games()

    def __repr__(self) -> str:
        return f"<plyscan.Corpus {self.path!r} with {len(self):,} games>"

    def _check(self, query: str | None, *, of_games: bool = True) -> None:
        if query is not None:
            for warning in self._native.warnings(query, of_games):
                warnings.warn(warning, stacklevel=3)

    def _found(
        self, rows: _native.NativeResult, query: str | None, variations: bool = False
    ) -> Result:
        """Wrap rows that `query` has selected, so that an empty result can say why it is."""
        why_empty = partial(self.why_empty, query, variations=variations) if query else None
        return Result(rows, self._native, why_empty)

    def count(self, query: str, *, variations: bool = False) -> int:
        """The number of games that match a query, with `variations` in any of their lines."""
        self._check(query)
        return self._native.count(as_request(locals()))

    def explain(self, query: str, *, variations: bool = False) -> Result:
        """The stages of the search for a query, and how many games pass each."""
        self._check(query)
        return Result(self._native.explain(as_request(locals())), self._native)

    def why_empty(self, query: str, *, variations: bool = False) -> str | None:
        """Which term of a query lets no game through, and why. `None` if a game matches."""
        return self._native.why_empty(as_request(locals()))

    def search(
        self,
        query: str,
        *,
        variations: bool = False,
        limit: int | None = None,
        sort: str | None = None,
        columns: str | Iterable[str] | None = None,
        every_ply: bool = False,
        distinct: bool = False,
        sample: int | None = None,
        seed: int = 0,
    ) -> Result:
        """The games that match, each with the ply, move and FEN that show why.

        `sort` is columns, as in `"-date,white"`, or a number of the language, the greatest first.
        The other keywords are the flags of `plyscan search` too.
        """
        self._check(query)
        columns = as_columns(columns)
        return self._found(self._native.search(as_request(locals())), query, variations)

    def indexes(self) -> Result:
        """Each index on a condition, with its `name`, number of `conditions` and `bytes`."""
        return Result(self._native.indexes(), self._native)

    def players(self, name: str | None = None, *, suggest: bool = False) -> Result:
        """Each spelling of a name, with its games, years and ratings, and the person whose it is.

        With `suggest`, the rows are the likely merges instead: `old`, `new`, `games`, `evidence`.
        """
        if name is not None and not suggest and (warning := self._native.name_warning(name)):
            warnings.warn(warning, stacklevel=2)
        why_empty = None if name is None else partial(self._native.why_no_player, name)
        return Result(self._native.players(name, suggest), self._native, why_empty)

    def explore(
        self,
        moves: str = "",
        *,
        fen: str | None = None,
        where: str | None = None,
        variations: bool = False,
        depth: int = 1,
        min_games: int | None = None,
        names: bool = False,
        openings: Path | None = None,
        top: int | None = None,
    ) -> Result:
        """What is played after these moves. The keywords are the flags of `plyscan explore`."""
        self._check(where)
        options = as_request(locals(), "moves")
        why_empty = partial(self._native.why_no_moves, moves, options)
        return Result(self._native.explore(moves, options), self._native, why_empty)

    def check_repertoire(
        self,
        repertoire: Path,
        side: Literal["white", "black"],
        *,
        player: str | None = None,
        where: str | None = None,
    ) -> RepertoireCheck:
        """Where each game left the repertoire of `side`, which is a file of games or a corpus."""
        self._check(where)
        options = as_request(locals(), "repertoire", "side")
        games, tables, cost, doubts = self._native.check_repertoire(repertoire, side, options)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        departures, lapses, choices = (Result(rows, self._native) for rows in tables)
        return RepertoireCheck(Result(games, self._native), departures, lapses, choices, cost)

    def repertoire_gaps(
        self,
        repertoire: Path,
        side: Literal["white", "black"],
        *,
        player: str | None = None,
        where: str | None = None,
    ) -> RepertoireGaps:
        """The replies that the repertoire of `side` lacks, weighed by these games."""
        self._check(where)
        options = as_request(locals(), "repertoire", "side")
        rows, coverage, unanswered, doubts = self._native.repertoire_gaps(repertoire, side, options)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        return RepertoireGaps(Result(rows, self._native), coverage, unanswered)

    def trend(
        self,
        moves: str = "",
        *,
        fen: str | None = None,
        where: str | None = None,
        by: Literal["year", "month"] = "year",
    ) -> Result:
        """How often each move was played after these moves in each period, with its results."""
        self._check(where)
        options = as_request(locals(), "moves", "by")
        return self._found(self._native.trend(moves, options, json.dumps(by)), where)

    def report(
        self, player: str | None = None, *, moves: str | None = None, where: str | None = None
    ) -> Dossier:
        """A report on a player, on the opening of these moves, or on both."""
        self._check(where)
        return self._dossier(*self._native.report(as_request(locals())))

    def _dossier(
        self, summary: str, html: str, tables: list[tuple[str, _native.NativeResult]]
    ) -> Dossier:
        return Dossier(summary, html, {name: Result(rows, self._native) for name, rows in tables})

    def similar(
        self,
        position: str,
        *,
        where: str | None = None,
        limit: int = 20,
        columns: str | Iterable[str] | None = None,
        either_colour: bool = False,
    ) -> Result:
        """The games that come nearest to a FEN, or to the board after some moves, by `distance`."""
        self._check(where)
        columns = as_columns(columns)
        return self._found(self._native.similar(position, as_request(locals(), "position")), where)

    def plans(self, query: str, *, where: str | None = None, top: int = 5) -> Plans:
        """The typical plans of each side after a structure, any condition, a FEN or some moves."""
        self._check(where)
        rows, report, pgn, svg = self._native.plans(query, as_request(locals(), "query"))
        return Plans(Result(rows, self._native), self._dossier(*report), pgn, Diagram(svg))

    def prepare(
        self,
        against: str,
        side: Literal["white", "black"],
        *,
        where: str | None = None,
        repertoire: Path | None = None,
        top: int = 10,
    ) -> Preparation:
        """The lines that an opponent is likely to enter and does worst in. `side` is your own."""
        self._check(where)
        options = as_request(locals(), "repertoire")
        rows, report, pgn, doubts = self._native.prepare(options, repertoire)
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        return Preparation(Result(rows, self._native), self._dossier(*report), pgn)

    def novelties(
        self,
        moves: str = "",
        *,
        fen: str | None = None,
        since: int | None = None,
        where: str | None = None,
        limit: int | None = None,
    ) -> Result:
        """The new moves in the line of these moves, the latest first. `since` is a year."""
        self._check(where)
        options = as_request(locals(), "moves")
        why_empty = partial(self._native.why_no_novelties, moves, options)
        return Result(self._native.novelties(moves, options), self._native, why_empty)

    def puzzles(
        self,
        query: str | None = None,
        *,
        player: str | None = None,
        min_moves: int = 1,
        limit: int | None = None,
        sample: int | None = None,
        seed: int = 0,
        engine: Path | None = None,
        nodes: int | None = None,
        engine_timeout: int | None = None,
    ) -> Result:
        """The positions that have one winning move, each with its solution and its themes.

        The keywords are the flags of `plyscan puzzles`.
        """
        if sample is not None and limit is not None:
            raise ValueError("limit and sample exclude each other")
        self._check(query)
        options = {
            "query": query,
            "player": player,
            "min_moves": min_moves,
            "limit": limit if sample is None else sample,
            "seed": None if sample is None else seed,
            "engine": as_engine(engine, nodes, engine_timeout),
        }
        rows, doubts = self._native.puzzles(as_request(options))
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        return Result(rows, self._native)

    def heatmap(self, pieces: str, *, where: str | None = None, variations: bool = False) -> Result:
        """How often the pieces stand on each square, in the positions at which `where` holds.

        `pieces` are FEN letters: `N` for White's knights, `nb` for Black's minor pieces.
        """
        self._check(where, of_games=False)
        request = as_request({"query": where, "variations": variations})
        return Result(self._native.heatmap(pieces, request), self._native)

    def export(
        self,
        table: Literal["games", "plies", "moves", "nodes"],
        path: Path,
        *,
        where: str | None = None,
        variations: bool = False,
        columns: str | Iterable[str] | None = None,
        split: Mapping[str, float] | None = None,
        by: Literal["game", "player"] = "game",
        per_game: int | None = None,
        seed: int = 0,
        **options: bool | int | str | None,
    ) -> int:
        """Write a table to a file as `plyscan export` does, and return the number of rows.

        With `split={"train": 0.9, "test": 0.1}`, the path `set.csv` gives `set-train.csv` and
        `set-test.csv`. The other keywords are those of `Result.write`.
        """
        self._check(where, of_games=table == "games")
        columns = as_columns(columns)
        sampling = as_sampling(split, by, per_game, seed)
        request = as_request(locals(), "path", "options", *sampling)
        return rows_written(self._native.export(request, path, as_request(options)))

    def training_batches(
        self,
        where: str | None = None,
        *,
        batch_size: int = 1024,
        history: int = 1,
        columns: str | Iterable[str] = (),
        shuffle: int = 0,
        split: Mapping[str, float] | None = None,
        part: str | None = None,
        by: Literal["game", "player"] = "game",
        per_game: int | None = None,
        seed: int = 0,
    ) -> TrainingBatches:
        """The moves that are played where the condition holds, as arrays for training a model.

        Each batch is a dict with `planes`, `move_index`, `legal`, and these `columns` of `moves`.
        `shuffle` is the number of rows that are mixed at a time. `part` names one part of `split`.
        """
        self._check(where, of_games=False)
        request = {
            "where": where,
            "history": history,
            "columns": as_columns(columns),
            "sampling": as_sampling(split, by, per_game, seed),
            "part": part,
        }
        rows = self._native.training_rows(as_request(request))
        return TrainingBatches(rows, batch_size, shuffle, seed)

    def verify(self) -> None:
        """Check every byte and every move of the corpus. Damage raises a `CorpusError`."""
        self._native.verify()

    def predicates(self) -> list[Predicate]:
        """The names that a query can call, with those of your own library."""
        return [Predicate(**fields) for fields in json.loads(self._native.predicates())]

    def themes(self, game_id: int) -> list[Occurrence]:
        """The motifs, mates and other built-in themes of a game, in the order that they begin."""
        return [Occurrence(**fields) for fields in json.loads(self._native.themes(game_id))]

    def power_log(self, game_id: int) -> list[dict[str, Any]]:
        """The log of Power of Position for a game, with a record for each ply."""
        return [json.loads(line) for line in self._native.power_log(game_id).splitlines()]

    def power_chart(self, game_id: int, ply: int = -1) -> Diagram:
        """Each side's Power of Position through a game, and who controls the squares at `ply`."""
        return Diagram(self._native.power_chart(game_id, ply))

    def king_attack(self, sample: int = 5000, *, seed: int = 0) -> KingAttackStudy:
        """Run the study of the king-attack encoder on so many positions, drawn at random."""
        summary, rows = self._native.king_attack(sample, seed)
        return KingAttackStudy(summary, Result(rows, self._native))

    def show(self, game_id: int, ply: int = -1, *, line: int = 0, flip: bool = False) -> Diagram:
        """A position in a line of a game. A negative ply counts from the end."""
        return Diagram(self._native.diagram(game_id, line, ply, flip))

    def sql(self, text: str) -> Result:
        """Run SQL. What it changes is changed now, and once. Views last as long as this object."""
        rows, statement_warnings = self._native.sql(text)
        for warning in statement_warnings:
            warnings.warn(warning, stacklevel=2)
        return Result(rows, self._native, warned=statement_warnings)

    def add_table(self, name: str, data: Path | object) -> None:
        """Give SQL a table: a CSV or Parquet file, or a copy of a data frame or an Arrow table."""
        if isinstance(data, str | PathLike):
            self._native.add_file(name, data)
        else:
            self._native.add_table(name, as_stream(data))

    def pgn(self, game_ids: Iterable[int]) -> str:
        """These games as PGN."""
        return self._native.pgn(list(game_ids))

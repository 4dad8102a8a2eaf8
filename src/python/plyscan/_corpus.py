"""An open corpus."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable
from os import PathLike, fspath

from . import _native
from ._paths import Path
from ._results import Diagram, Dossier, Result


class Corpus:
    """A compiled collection of games, as it was when `open` was called."""

    def __init__(self, native: _native.Corpus, path: Path) -> None:
        self._native = native
        self.path = fspath(path)

    def __len__(self) -> int:
        return self._native.games()

    def __repr__(self) -> str:
        return f"<plyscan.Corpus {self.path!r} with {len(self):,} games>"

    def _check(self, query: str | None) -> None:
        if query is not None and (warning := self._native.warning(query)):
            warnings.warn(warning, stacklevel=3)

    def count(self, query: str) -> int:
        """The number of games that match a query."""
        self._check(query)
        return self._native.count(query)

    def why_empty(self, query: str) -> str | None:
        """Which term of a query lets no game through, and why. `None` if a game matches."""
        return self._native.why_empty(query)

    def search(
        self,
        query: str,
        *,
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
        names = columns.split(",") if isinstance(columns, str) else columns
        keywords: _native._SearchKeywords = {
            "limit": limit,
            "sort": sort,
            "columns": None if names is None else list(names),
            "every_ply": every_ply,
            "distinct": distinct,
            "sample": sample,
            "seed": seed,
        }
        return Result(self._native.search(query, keywords), self._native, query)

    def players(self, name: str | None = None, *, suggest: bool = False) -> Result:
        """Each spelling of a name, with its games, years and ratings, and the person whose it is.

        With `suggest`, the rows are the likely merges instead: `old`, `new`, `games`, `evidence`.
        """
        query = None if name is None else 'player("{}")'.format(name.replace('"', '""'))
        return Result(self._native.players(name, suggest), self._native, query)

    def explore(
        self,
        moves: str = "",
        *,
        fen: str | None = None,
        where: str | None = None,
        depth: int = 1,
        min_games: int | None = None,
        names: bool = False,
        openings: Path | None = None,
        top: int | None = None,
    ) -> Result:
        """What is played after these moves. The keywords are the flags of `plyscan explore`."""
        self._check(where)
        keywords: _native._ExploreKeywords = {
            "fen": fen,
            "filter": where,
            "depth": depth,
            "min_games": min_games,
            "names": names,
            "openings": openings,
            "top": top,
        }
        return Result(self._native.explore(moves, keywords), self._native, where)

    def report(
        self, player: str | None = None, *, moves: str | None = None, where: str | None = None
    ) -> Dossier:
        """A report on a player, on the opening of these moves, or on both."""
        self._check(where)
        fields = self._native.report(player, moves, where)
        tables = {name: Result(rows, self._native) for name, rows in fields["tables"]}
        return Dossier(fields["summary"], fields["html"], tables)

    def show(self, game_id: int, ply: int = -1, *, flip: bool = False) -> Diagram:
        """A position of a game. A negative ply counts from the end."""
        return Diagram(self._native.diagram(game_id, ply, flip))

    def sql(self, text: str) -> Result:
        """Run SQL. What it changes is changed now, and once. Views last as long as this object."""
        return Result(self._native.sql(text), self._native)

    def add_table(self, name: str, data: Path | object) -> None:
        """Give SQL a table: a CSV or Parquet file, or a copy of a data frame or an Arrow table."""
        if isinstance(data, str | PathLike):
            self._native.add_file(name, data)
        else:
            self._native.add_table(name, _as_stream(data))

    def pgn(self, game_ids: Iterable[int]) -> str:
        """These games as PGN."""
        return self._native.pgn(list(game_ids))


def _as_stream(frame: object) -> bytes:
    stream = io.BytesIO()
    # polars needs no pyarrow.
    if write := getattr(frame, "write_ipc_stream", None):
        write(stream)
        return stream.getvalue()
    import pyarrow

    table = pyarrow.table(frame)
    with pyarrow.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    return stream.getvalue()

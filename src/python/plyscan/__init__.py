"""A columnar query engine for chess games.

>>> import plyscan
>>> corpus = plyscan.open("data/sample.pgn")
>>> frame = corpus.search("InPhase(passed_pawn(white), endgame)").to_pandas()
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike, fspath
from typing import TYPE_CHECKING

from . import _native
from ._native import CorpusError, Error, InputError, QueryError, SqlError

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

__all__ = [
    "Corpus",
    "CorpusError",
    "Error",
    "InputError",
    "QueryError",
    "Report",
    "Result",
    "SqlError",
    "compile",
    "join",
    "open",
]

Path = str | PathLike[str]


@dataclass(frozen=True)
class Report:
    """What a compilation added, refused, skipped and doubted."""

    games: int
    half_moves: int
    rejects: int
    duplicates: int
    warnings: int
    messages: list[str]
    """The first refusals and warnings, each with its file and line."""


class Result:
    """Rows that are computed when they are read, and again each time.

    Anything that takes the Arrow C stream interface can read them batch by batch.
    """

    def __init__(self, start: Callable[[], _native.Stream]) -> None:
        self._start = start
        # Started at once, so that a malformed query raises where it was written.
        self._unread = [start()]
        self.columns: list[str] = self._unread[0].columns()

    def _stream(self) -> _native.Stream:
        return self._unread.pop() if self._unread else self._start()

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return self._stream().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<plyscan.Result with columns {', '.join(self.columns)}>"

    def to_arrow(self) -> pyarrow.Table:
        """All rows as a pyarrow table."""
        import pyarrow

        return pyarrow.table(self._stream().computed())

    def to_pandas(self) -> pandas.DataFrame:
        """All rows as a pandas frame. Integers with NULLs stay integers. Needs pyarrow."""
        import pandas
        import pyarrow

        table = self.to_arrow()
        frame: pandas.DataFrame = table.to_pandas(date_as_object=False)
        for place, column in enumerate(table.columns):
            if column.null_count and pyarrow.types.is_integer(column.type):
                name = str(column.type).replace("int", "Int").replace("u", "U")
                dtype = pandas.api.types.pandas_dtype(name)
                frame.isetitem(place, column.to_pandas(types_mapper={column.type: dtype}.get))
        return frame

    def to_polars(self) -> polars.DataFrame:
        """All rows as a polars frame."""
        import polars

        return polars.DataFrame(self._stream().computed())


class Corpus:
    """A compiled collection of games, as it was when `open` was called."""

    def __init__(self, native: _native.Corpus, path: Path) -> None:
        self._native = native
        self.path = fspath(path)

    def __len__(self) -> int:
        return self._native.games()

    def __repr__(self) -> str:
        return f"<plyscan.Corpus {self.path!r} with {len(self):,} games>"

    def _check(self, query: str) -> None:
        if warning := self._native.warning(query):
            warnings.warn(warning, stacklevel=3)

    def count(self, query: str) -> int:
        """The number of games that match a query."""
        self._check(query)
        return self._native.count(query)

    def search(self, query: str, *, limit: int | None = None) -> Result:
        """The games that match, each with the ply, move and FEN that show why."""
        self._check(query)
        return Result(lambda: self._native.search(query, limit))

    def sql(self, text: str) -> Result:
        """Run SQL. Views that it creates last as long as this object."""
        return Result(lambda: self._native.sql(text))

    def pgn(self, game_ids: Iterable[int]) -> str:
        """These games as PGN."""
        return self._native.pgn(list(game_ids))


def _paths(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def _check_mode(append: bool, overwrite: bool) -> None:
    if append and overwrite:
        raise ValueError("append and overwrite exclude each other")


def compile(
    inputs: Path | Iterable[Path],
    output: Path,
    *,
    append: bool = False,
    overwrite: bool = False,
    lean: bool = False,
    strict: bool = False,
    dedupe: bool = False,
    openings: Path | None = None,
) -> Report:
    """Compile PGN files, folders and archives into the corpus folder `output`."""
    _check_mode(append, overwrite)
    fields = _native.compile(
        _paths(inputs),
        output,
        append=append,
        overwrite=overwrite,
        lean=lean,
        strict=strict,
        dedupe=dedupe,
        openings=openings,
    )
    return Report(**fields)


def join(
    corpora: Path | Iterable[Path],
    output: Path,
    *,
    append: bool = False,
    overwrite: bool = False,
) -> None:
    """Copy the games of these corpora, in order, into the corpus folder `output`."""
    _check_mode(append, overwrite)
    _native.join(_paths(corpora), output, append=append, overwrite=overwrite)


def open(
    path: Path,
    *,
    library: Path | Iterable[Path] = (),
    weights: Path | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
) -> Corpus:
    """Open a corpus, or a PGN file by way of the user's cache.

    `library` names files of your own predicates, and `weights` one for Power of Position.
    `threads` and `memory_limit` (in bytes) bound SQL statements.
    """
    native = _native.Corpus(path, _paths(library), weights, threads, memory_limit)
    for warning in native.library_warnings():
        warnings.warn(warning, stacklevel=2)
    return Corpus(native, path)

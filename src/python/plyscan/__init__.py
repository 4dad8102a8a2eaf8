"""A columnar query engine for chess games.

>>> import plyscan
>>> corpus = plyscan.open("data/sample.pgn")
>>> frame = corpus.search("InPhase(passed_pawn(white), endgame)").to_pandas()
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from os import fspath
from typing import TYPE_CHECKING

from . import _native
from ._native import CorpusError, Error, InputError, QueryError, SqlError
from ._paths import Path, as_list, check_mode
from ._upkeep import (
    clear_rejects,
    compact,
    edit,
    remove,
    remove_duplicates,
    rename,
    subset,
    upgrade,
)

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

__all__ = [
    "Corpus",
    "CorpusError",
    "Duplicate",
    "Error",
    "InputError",
    "Path",
    "QueryError",
    "Report",
    "Result",
    "SqlError",
    "clear_rejects",
    "compact",
    "compile",
    "edit",
    "join",
    "open",
    "remove",
    "remove_duplicates",
    "rename",
    "subset",
    "upgrade",
]


@dataclass(frozen=True)
class Duplicate:
    """A game of the input that the corpus already had, under `game_id`."""

    file: str
    line: int
    game_id: int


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
    skipped: list[Duplicate] = field(default_factory=list)
    """Each game that `dedupe` skipped, if `list_duplicates` is set."""
    cut: int = 0
    """Of the games, those of which `salvage` kept only the first moves."""


class Result:
    """Rows that are computed when they are read, and again each time.

    Anything that takes the Arrow C stream interface can read them batch by batch.
    """

    def __init__(self, source: _native.NativeResult) -> None:
        self._source = source
        self.columns: list[str] = source.columns()

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return self._source.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<plyscan.Result with columns {', '.join(self.columns)}>"

    def to_arrow(self) -> pyarrow.Table:
        """All rows as a pyarrow table."""
        import pyarrow

        return pyarrow.table(self._source.computed(unique_names=False))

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
        """All rows as a polars frame. A second column `white` becomes `white_1`."""
        import polars

        return polars.DataFrame(self._source.computed(unique_names=True))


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

    def search(self, query: str, *, limit: int | None = None, sort: str | None = None) -> Result:
        """The games that match, each with the ply, move and FEN that show why.

        `sort` is a number of the language, such as `"Longest(queens_off)"`. The greatest comes first.
        """
        self._check(query)
        return Result(self._native.search(query, limit, sort))

    def sql(self, text: str) -> Result:
        """Run SQL. What it changes is changed now, and once. Views last as long as this object."""
        return Result(self._native.sql(text))

    def pgn(self, game_ids: Iterable[int]) -> str:
        """These games as PGN."""
        return self._native.pgn(list(game_ids))


def compile(
    inputs: Path | Iterable[Path],
    output: Path,
    *,
    append: bool = False,
    overwrite: bool = False,
    lean: bool = False,
    annotations: bool = True,
    strict: bool = False,
    dedupe: bool = False,
    list_duplicates: bool = False,
    openings: Path | None = None,
    salvage: bool = False,
    encoding: str | None = None,
    piece_letters: str | None = None,
) -> Report:
    """Compile files of games, folders and archives into the corpus folder `output`.

    The inputs and keywords are those of `plyscan compile`.
    """
    check_mode(append, overwrite)
    keywords: _native._CompileKeywords = {
        "append": append,
        "overwrite": overwrite,
        "lean": lean,
        "annotations": annotations,
        "strict": strict,
        "dedupe": dedupe,
        "list_duplicates": list_duplicates,
        "openings": openings,
        "salvage": salvage,
        "encoding": encoding,
        "piece_letters": piece_letters,
    }
    fields = _native.compile(as_list(inputs), output, keywords)
    return Report(
        games=fields["games"],
        half_moves=fields["half_moves"],
        rejects=fields["rejects"],
        duplicates=fields["duplicates"],
        warnings=fields["warnings"],
        messages=fields["messages"],
        skipped=[Duplicate(**game) for game in fields["skipped"]],
        cut=fields["cut"],
    )


def join(
    corpora: Path | Iterable[Path],
    output: Path,
    *,
    append: bool = False,
    overwrite: bool = False,
    dedupe: bool = False,
) -> None:
    """Copy the games of these corpora, in order, into the corpus folder `output`."""
    check_mode(append, overwrite)
    _native.join(as_list(corpora), output, append=append, overwrite=overwrite, dedupe=dedupe)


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
    `threads` bounds searches and SQL, and `memory_limit` (in bytes) bounds SQL.
    """
    native = _native.Corpus(path, as_list(library), weights, threads, memory_limit)
    for warning in native.library_warnings():
        warnings.warn(warning, stacklevel=2)
    return Corpus(native, path)

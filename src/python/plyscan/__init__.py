"""A columnar query engine for chess games.

>>> import plyscan
>>> corpus = plyscan.open("data/sample.pgn")
>>> frame = corpus.search("InPhase(passed_pawn(white), endgame)").to_pandas()
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from . import _native
from ._corpus import Corpus
from ._native import CorpusError, Error, InputError, QueryError, SqlError
from ._paths import Path, as_list, check_mode
from ._results import Diagram, Dossier, Result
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

__all__ = [
    "Corpus",
    "CorpusError",
    "Diagram",
    "Dossier",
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
    """The first refusals and warnings with file and line, and what became of a table's columns."""
    skipped: list[Duplicate] = field(default_factory=list)
    """Each game that `dedupe` skipped, if `list_duplicates` is set."""
    cut: int = 0
    """Of the games, those of which `salvage` kept only the first moves."""
    completed: int = 0
    """The games that gained anything from a copy that `dedupe` skipped."""
    renamed: int = 0
    """The games in which a rename that the corpus remembers has changed a name."""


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
    columns: Mapping[str, str] | None = None,
) -> Report:
    """Compile files of games, folders and archives into the corpus folder `output`.

    The inputs and keywords are those of `plyscan compile`. `columns={"white": "w_user"}`
    stands for `--column white=w_user`.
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
        "columns": list((columns or {}).items()),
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
        completed=fields["completed"],
        renamed=fields["renamed"],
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
    `threads` bounds searches and SQL, and `memory_limit` (in bytes) bounds SQL and sorts.
    """
    native = _native.Corpus(path, as_list(library), weights, threads, memory_limit)
    for warning in native.library_warnings():
        warnings.warn(warning, stacklevel=2)
    return Corpus(native, path)

"""A columnar query engine for chess games.

>>> import plyscan
>>> corpus = plyscan.open("data/sample.pgn")
>>> frame = corpus.search("InPhase(passed_pawn(white), endgame)").to_pandas()
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _native
from ._arguments import Path, as_list, as_request, check_mode
from ._corpus import Corpus
from ._native import CorpusError, Error, InputError, QueryError, SqlError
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
)
from ._training import TrainingBatches
from ._upkeep import (
    analyse,
    analyze,
    attach,
    clear_rejects,
    compact,
    drop_analysis,
    drop_column,
    drop_index,
    edit,
    index,
    index_themes,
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
    "KingAttackStudy",
    "Occurrence",
    "Path",
    "Plans",
    "Predicate",
    "Preparation",
    "QueryError",
    "RepertoireCheck",
    "RepertoireGaps",
    "Report",
    "Result",
    "SqlError",
    "TrainingBatches",
    "analyse",
    "analyze",
    "attach",
    "clear_rejects",
    "compact",
    "compile",
    "drop_analysis",
    "drop_column",
    "drop_index",
    "edit",
    "index",
    "index_themes",
    "join",
    "open",
    "paradox",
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
    broken_variations: int = 0
    """The variations that are searched only up to a move that cannot be played."""
    deleted: int = 0
    """The games that were passed over because their database marks them as deleted."""
    texts: int = 0
    """The texts in ChessBase databases, which were passed over."""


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
    mode = "append" if append else "overwrite" if overwrite else "create"
    keywords = locals() | {"mode": mode, "columns": list((columns or {}).items())}
    options = as_request(keywords, "inputs", "output", "append", "overwrite")
    fields = json.loads(_native.compile(as_list(inputs), output, options))
    fields["skipped"] = [Duplicate(**game) for game in fields["skipped"]]
    return Report(**fields)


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
    _native.join(as_list(corpora), output, append, overwrite, dedupe)


def paradox(
    fen: str,
    *,
    depth: int = 3,
    tree: bool = False,
    reopen: Iterable[str] = (),
    cutoff: float | None = None,
    adjust: bool = True,
) -> dict[str, Any]:
    """Search a position with the Paradox evaluation, and return the command's JSON object.

    The keywords are the flags of `plyscan paradox`, with `adjust=False` for `--no-adjust`.
    """
    # JSON has no infinity, and no entropy comes near this bound.
    cutoff = None if cutoff is None else min(cutoff, 1e9)
    result: dict[str, Any] = json.loads(_native.paradox(fen, as_request(locals(), "fen")))
    return result


def open(
    path: Path,
    *,
    library: Path | Iterable[Path] = (),
    weights: Path | None = None,
    syzygy: Path | None = None,
    threads: int | None = None,
    memory_limit: int | None = None,
) -> Corpus:
    """Open a corpus by its folder or URL, or a PGN file by way of the user's cache.

    `library` names files of your own predicates, and `weights` one for Power of Position.
    `syzygy` is the folder of the tablebases for `wdl` and `dtz`.
    `threads` bounds searches and SQL, and `memory_limit` (in bytes) bounds SQL and sorts.
    """
    native = _native.Corpus(path, as_list(library), weights, syzygy, threads, memory_limit)
    for warning in native.library_warnings():
        warnings.warn(warning, stacklevel=2)
    return Corpus(native, path)

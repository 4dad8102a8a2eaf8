"""Changes to a corpus. Each is made whole or not at all, and returns its number of games.

A `Corpus` that is open goes on showing the games as they were.
"""

import warnings
from collections.abc import Iterable, Mapping
from os import PathLike

from . import _native
from ._arguments import Path, as_columns, as_engine, as_list, as_request, as_stream, check_mode


def _games(committed: tuple[int, list[str]]) -> int:
    games, doubts = committed
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=3)
    return games


def upgrade(path: Path) -> int:
    """Rewrite a corpus of an earlier release in the present format, with the same ids."""
    return _games(_native.upgrade(path))


def compact(path: Path) -> int:
    """Merge the small segments that appends leave."""
    return _games(_native.compact(path))


def index(path: Path, condition: str, *, library: Path | Iterable[Path] = ()) -> int:
    """Store which games match a condition, so that searches for it need no replay."""
    return _games(_native.index(path, (condition, as_list(library), None)))


def index_themes(path: Path) -> int:
    """Store which games have each built-in theme, for both sides."""
    return _games(_native.index(path, None))


def drop_index(path: Path, name: str) -> int:
    """Remove the index that `Corpus.indexes` lists under this name."""
    return _games(_native.drop_index(path, name))


def analyse(
    path: Path,
    where: str | None = None,
    *,
    engine: Path | None = None,
    nodes: int | None = None,
    engine_timeout: int | None = None,
    replace: bool = False,
    threads: int | None = None,
    library: Path | Iterable[Path] = (),
    syzygy: Path | None = None,
) -> int:
    """Have an engine evaluate the games that match, or all, as `plyscan analyse` does.

    This change alone is stored as it goes, so after an interrupt the same call goes on.
    """
    query = None if where is None else (where, as_list(library), syzygy)
    options = as_request({"engine": as_engine(engine, nodes, engine_timeout), "replace": replace})
    return _games(_native.analyse(path, query, options, threads or 0))


analyze = analyse


def drop_analysis(
    path: Path,
    where: str | None = None,
    *,
    library: Path | Iterable[Path] = (),
    syzygy: Path | None = None,
) -> int:
    """Remove the engine's analysis of the games that match, or of all."""
    query = None if where is None else (where, as_list(library), syzygy)
    return _games(_native.drop_analysis(path, query))


def attach(path: Path, data: Path | object, *, columns: str | Iterable[str] | None = None) -> int:
    """Add columns to `plies`, from a data frame, an Arrow table, or a Parquet or CSV file.

    The rows have `game_id`, `ply` and columns of numbers, of which `columns` may choose some.
    """
    chosen = as_columns(columns)
    names = None if chosen is None else list(chosen)
    if isinstance(data, str | PathLike):
        return _games(_native.attach_file(path, data, names))
    return _games(_native.attach_rows(path, as_stream(data), names))


def drop_column(path: Path, name: str) -> int:
    """Remove a column that `attach` has added."""
    return _games(_native.drop_column(path, name))


def remove(
    path: Path, where: str, *, library: Path | Iterable[Path] = (), syzygy: Path | None = None
) -> int:
    """Remove the games that match a query. The others keep their ids."""
    return _games(_native.remove(path, (where, as_list(library), syzygy)))


def remove_duplicates(path: Path) -> int:
    """Merge the copies of each game into the first, unless their notes or values differ."""
    return _games(_native.remove_duplicates(path))


def edit(
    path: Path,
    where: str,
    tags: Mapping[str, str | int | None],
    *,
    library: Path | Iterable[Path] = (),
    syzygy: Path | None = None,
) -> int:
    """Set tags of the games that match a query. `None` removes a tag."""
    pairs = [(name, "" if value is None else str(value)) for name, value in tags.items()]
    return _games(_native.edit(path, (where, as_list(library), syzygy), pairs))


def rename(path: Path, names: Mapping[str, str]) -> int:
    """Give players new names. The keys are the old ones, letter for letter.

    The corpus remembers the names, and gives them to the games that are added later.
    """
    return _games(_native.rename(path, list(names.items())))


def clear_rejects(path: Path) -> int:
    """Empty the table `rejects`."""
    return _games(_native.clear_rejects(path))


def subset(
    path: Path,
    where: str,
    output: Path,
    *,
    append: bool = False,
    overwrite: bool = False,
    library: Path | Iterable[Path] = (),
    syzygy: Path | None = None,
) -> int:
    """Copy the games that match a query into the corpus folder `output`."""
    check_mode(append, overwrite)
    query = (where, as_list(library), syzygy)
    return _games(_native.subset(path, query, output, append, overwrite))

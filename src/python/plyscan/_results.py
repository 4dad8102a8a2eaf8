"""What the methods of a corpus return."""

from __future__ import annotations

import pathlib
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from . import _native
from ._arguments import Path, as_request

if TYPE_CHECKING:
    import numpy
    import numpy.typing
    import pandas
    import polars
    import pyarrow

_SHOWN_ROWS = 20


class Result:
    """Rows that are computed when they are read, and again each time.

    Anything that takes the Arrow C stream interface can read them batch by batch.
    """

    def __init__(
        self,
        source: _native.NativeResult,
        corpus: _native.Corpus,
        why_empty: Callable[[], str | None] | None = None,
        warned: Iterable[str] = (),
    ) -> None:
        self._source = source
        self._corpus = corpus
        self._why_empty = why_empty
        self.columns: list[str] = source.columns()
        self._warned = set(warned)

    def _warn_of_names(self) -> None:
        """Warn the caller's caller of the players' names that SQL computed from its rows."""
        for warning in self._corpus.take_late_warnings():
            if warning not in self._warned:
                self._warned.add(warning)
                warnings.warn(warning, stacklevel=3)

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return self._source.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<plyscan.Result with columns {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        table, rows = self._source.preview(_SHOWN_ROWS)
        self._warn_of_names()
        reason = self._why_empty() if self._why_empty and not rows else None
        note = f"The first {rows} rows" if rows == _SHOWN_ROWS else reason
        return f"{table}<p>{escape(note)}</p>" if note else table

    def to_arrow(self) -> pyarrow.Table:
        """All rows as a pyarrow table."""
        import pyarrow

        table = pyarrow.table(self._source.computed(unique_names=False))
        self._warn_of_names()
        return table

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

        frame = polars.DataFrame(self._source.computed(unique_names=True))
        self._warn_of_names()
        return frame

    def to_planes(self) -> numpy.typing.NDArray[numpy.uint8]:
        """The positions of the column `fen` or `board`, as bits in the shape (n, 12, 8, 8).

        The planes are White's and then Black's pawns, knights, bishops, rooks, queens and king.
        Each is by rank and then by file, from a1.
        """
        import numpy

        bitboards = numpy.frombuffer(self._source.bitboards(), dtype=numpy.uint8)
        self._warn_of_names()
        return numpy.unpackbits(bitboards, bitorder="little").reshape(-1, 12, 8, 8)

    def write(
        self,
        path: Path,
        *,
        mark: bool = False,
        from_match: bool = False,
        no_annotations: bool = False,
        merge: bool = False,
        merge_depth: int | None = None,
        before: int | None = None,
        exact: bool = False,
        spreadsheet: bool = False,
        title: str | None = None,
        task: str | None = None,
        answer_plies: int | None = None,
    ) -> int:
        """Write the rows in the format that the file's name says, and return their number.

        Beside tables, `.pgn` has the games, `.epd` the positions, and `.html` is a worksheet.
        With `merge`, the games become one with variations, as the rows of `explore` always do.
        A worksheet takes a `title`, a `task`, and the half-moves of each answer as `answer_plies`.
        In CSV, text that a spreadsheet would take for a formula gets an apostrophe, with a warning,
        unless `exact` is true. With `spreadsheet`, CSV starts with a byte-order mark for Excel.
        """
        written = self._corpus.write(self._source, path, as_request(locals(), "path"))
        self._warn_of_names()
        return rows_written(written)


def rows_written(written: tuple[int, int]) -> int:
    """Return the number of rows in a file, and warn the caller's caller of any changed cells."""
    rows, guarded = written
    if guarded:
        cells = "1 cell" if guarded == 1 else f"{guarded:,} cells"
        warnings.warn(
            f"changed {cells} that a spreadsheet would take for a formula, by adding an "
            "apostrophe; exact=True turns that off",
            stacklevel=3,
        )
    return rows


@dataclass(frozen=True)
class Diagram:
    """A position or a chart as a picture."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def write(self, path: Path) -> None:
        """Save it as SVG."""
        pathlib.Path(path).write_text(self.svg, encoding="utf-8")


@dataclass(frozen=True)
class Dossier:
    """A report on a player, an opening, typical plans or an opponent's weak lines."""

    summary: str
    html: str = field(repr=False)
    tables: dict[str, Result] = field(repr=False)
    """The tables of the page, by name."""

    def __str__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        page = escape(self.html)
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'

    def write(self, path: Path) -> None:
        """Save the page."""
        pathlib.Path(path).write_text(self.html, encoding="utf-8")


@dataclass(frozen=True)
class Plans:
    """The typical plans after a structure or any condition."""

    rows: Result = field(repr=False)
    """A row for each plan, with `side`, `kind`, `plan`, `share`, `score` and `times_commoner`."""
    report: Dossier
    pgn: str = field(repr=False)
    """The model games, each with a comment at which its plan begins."""
    diagram: Diagram = field(repr=False)
    """The main plans of each side, as arrows on a typical board."""

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


@dataclass(frozen=True)
class Preparation:
    """The lines to aim at against an opponent."""

    rows: Result = field(repr=False)
    """A row for each line, with `likelihood`, `score`, `expected`, `shortfall` and `evidence`."""
    report: Dossier
    pgn: str = field(repr=False)
    """The lines as one game with variations and their figures, followed by the model games."""

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


@dataclass(frozen=True)
class RepertoireCheck:
    """Where games left a repertoire. Scores are those of its side, in percent."""

    rows: Result = field(repr=False)
    """A row for each game, with `game_id`, `ply`, `left_by`, `played` and `book`."""
    departures: Result = field(repr=False)
    """The games and their score for each value of `left_by`."""
    lapses: Result = field(repr=False)
    """The moves with which the repertoire's side left the book, the most frequent first."""
    choices: Result = field(repr=False)
    """The positions at which the book gives its side more than one move."""
    cost: float | None
    """The points by which the games with a lapse fall short of the score of the others."""

    def _repr_html_(self) -> str:
        return self.departures._repr_html_() + self.lapses._repr_html_()


@dataclass(frozen=True)
class RepertoireGaps:
    """The replies that a repertoire lacks."""

    rows: Result = field(repr=False)
    """A row for each gap, the likeliest first, with `line`, `incidence`, `games` and `score`."""
    coverage: float
    """This is 1 less the incidence of all gaps."""
    unanswered: float
    """The part of the coverage that comes from lines which end with a move of the opponent."""

    def _repr_html_(self) -> str:
        return f"<p>Coverage {self.coverage:.1%}</p>{self.rows._repr_html_()}"


@dataclass(frozen=True)
class Occurrence:
    """A range of plies in which a theme holds on at least every second ply."""

    query: str
    """The query that finds the theme, with its side if it takes one."""
    first_ply: int
    last_ply: int


@dataclass(frozen=True)
class Predicate:
    """A name that a query can call."""

    name: str
    title: str
    signature: str
    type: str
    topic: str
    meaning: str
    is_theme: bool
    takes_a_side: bool


@dataclass(frozen=True)
class KingAttackStudy:
    """The result of the study of the king-attack encoder."""

    summary: str
    rows: Result = field(repr=False)
    """A row for each pseudo-legal move and view."""

    def __str__(self) -> str:
        return self.summary

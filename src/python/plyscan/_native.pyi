from collections.abc import Sequence
from os import PathLike
from typing import TypedDict

class Error(Exception): ...
class QueryError(Error): ...
class SqlError(Error): ...
class CorpusError(Error): ...
class InputError(Error): ...

class NativeResult:
    def computed(self, unique_names: bool) -> NativeResult: ...
    def preview(self, most: int) -> tuple[str, int]: ...
    def bitboards(self) -> bytes: ...
    def columns(self) -> list[str]: ...
    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...

class Corpus:
    def __init__(
        self,
        path: str | PathLike[str],
        libraries: Sequence[str | PathLike[str]],
        weights: str | PathLike[str] | None,
        threads: int | None,
        memory_limit: int | None,
    ) -> None: ...
    def games(self) -> int: ...
    def library_warnings(self) -> list[str]: ...
    def warning(self, query: str) -> str | None: ...
    def count(self, query: str) -> int: ...
    def why_empty(self, query: str) -> str | None: ...
    def search(self, query: str, keywords: _SearchKeywords) -> NativeResult: ...
    def players(self, name: str | None, suggest: bool) -> NativeResult: ...
    def explore(self, moves: str, keywords: _ExploreKeywords) -> NativeResult: ...
    def report(
        self, player: str | None, moves: str | None, filter: str | None
    ) -> _DossierFields: ...
    def diagram(self, game_id: int, ply: int, flip: bool) -> str: ...
    def add_file(self, name: str, path: _Path) -> None: ...
    def add_table(self, name: str, stream: bytes) -> None: ...
    def write(
        self, result: NativeResult, path: _Path, keywords: _WriteKeywords
    ) -> tuple[int, int]: ...
    def sql(self, text: str) -> NativeResult: ...
    def pgn(self, ids: Sequence[int]) -> str: ...

class _SearchKeywords(TypedDict):
    limit: int | None
    sort: str | None
    columns: list[str] | None
    every_ply: bool
    distinct: bool
    sample: int | None
    seed: int

class _ExploreKeywords(TypedDict):
    fen: str | None
    filter: str | None
    depth: int
    min_games: int | None
    names: bool
    openings: _Path | None
    top: int | None

class _WriteKeywords(TypedDict):
    mark: bool
    from_match: bool
    before: int | None
    exact: bool
    title: str | None
    task: str | None
    answer_plies: int | None

class _DossierFields(TypedDict):
    summary: str
    html: str
    tables: list[tuple[str, NativeResult]]

class _DuplicateFields(TypedDict):
    file: str
    line: int
    game_id: int

class _ReportFields(TypedDict):
    games: int
    half_moves: int
    rejects: int
    duplicates: int
    warnings: int
    messages: list[str]
    skipped: list[_DuplicateFields]
    cut: int
    completed: int
    renamed: int

class _CompileKeywords(TypedDict):
    append: bool
    overwrite: bool
    lean: bool
    annotations: bool
    strict: bool
    dedupe: bool
    list_duplicates: bool
    openings: str | PathLike[str] | None
    salvage: bool
    encoding: str | None
    piece_letters: str | None
    columns: list[tuple[str, str]]

def compile(
    inputs: Sequence[str | PathLike[str]],
    output: str | PathLike[str],
    keywords: _CompileKeywords,
) -> _ReportFields: ...
def join(
    corpora: Sequence[str | PathLike[str]],
    output: str | PathLike[str],
    *,
    append: bool,
    overwrite: bool,
    dedupe: bool,
) -> None: ...

_Path = str | PathLike[str]
_Filter = tuple[str, Sequence[_Path]]
_Committed = tuple[int, list[str]]

def upgrade(path: _Path) -> _Committed: ...
def compact(path: _Path) -> _Committed: ...
def remove(path: _Path, filter: _Filter) -> _Committed: ...
def remove_duplicates(path: _Path) -> _Committed: ...
def edit(path: _Path, filter: _Filter, tags: Sequence[tuple[str, str]]) -> _Committed: ...
def rename(path: _Path, names: Sequence[tuple[str, str]]) -> _Committed: ...
def clear_rejects(path: _Path) -> _Committed: ...
def subset(
    path: _Path, filter: _Filter, output: _Path, *, append: bool, overwrite: bool
) -> _Committed: ...
def main(arguments: Sequence[str], launcher: Sequence[str]) -> int: ...

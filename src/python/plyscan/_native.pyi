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
    def search(self, query: str, limit: int | None) -> NativeResult: ...
    def sql(self, text: str) -> NativeResult: ...
    def pgn(self, ids: Sequence[int]) -> str: ...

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

class _CompileKeywords(TypedDict):
    append: bool
    overwrite: bool
    lean: bool
    strict: bool
    dedupe: bool
    list_duplicates: bool
    openings: str | PathLike[str] | None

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
) -> None: ...
def main(arguments: Sequence[str]) -> int: ...

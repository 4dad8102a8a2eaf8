"""Turns the arguments of a call into what the native module takes."""

import io
import json
from collections.abc import Iterable, Mapping
from os import PathLike, fspath

Path = str | PathLike[str]


def as_list(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def as_columns(columns: str | Iterable[str] | None) -> Iterable[str] | None:
    return columns.split(",") if isinstance(columns, str) else columns


def as_engine(program: Path | None, nodes: int | None, timeout: int | None) -> dict[str, object]:
    return {"program": program, "nodes": nodes, "timeout": timeout}


def as_sampling(
    split: Mapping[str, float] | None, by: str, per_game: int | None, seed: int
) -> dict[str, object]:
    if not isinstance(split, Mapping | None):
        raise TypeError('split is a dict such as {"train": 0.9, "test": 0.1}')
    if per_game is not None and per_game < 1:
        raise ValueError("per_game must be at least 1")
    return {"split": list((split or {}).items()), "by": by, "per_game": per_game, "seed": seed}


def as_stream(frame: object) -> bytes:
    """Return the rows of a data frame or an Arrow table in Arrow's IPC stream format."""
    stream = io.BytesIO()
    # polars needs no pyarrow, and its lazy frame must be computed first.
    if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    if write := getattr(frame, "write_ipc_stream", None):
        write(stream)
        return stream.getvalue()
    import pyarrow

    try:
        table = pyarrow.table(frame)
    except (TypeError, ValueError) as error:
        raise TypeError(f"this {type(frame).__name__} cannot be read as a table: {error}") from None
    with pyarrow.ipc.new_stream(stream, table.schema) as writer:
        writer.write_table(table)
    return stream.getvalue()


def check_mode(append: bool, overwrite: bool) -> None:
    if append and overwrite:
        raise ValueError("append and overwrite exclude each other")


def as_request(arguments: Mapping[str, object], *others: str) -> str:
    """Return the JSON of one of the library's requests, whose fields are named as the keywords are.

    A method passes its `locals()`, so that a new keyword needs only its line in the signature.
    `others` names the arguments that are no fields. A field that is `None` keeps its default.
    """
    fields = {
        name: value
        for name, value in arguments.items()
        if value is not None and name != "self" and name not in others
    }
    return json.dumps(fields, default=_plain)


def _plain(value: object) -> object:
    """Convert a path, a number of numpy's or any collection into a value that JSON has."""
    if isinstance(value, PathLike):
        return fspath(value)
    if isinstance(value, Iterable):
        return list(value)
    if item := getattr(value, "item", None):
        return item()
    raise TypeError(f"no keyword takes a value of the type {type(value).__name__}")

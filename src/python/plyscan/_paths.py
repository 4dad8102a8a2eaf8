"""Arguments that name files and folders."""

from collections.abc import Iterable
from os import PathLike

Path = str | PathLike[str]


def as_list(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def check_mode(append: bool, overwrite: bool) -> None:
    if append and overwrite:
        raise ValueError("append and overwrite exclude each other")

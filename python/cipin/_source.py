"""Handing Python's many kinds of documents to the one reader in Rust."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, TypedDict

from . import _native
from ._analyzer import Path, to_json

Documents = Path | Iterable[Any] | Any
"""A path, a list of paths, an iterable of strings or dicts, or a pandas, Polars or Arrow table."""

_BATCH = 256


class InputOptions(TypedDict, total=False):
    """The input options of `cipin count`."""

    format: str
    encoding: str
    fields: Mapping[str, str | Sequence[str]]
    id: str
    label: str
    columns: Sequence[str]
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    skip_bad: bool


def source(documents: Documents, options: InputOptions, is_query: bool = False) -> _native.PendingInput:
    """A query may come from anyone, so a string in its list is never opened as a file."""
    if unknown := options.keys() - InputOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}; options for terms go in analyzer=Analyzer(...)")
    fields = [(name, column) for name, columns in options.get("fields", {}).items() for column in _list(columns)]
    lists = {"include": _list(options.get("include", ())), "exclude": _list(options.get("exclude", ()))}
    settings = to_json(**{**options, **lists, "fields": fields})
    encoding = options.get("encoding", "utf-8")
    if isinstance(documents, str | os.PathLike):
        return _native.PendingInput.paths([documents], settings)
    if isinstance(documents, bytes | Mapping):
        raise TypeError(f"documents come as a path, an iterable or a table, not as one {type(documents).__name__}")
    if hasattr(documents, "columns") or hasattr(documents, "schema"):
        return _native.PendingInput.table(_export(documents, encoding), settings)
    items = iter(documents.to_pylist() if hasattr(documents, "to_pylist") else documents)
    first = list(itertools.islice(items, _BATCH))
    if first and _are_paths(first, may_be_names=isinstance(documents, list | tuple)):
        if is_query and isinstance(first[0], str):
            raise ValueError(
                f"{first[0]!r} names a file or folder: pass a pathlib.Path for that, or iter(texts) for text"
            )
        return _native.PendingInput.paths([*first, *items], settings)
    return _native.PendingInput.records(_batches(first, items, encoding), settings)


def _export(table: Any, encoding: str) -> object:
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError("this table does not export Arrow: pass pyarrow.table(it), or collect it first")
    try:
        return table.__arrow_c_stream__()
    except (TypeError, ValueError, OverflowError):
        if not hasattr(table, "isetitem"):
            raise
    # A column of pandas may mix numbers and strings, and one of Arrow may not.
    table = table.copy()
    for column, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            table.isetitem(column, [_text(value, encoding) for value in table.iloc[:, column]])
    return table.__arrow_c_stream__()


def _list(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _are_paths(items: list[Any], may_be_names: bool) -> bool:
    """A list of file names must not be counted as text, so strings are paths if they name files that exist."""

    def is_path(item: Any) -> bool:
        if not isinstance(item, str):
            return isinstance(item, os.PathLike)
        return (
            may_be_names
            and len(item) < 4096
            and bool(item.strip("./"))
            and (item.startswith("hdfs://") or os.path.exists(item))
        )

    paths = [item for item in items if is_path(item)]
    if 0 < len(paths) < len(items):
        other = next(item for item in items if not is_path(item))
        raise ValueError(f"{paths[0]!r} is a path, but {other!r:.80} is not. If they are all texts, pass iter(texts)")
    return bool(paths)


def _batches(batch: list[Any], items: Iterator[Any], encoding: str) -> Iterator[list[list[tuple[str, str]]]]:
    while batch:
        yield [_record(item, encoding) for item in batch]
        batch = list(itertools.islice(items, _BATCH))


def _record(item: Any, encoding: str) -> list[tuple[str, str]]:
    if isinstance(item, Mapping):
        return [(str(name), _text(value, encoding)) for name, value in item.items()]
    if isinstance(item, str) or _is_missing(item):
        return [("body", _text(item, encoding))]
    raise TypeError(f"a document is a str or a dict, not {type(item).__name__}")


def _is_missing(value: Any) -> bool:
    return value is None or isinstance(value, Real) and value != value or type(value).__name__ in {"NAType", "NaTType"}


def _text(value: Any, encoding: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return "\n".join(_text(item, encoding) for item in value)
    if isinstance(value, bytes):
        return value.decode(encoding)
    return "" if _is_missing(value) else str(value)

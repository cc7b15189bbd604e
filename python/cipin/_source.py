"""Handing Python's many kinds of documents to the one reader in Rust."""

import itertools
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict, Unpack

# Only those who pass a pandas table need to have it.
lazy import pandas as pd

from . import _native
from ._analyzer import Path, is_missing, listed, to_json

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
    date: str
    timezone: str
    keep: str | Sequence[str]
    path: str
    columns: Sequence[str]
    delimiter: str
    records: str
    pattern: str
    keep_lines: bool
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    skip_bad: bool


def read(documents: Documents, n: int | None = None, **options: Unpack[InputOptions]) -> list[dict[str, str]]:
    """The first `n` documents, or all, as `count` will see them. Whatever is repaired or left out gives a warning."""
    columns, rows, notices = _native.read(source(documents, options), n)
    for notice in notices:
        warnings.warn(notice, stacklevel=2)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def source(documents: Documents, options: InputOptions, is_query: bool = False) -> _native.PendingInput:
    """A query may come from anyone, so a string in its list is never opened as a file."""
    if unknown := options.keys() - InputOptions.__annotations__.keys():
        raise TypeError(
            f"unexpected keyword argument {min(unknown)!r}; options for terms go in analyzer=Analyzer(...), "
            'and the column to count in fields={"body": ...}'
        )
    if not isinstance(named := options.get("fields", {}), Mapping):
        raise TypeError(f'fields names the column of each field, as in fields={{"body": {named!r}}}')
    fields = [(name, column) for name, columns in named.items() for column in as_list(columns)]
    lists = {
        "include": as_list(options.get("include", ())),
        "exclude": as_list(options.get("exclude", ())),
        "keep": listed(options.get("keep", ())),
    }
    settings = to_json(**{**options, **lists, "fields": fields})
    encoding = options.get("encoding", "utf-8")
    if isinstance(documents, str | os.PathLike):
        return _native.PendingInput.paths([documents], settings)
    if isinstance(documents, bytes | Mapping):
        raise TypeError(f"documents come as a path, an iterable or a table, not as one {type(documents).__name__}")
    if hasattr(documents, "iloc"):
        documents = _plain_frame(documents, options)
    if hasattr(documents, "columns") or hasattr(documents, "schema"):
        return _native.PendingInput.table(_export(documents, encoding), settings)
    items = iter(documents.to_pylist() if hasattr(documents, "to_pylist") else documents)
    first = list(itertools.islice(items, _BATCH))
    if first and _are_paths(first, may_be_names=isinstance(documents, list | tuple)):
        paths = [*first, *items]
        if len({isinstance(path, str) for path in paths}) > 1:
            raise ValueError("the list mixes paths and strings: make each file a pathlib.Path, and count texts apart")
        if is_query and (names := [path for path in paths if isinstance(path, str)]):
            raise ValueError(
                f"{names[0]!r} names a file or folder: pass a pathlib.Path for that, or iter(texts) for text"
            )
        return _native.PendingInput.paths(paths, settings)
    return _native.PendingInput.records(_batches(first, items, encoding), settings)


def _plain_frame(frame: Any, options: InputOptions) -> Any:
    """Arrow would give a period as its number, and an index as one more column that nothing reads."""
    if isinstance(frame, pd.Series):
        if frame.dtype.kind != "O" or not all(isinstance(item, str) or is_missing(item) for item in frame):
            return frame
        frame = frame.to_frame("body")
    if not isinstance(frame, pd.DataFrame):
        return frame
    index, frame = frame.index, frame.reset_index(drop=True)
    is_numbering = index.names == [None] and index.equals(pd.RangeIndex(len(index)))
    has_id = "id" in options or any(str(name).lower() in {"id", "docno"} for name in [*frame.columns, *index.names])
    for level, name in enumerate(index.names):
        if name is not None and name not in frame.columns:
            frame[name] = index.get_level_values(level)
    if not is_numbering and not has_id:
        frame["id"] = ["/".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in index]
    for column, dtype in enumerate(frame.dtypes):
        values = getattr(getattr(dtype, "categories", None), "dtype", dtype)
        if isinstance(values, pd.PeriodDtype | pd.IntervalDtype):
            frame.isetitem(column, [_text(value, "utf-8") for value in frame.iloc[:, column]])
    return frame


def _export(table: Any, encoding: str) -> object:
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError("this table does not export Arrow: pass pyarrow.table(it), or collect it first")
    try:
        return table.__arrow_c_stream__()
    except TypeError, ValueError, OverflowError:
        if not hasattr(table, "isetitem"):
            raise
    # A column of pandas may mix numbers and strings, and one of Arrow may not.
    table = table.copy()
    for column, dtype in enumerate(table.dtypes):
        if dtype.kind == "O":
            # Arrow also refuses half an emoji.
            texts = (_text(value, encoding).encode(errors="replace").decode() for value in table.iloc[:, column])
            table.isetitem(column, list(texts))
    return table.__arrow_c_stream__()


def as_list(value: str | Iterable[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def _are_paths(items: list[Any], may_be_names: bool) -> bool:
    """A list of file names must not be counted as text, so strings are paths if they name files that exist."""

    def is_pattern(item: str) -> bool:
        # A text may well be `***`, so a pattern must end in an extension.
        return "*" in item and os.path.splitext(item)[1][1:].isalnum() and _native.has_matches(item)

    def is_path(item: Any) -> bool:
        if not isinstance(item, str):
            return isinstance(item, os.PathLike)
        return (
            may_be_names
            and len(item) < 4096
            and bool(item.strip("./"))
            and (item.startswith(("hdfs://", "s3://", "s3a://")) or os.path.exists(item) or is_pattern(item))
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
    if isinstance(item, str) or is_missing(item):
        return [("body", _text(item, encoding))]
    raise TypeError(f"a document is a str or a dict, not {type(item).__name__}")


def _text(value: Any, encoding: str) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return "\n".join(_text(item, encoding) for item in value)
    if isinstance(value, bytes):
        return value.decode(encoding)
    return "" if is_missing(value) else str(value)

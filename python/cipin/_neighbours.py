"""The questions that need the words' order, and so read the documents themselves."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Unpack

lazy import pyarrow as pa

from . import _native
from ._analyzer import Analyzer, Path, listed, native_analyzer
from ._result import to_table
from ._source import Documents, InputOptions, source


def _warn_and_tabulate(types: Mapping[str, str], answer: _native._Rows) -> pa.Table:
    rows, problems = answer
    for problem in problems:
        warnings.warn(problem, stacklevel=3)
    return to_table(types, zip(*rows, strict=True))


def discover(
    documents: Documents,
    n: int = 1000,
    *,
    min_count: int = 3,
    output: Path | None = None,
    overwrite: bool = False,
    analyzer: Analyzer | str = "jieba",
    threads: int | None = None,
    memory: str | int = "1G",
    **options: Unpack[InputOptions],
) -> pa.Table:
    """The documents' own words that the dictionary lacks, best first. `output` gets them as a user dictionary."""
    types = {"word": "string", "count": "int64", "df": "int64", "cut": "string"}
    types |= dict.fromkeys(["cohesion", "freedom", "score"], "float64")
    target, limits = None if output is None else (output, overwrite), (threads, str(memory))
    found = _native.discover(source(documents, options), native_analyzer(analyzer), (n, min_count), target, limits)
    return _warn_and_tabulate(types, found)


def pairs(
    documents: Documents,
    n: int = 100,
    *,
    window: int | str = 5,
    with_: str | Iterable[str] = (),
    by: str = "weight",
    min_count: int | None = None,
    analyzer: Analyzer | str = "jieba",
    threads: int | None = None,
    memory: str | int = "1G",
    **options: Unpack[InputOptions],
) -> pa.Table:
    """The content words that occur within `window` terms of each other, or in one "sentence" or "document"."""
    types = {"source": "string", "target": "string", "weight": "int64"}
    types |= dict.fromkeys(["pmi", "log_dice", "likelihood"], "float64")
    args: dict[str, object] = {"n": n, "window": str(window), "with": listed(with_), "by": by, "min_count": min_count}
    found = _native.pairs(source(documents, options), native_analyzer(analyzer), args, (threads, str(memory)))
    return _warn_and_tabulate(types, found)


def context(
    documents: Documents,
    word: str | Iterable[str],
    *,
    width: int = 20,
    n: int | None = None,
    analyzer: Analyzer | str = "jieba",
    threads: int | None = None,
    memory: str | int = "1G",
    **options: Unpack[InputOptions],
) -> pa.Table:
    """Each use of a word, or of several, with `width` characters of the original text on each side."""
    limits = (threads, str(memory))
    found = _native.context(source(documents, options), native_analyzer(analyzer), listed(word), (width, n), limits)
    return _warn_and_tabulate(dict.fromkeys(["id", "left", "word", "right"], "string"), found)

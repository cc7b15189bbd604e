from __future__ import annotations

import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._analyzer import Analyzer, Path, WordList, listed, read_word_lists, to_json
from ._source import Documents, InputOptions, source

if TYPE_CHECKING:
    import pyarrow as pa
    from scipy.sparse import csr_matrix
    from typing_extensions import Unpack


def to_csr(parts: _native._Csr) -> csr_matrix:
    from scipy.sparse import csr_matrix

    data, indices, indptr, columns = parts
    return csr_matrix((data, indices, indptr), shape=(len(indptr) - 1, columns))


def _table(types: Mapping[str, str], columns: Iterable[Iterable[Any]]) -> pa.Table:
    import pyarrow as pa

    return pa.table(list(map(list, columns)) or [[] for _ in types], schema=pa.schema(list(types.items())))


def _pruning(stop_words: WordList, min_length: int, drop: Iterable[str], **bounds: float | None) -> _native._Pruning:
    return to_json(**bounds), read_word_lists(stop_words=stop_words)["stop_words"], min_length, json.dumps(listed(drop))


class Result:
    """A result folder. Get one from `count`, `merge` or `open`."""

    def __init__(self, native: _native.ResultFolder) -> None:
        self._native = native
        self.path: str = native.path()
        self.manifest: dict[str, Any] = json.loads(native.manifest())

    def __len__(self) -> int:
        """The number of documents."""
        return int(self.manifest["documents"])

    def __fspath__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        return f"<cipin.Result {self.path!r}: {len(self):,} documents, {self.manifest['terms']:,} distinct terms>"

    @property
    def analyzer(self) -> Analyzer:
        """The analyzer that the corpus was counted with."""
        analyzer = Analyzer.__new__(Analyzer)
        analyzer._native = self._native.analyzer()
        return analyzer

    def _read(self, table: str) -> pa.Table:
        import pyarrow as pa
        import pyarrow.parquet as pq

        names = [name for name in self.manifest["files"] if name.startswith(f"{table}/")]
        whole = pa.concat_tables(pq.ParquetFile(pa.BufferReader(self._native.read(name))).read() for name in names)
        return whole.sort_by(whole.column_names[0])

    def terms(self) -> pa.Table:
        """term, df, tf and a count for each field, by term."""
        return self._read("terms")

    def documents(self) -> pa.Table:
        """doc, id, label, title, length and source, by doc."""
        return self._read("documents")

    def postings(self) -> pa.Table:
        """term, docs and tfs, by term. A long list goes on in further rows."""
        return self._read("postings")

    def term(self, word: str) -> pa.Table:
        """The doc, tf, id and title of each document that has a word."""
        types = {"doc": "int64", "tf": "int64", "id": "string", "title": "string"}
        return _table(types, zip(*self._native.postings(word), strict=True))

    def top(
        self,
        n: int = 20,
        *,
        by: str | None = None,
        field: str | None = None,
        label: str | None = None,
        content_words: bool = False,
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
    ) -> pa.Table:
        """The highest terms by "count", "df" or "tf", in the columns of `terms`. A label has no counts."""
        rows = self._native.top(n, [by, field, label], content_words, _pruning(stop_words, min_length, drop))
        counts = [f"count_{field['name']}" for field in self.manifest["fields"] if label is None]
        types = {"term": "string"} | dict.fromkeys(["df", "tf", *counts], "int64")
        return _table(types, zip(*((*row[:3], *row[3]) for row in rows), strict=True))

    def vectors(
        self,
        text: Documents | None = None,
        *,
        weighting: str = "sklearn",
        norm: str | None = "default",
        sublinear: bool = False,
        min_df: float | None = None,
        max_df: float | None = None,
        min_count: int = 0,
        max_terms: int | None = None,
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
        threads: int | None = None,
        memory: str | int = "1G",
        **options: Unpack[InputOptions],
    ) -> tuple[csr_matrix, list[str]]:
        """The document-term matrix, and the terms of its columns.

        With `text`, the rows are that text's, and the columns and IDF are still this result's.
        """
        weights = to_json(scheme=weighting, norm=None if norm == "default" else norm or "none", sublinear=sublinear)
        bounds = _pruning(
            stop_words, min_length, drop, min_df=min_df, max_df=max_df, min_count=min_count, max_terms=max_terms
        )
        parts, terms = self._native.vectors(weights, bounds, _new_text(text, options), (threads, str(memory)))
        return to_csr(parts), terms

    def keywords(
        self,
        text: Documents | None = None,
        *,
        n: int = 10,
        by_label: bool = False,
        min_df: float | None = None,
        max_df: float | None = None,
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
        threads: int | None = None,
        memory: str | int = "1G",
        **options: Unpack[InputOptions],
    ) -> pa.Table:
        """Each document's best terms, those of `text`'s documents, or those that set each label apart."""
        bounds = _pruning(stop_words, min_length, drop, min_df=min_df, max_df=max_df)
        columns = self._native.keywords(n, by_label, bounds, _new_text(text, options), (threads, str(memory)))
        owner = {"label": "string"} if by_label else {"doc": "int64", "id": "string"}
        return _table(owner | {"term": "string", "tf": "int64", "score": "float64"}, columns[by_label:])


def _new_text(text: Documents | None, options: InputOptions) -> _native.PendingInput | None:
    if text is None and options.keys() & InputOptions.__annotations__.keys():
        raise TypeError("input options need new text to read")
    if text is None and options:
        raise TypeError(f"unexpected keyword argument {min(options)!r}")
    return None if text is None else source(text, options, is_query=True)


def _write(output: Path | None, job: Callable[[Path], _native.ResultFolder]) -> Result:
    if output is not None:
        return Result(job(output))
    folder = tempfile.mkdtemp(prefix="cipin-")
    try:
        result = Result(job(os.path.join(folder, "result")))
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(result, _remove, folder, os.getpid())
    return result


def _remove(folder: str, owner: int) -> None:
    # A forked child has the result's object too, and ends before its parent.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def count(
    documents: Documents,
    output: Path | None = None,
    *,
    analyzer: Analyzer | str = "jieba",
    weights: Mapping[str, int] | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    memory: str | int = "1G",
    **options: Unpack[InputOptions],
) -> Result:
    """Counts a corpus into the folder `output`, or into a temporary one that lasts as long as the result.

    `documents` is a path, a list of paths, an iterable of strings or dicts, or a pandas, Polars or Arrow table.
    """
    native = (Analyzer(analyzer) if isinstance(analyzer, str) else analyzer)._native
    read, pairs = source(documents, options), list((weights or {}).items())
    return _write(output, lambda path: _native.count(read, path, native, pairs, overwrite, (threads, str(memory))))


def merge(
    results: Iterable[Result | Path],
    output: Path | None = None,
    *,
    overwrite: bool = False,
    threads: int | None = None,
    memory: str | int = "1G",
) -> Result:
    """The result that one count over all the inputs of `results` would give."""
    opened = [result if isinstance(result, Result) else open(result) for result in results]
    natives = [result._native for result in opened]
    return _write(output, lambda path: _native.merge(natives, path, overwrite, (threads, str(memory))))


def open(path: Path) -> Result:
    """Opens a result, and refuses one that is damaged."""
    return Result(_native.ResultFolder(path))

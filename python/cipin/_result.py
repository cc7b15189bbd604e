import html
import json
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Unpack

lazy import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from scipy.sparse import csr_matrix

from . import _native
from ._analyzer import Analyzer, Path, WordList, listed, native_analyzer, read_word_lists, to_json
from ._source import Documents, InputOptions, as_list, source

Conditions = str | Iterable[str]
"""Such as `"year>=2020"`. A document must meet all of them."""

_SIDES = {"count": "int64", "rate": "float64", "other_count": "int64", "other_rate": "float64", "log_ratio": "float64"}


def to_csr(parts: _native._Csr) -> csr_matrix:
    data, indices, indptr, columns = parts
    return csr_matrix((data, indices, indptr), shape=(len(indptr) - 1, columns))


def to_table(types: Mapping[str, str], columns: Iterable[Iterable[Any]]) -> pa.Table:
    return pa.table(list(map(list, columns)) or [[] for _ in types], schema=pa.schema(list(types.items())))


def _pruning(stop_words: WordList, min_length: int, drop: Iterable[str], **bounds: float | None) -> _native._Pruning:
    return to_json(**bounds), read_word_lists(stop_words=stop_words)["stop_words"], min_length, json.dumps(listed(drop))


class _Stream:
    """Lets pyarrow take the rows that Rust has made, without a copy."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


class Svg(str):
    """A picture's markup. A notebook shows the picture."""

    def _repr_svg_(self) -> str:
        return str(self)


class Result:
    """A result folder. Get one from `count`, `merge` or `open`."""

    def __init__(self, native: _native.ResultFolder) -> None:
        self._load(native)

    def _load(self, native: _native.ResultFolder) -> None:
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

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.summary())}</pre>"

    def summary(self) -> str:
        """What was read, repaired and left out, and the totals, as the command tells them. A notebook shows this."""
        return self._native.summary()

    @property
    def analyzer(self) -> Analyzer:
        """The analyzer that the corpus was counted with."""
        analyzer = Analyzer.__new__(Analyzer)
        analyzer._native = self._native.analyzer()
        return analyzer

    def _read(self, table: str) -> pa.Table:
        names = [name for name in self.manifest["files"] if name.startswith(f"{table}/")]
        whole = pa.concat_tables(pq.ParquetFile(pa.BufferReader(self._native.read(name))).read() for name in names)
        return whole.sort_by(whole.column_names[0])

    def _subset(self, where: Conditions, threads: int | None = None, memory: str | int = "1G") -> _native.ResultFolder:
        conditions = as_list(where)
        return self._native.subset(conditions, (threads, str(memory))) if conditions else self._native

    def terms(self) -> pa.Table:
        """term, df, tf and a count for each field, by term."""
        return self._read("terms")

    def documents(self) -> pa.Table:
        """doc, id, label, title, length, source, date, words and the kept columns, by doc."""
        return self._read("documents")

    def postings(self) -> pa.Table:
        """term, docs, tfs and counts, by term. A long list goes on in further rows."""
        return self._read("postings")

    def term(self, word: str, *, where: Conditions = ()) -> pa.Table:
        """The doc, tf, id, title and count of each document that has a word. `*` stands for any characters."""
        types = {"doc": "int64", "tf": "int64", "id": "string", "title": "string", "count": "int64", "term": "string"}
        return to_table(types, zip(*self._subset(where).postings(word), strict=True))

    def table(
        self,
        words: str | Iterable[str] = (),
        *,
        by: str | Iterable[str] = (),
        each_word: bool = False,
        value: str = "count",
        per: float | None = None,
        where: Conditions = (),
        output: Path | None = None,
        overwrite: bool = False,
        threads: int | None = None,
        memory: str | int = "1G",
    ) -> pa.Table | None:
        """How often `words`, or the lexicon's categories, occur in each document or group.

        With `output`, the rows go to that .xlsx, .csv, .tsv, .parquet or .svg file, and nothing is returned.
        """
        args: dict[str, object] = {
            "words": listed(words),
            "by": listed(by),
            "each_word": each_word,
            "value": value,
            "per": per,
            "conditions": as_list(where),
            "limits": (threads, str(memory)),
        }
        stream, dropped = _native.table(self._native, args, output, overwrite)
        if dropped:
            warnings.warn(f"the count's filters dropped {dropped[:10]}, so they are in no column", stacklevel=2)
        return None if stream is None else pa.table(_Stream(stream))

    def top(
        self,
        n: int = 20,
        *,
        by: str | Iterable[str] | None = None,
        field: str | None = None,
        label: str | None = None,
        where: Conditions = (),
        content_words: bool = False,
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
    ) -> pa.Table:
        """The highest terms by "count", "df" or "tf", in the columns of `terms` and `count`. A label has no counts.

        `by` may also name a column, as in "month" or "month,df". Then each of its values has a list.
        """
        rank, column = _native.rank_and_column(listed(by or ()))
        chosen, pruning = self._subset(where), _pruning(stop_words, min_length, drop)
        if column is not None:
            groups = chosen.top_by_group(n, column, [rank, field, label], content_words, pruning)
            types = {"term": "string", "count": "int64", "df": "int64", "tf": "int64", "rate": "float64"}
            return to_table(_with_group(column, types), zip(*groups, strict=True))
        rows = chosen.top(n, [rank, field, label], content_words, pruning)
        types = {"term": "string", "df": "int64", "tf": "int64"}
        if label is not None:
            return to_table(types, zip(*(row[:3] for row in rows), strict=True))
        types |= {f"count_{field['name']}": "int64" for field in self.manifest["fields"]} | {"count": "int64"}
        cells = ((term, df, tf, *counts, sum(counts)) for term, df, tf, counts in rows)
        return to_table(types, zip(*cells, strict=True))

    def cloud(
        self,
        output: Path | None = None,
        n: int = 150,
        *,
        by: str | None = None,
        field: str | None = None,
        label: str | None = None,
        where: Conditions = (),
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
        overwrite: bool = False,
    ) -> Svg:
        """A word cloud of the content words that `top` would rank. `output` is an .svg file that gets it too."""
        pruning = _pruning(stop_words, min_length, drop)
        return Svg(self._subset(where).cloud(n, [by, field, label], pruning, output, overwrite))

    def report(
        self,
        output: Path,
        *,
        by: str | None = None,
        lang: str | None = None,
        where: Conditions = (),
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
        overwrite: bool = False,
        threads: int | None = None,
        memory: str | int = "1G",
    ) -> None:
        """Writes one HTML page about the result. `lang` is "zh" or "en"; without it the page follows the browser."""
        pruning, limits = _pruning(stop_words, min_length, drop), (threads, str(memory))
        self._subset(where, threads, memory).report((output, overwrite), by, lang, pruning, limits)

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
        where: Conditions = (),
        content_words: bool = False,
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
        limits = {"min_df": min_df, "max_df": max_df, "min_count": min_count, "max_terms": max_terms}
        bounds = _pruning(stop_words, min_length, drop, content_words=content_words, **limits)
        chosen = self._subset(where, threads, memory)
        parts, terms = chosen.vectors(weights, bounds, _new_text(text, options), (threads, str(memory)))
        return to_csr(parts), terms

    def keywords(
        self,
        text: Documents | None = None,
        *,
        n: int = 10,
        by_label: bool = False,
        by: str | None = None,
        where: Conditions = (),
        content_words: bool = False,
        min_df: float | None = None,
        max_df: float | None = None,
        stop_words: WordList = None,
        min_length: int = 1,
        drop: Iterable[str] = (),
        threads: int | None = None,
        memory: str | int = "1G",
        **options: Unpack[InputOptions],
    ) -> pa.Table:
        """Each document's best terms, those of `text`'s documents, or those that set each value of `by` apart."""
        bounds = _pruning(stop_words, min_length, drop, min_df=min_df, max_df=max_df, content_words=content_words)
        types, limits = {"term": "string", "tf": "int64", "score": "float64"}, (threads, str(memory))
        column, new_text = by or ("label" if by_label else None), _new_text(text, options)
        if column is not None and new_text is not None:
            raise ValueError("groups are compared within a result: count the new text first")
        chosen = self._subset(where, threads, memory)
        if column is None:
            return pa.table(_Stream(chosen.keywords(n, bounds, new_text, limits)))
        rows = chosen.keywords_by(n, column, bounds, limits)
        return to_table(_with_group(column, types | _SIDES), zip(*rows, strict=True))


def _with_group(column: str, types: dict[str, str]) -> dict[str, str]:
    return {f"kept_{column}" if column in types else column: "string"} | types


def _new_text(text: Documents | None, options: InputOptions) -> _native.PendingInput | None:
    if text is None and options.keys() & InputOptions.__annotations__.keys():
        raise TypeError("input options need new text to read")
    if text is None and options:
        raise TypeError(f"unexpected keyword argument {min(options)!r}")
    return None if text is None else source(text, options, is_query=True)


def _write(output: Path | None, job: Callable[[Path], _native._Written]) -> Result:
    if output is not None:
        return Result(_warn(job(output), stacklevel=4))
    folder = tempfile.mkdtemp(prefix="cipin-")
    try:
        result = Result(_warn(job(os.path.join(folder, "result")), stacklevel=4))
    except BaseException:
        shutil.rmtree(folder)
        raise
    weakref.finalize(result, _remove, folder, os.getpid())
    return result


def _warn(written: _native._Written, stacklevel: int) -> _native.ResultFolder:
    folder, problems = written
    for problem in problems:
        warnings.warn(problem, stacklevel=stacklevel)
    return folder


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
    native = native_analyzer(analyzer)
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


def add(
    result: Result | Path,
    documents: Documents,
    *,
    threads: int | None = None,
    memory: str | int = "1G",
    **options: Unpack[InputOptions],
) -> Result:
    """Counts more documents as a result's own were counted, and merges them in. A failure leaves it as it was."""
    grown = result if isinstance(result, Result) else open(result)
    # The object is renewed in place, because a temporary folder lasts only as long as it does.
    added = _native.add(grown._native, source(documents, options), (threads, str(memory)))
    grown._load(added[0])
    _warn(added, stacklevel=3)
    return grown


def open(path: Path) -> Result:
    """Opens a result, and refuses one that is damaged."""
    return Result(_native.ResultFolder(path))

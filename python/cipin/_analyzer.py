import json
import os
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from . import _native

Path = str | os.PathLike[str]
WordList = Path | Iterable[Path] | None
"""A file (for stop words, also "zh", "en" or "zh,en"), or a collection of lines (str) and files (Path)."""
Groups = Mapping[str, Iterable[str]] | Iterable[Iterable[str]]
"""Words by their category or their first synonym, or groups of synonyms."""


def to_json(**settings: Any) -> str:
    # A grid search hands over NumPy's numbers.
    return json.dumps(settings, default=lambda number: number.item())


def listed(value: str | Iterable[str]) -> list[str]:
    """Names that come as a collection, or in one string with commas."""
    return value.split(",") if isinstance(value, str) else list(value)


def is_missing(value: Any) -> bool:
    return value is None or isinstance(value, Real) and value != value or type(value).__name__ in {"NAType", "NaTType"}


def _filled(values: Any) -> Any:
    """A column of a table is padded with missing values."""
    return values if values is None or isinstance(values, Mapping) else [v for v in values if not is_missing(v)]


def _from_frame(frame: Any) -> object:
    """A pandas table as rows or, if its header has only the names of categories, as a list for each."""
    if not hasattr(frame, "itertuples"):
        raise TypeError("a word list that is a table must be a pandas DataFrame: call its to_pandas()")
    rows = [["" if is_missing(cell) else str(cell) for cell in row] for row in frame.itertuples(index=False)]
    if not any(isinstance(name, str) for name in frame.columns):
        return rows
    header = [str(name) for name in frame.columns]
    repeats = len(header) > 1 and any(3 * len(set(cells)) <= 2 * len(cells) for cells in _columns(rows) if cells)
    if repeats or _native.names_words(header):
        return [header, *rows]
    return dict(zip(header, _columns(rows), strict=False))


def _columns(rows: list[list[str]]) -> list[list[str]]:
    return [[cell for cell in column if cell] for column in zip(*rows, strict=True)]


def _is_file_name(item: Any) -> bool:
    return isinstance(item, str) and "." in item and os.path.isfile(item)


def _files_and_text(kind: str, words: WordList | Groups) -> tuple[str, list[Path], str]:
    """A word list as its files, and the text of one more."""
    if isinstance(words, str | os.PathLike):
        return kind, ["en" if (kind, words) == ("stop_words", "english") else words], ""
    if isinstance(words, Mapping):
        lists = {key: value if isinstance(value, str | Real) else _filled(value) for key, value in words.items()}
        return kind, [], json.dumps(lists, default=list)
    if hasattr(words, "columns"):
        return kind, [], json.dumps(_from_frame(words))
    items = _filled(() if words is None else words)
    if kind in {"lexicon", "synonyms"} and (name := next(filter(_is_file_name, items), None)):
        raise ValueError(f"in a list, a str is a word: give the file as pathlib.Path({name!r})")
    files: list[Path] = [item for item in items if isinstance(item, os.PathLike)]
    given = [item for item in items if not isinstance(item, os.PathLike)]
    are_lines = kind in {"dict", "synonyms"} and all(isinstance(item, str) for item in given)
    return kind, files, "\n".join(given) if are_lines else json.dumps(given, default=list)


def read_word_lists(**lists: WordList | Groups) -> dict[str, Any]:
    """The settings that hold these lists."""
    settings, problems = _native.word_lists([_files_and_text(kind, words) for kind, words in lists.items()])
    for problem in problems:
        warnings.warn(problem, stacklevel=3)
    return {kind: entries for kind, entries in json.loads(settings).items() if kind in lists}


class Analyzer:
    """Turns text into terms. The parameters are those of `cipin cut`.

    It can be pickled, with its word lists, and it can be the `analyzer` of scikit-learn's own vectorizers.
    """

    def __init__(
        self,
        name: str = "jieba",
        *,
        user_dict: WordList = None,
        stop_words: WordList = None,
        min_length: int = 1,
        max_length: int | None = None,
        tags: Iterable[str] = (),
        simplify: bool = False,
        stem: str | None = None,
        ngram: tuple[int, int] = (1, 1),
        keep_case: bool = False,
        hmm: bool = True,
        lexicon: WordList | Groups = None,
        synonyms: WordList | Groups = None,
        match: str = "auto",
        keep_markup: bool = False,
        emoji: bool = False,
        drop: Iterable[str] = (),
        remove: Iterable[str] = (),
    ) -> None:
        lists = read_word_lists(dict=user_dict, stop_words=stop_words, lexicon=lexicon, synonyms=synonyms)
        settings = to_json(
            name=name,
            min_length=min_length,
            max_length=max_length,
            tags=listed(tags),
            simplify=simplify,
            stem=stem,
            ngram=ngram,
            keep_case=keep_case,
            hmm=hmm,
            match=match,
            keep_markup=keep_markup,
            emoji=emoji,
            drop=listed(drop),
            remove=[remove] if isinstance(remove, str) else list(remove),
            **lists,
        )
        self._native = _native.Analyzer(settings)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(json.loads(self._native.settings()))

    def cut(self, text: str) -> list[str]:
        """The terms of a text, in order."""
        return self._native.terms(text)

    __call__ = cut

    def spell(self, word: str) -> str:
        """How a word is written as a term: normalized and stemmed, but not segmented."""
        return self._native.spell(word)

    def __repr__(self) -> str:
        return f"<cipin.Analyzer {self.settings['name']}>"


def native_analyzer(analyzer: Analyzer | str) -> _native.Analyzer:
    return (Analyzer(analyzer) if isinstance(analyzer, str) else analyzer)._native

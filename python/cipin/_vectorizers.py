"""scikit-learn's vectorizers, for Chinese text."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from . import _native
from ._analyzer import Analyzer, Groups, WordList, read_word_lists, to_json
from ._result import to_csr

Terms = Mapping[str, int] | Iterable[str] | None
Cut = Callable[[Any], Iterable[str]]


def _texts(documents: Iterable[str]) -> list[str]:
    if isinstance(documents, str | bytes):
        raise ValueError("a list of texts is needed, not one string: pass [text]")
    if hasattr(documents, "columns"):
        raise ValueError("a list of texts is needed, not a table: pass one of its columns")
    texts: list[Any] = documents.to_pylist() if hasattr(documents, "to_pylist") else list(documents)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"document {row} is {text!r:.40}, not a str")
    return texts


def _cut(documents: Iterable[Any], analyzer: _native.Analyzer | Cut) -> _native._Documents:
    """The texts with their analyzer or, if that is a function, their terms."""
    if isinstance(analyzer, _native.Analyzer):
        return _texts(documents), analyzer
    if isinstance(documents, str | bytes):
        raise ValueError("a list of documents is needed, not one string: pass [text]")
    terms = [list(analyzer(document)) for document in documents]
    if others := [term for own in terms for term in own if not isinstance(term, str)]:
        raise ValueError(f"the analyzer gave {others[0]!r:.40}, which is not a str")
    return terms


def _warn_of_cut_words(vocabulary: _native.Vocabulary, analyzer: _native.Analyzer) -> None:
    cuts = ((term, analyzer.terms(term)) for term in vocabulary.unseen())
    if apart := [f"{term} ({' / '.join(cut)})" for term, cut in cuts if len(cut) > 1 and term not in cut]:
        warnings.warn(
            f"{len(apart)} of the vocabulary's entries never occur because they are cut apart, such as "
            f"{', '.join(apart[:3])}. To count them, pass them as lexicon= too",
            stacklevel=4,
        )


class CountVectorizer(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Turns texts into a matrix of counts, as scikit-learn's class of this name does.

    `analyzer` is "jieba" (or "word"), "standard", "whitespace" or "tagged", or a function that gives a document's
    terms. The parameters from `user_dict` to `remove` are those of `Analyzer`. `n_jobs` is every core unless it is
    given. Unlike in scikit-learn, words of one character are kept.
    """

    def __init__(
        self,
        *,
        analyzer: str | Cut = "jieba",
        lowercase: bool = True,
        stop_words: WordList = None,
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Terms = None,
        binary: bool = False,
        dtype: DTypeLike = np.int64,
        user_dict: WordList = None,
        min_length: int = 1,
        tags: Iterable[str] = (),
        simplify: bool = False,
        stem: str | None = None,
        hmm: bool = True,
        lexicon: WordList | Groups = None,
        synonyms: WordList | Groups = None,
        match: str = "auto",
        keep_markup: bool = False,
        emoji: bool = False,
        drop: Iterable[str] = (),
        remove: Iterable[str] = (),
        n_jobs: int | None = None,
    ) -> None:
        self.analyzer = analyzer
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.ngram_range = ngram_range
        self.max_df = max_df
        self.min_df = min_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.binary = binary
        self.dtype = dtype
        self.user_dict = user_dict
        self.min_length = min_length
        self.tags = tags
        self.simplify = simplify
        self.stem = stem
        self.hmm = hmm
        self.lexicon = lexicon
        self.synonyms = synonyms
        self.match = match
        self.keep_markup = keep_markup
        self.emoji = emoji
        self.drop = drop
        self.remove = remove
        self.n_jobs = n_jobs

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of 0.2.0 lacks the later parameters, and read markup as text.
        super().__setstate__(type(self)(keep_markup=True).get_params() | state)

    def build_analyzer(self) -> Cut:
        return self.analyzer if callable(self.analyzer) else self._built_in_analyzer()

    def _built_in_analyzer(self) -> Analyzer:
        if not isinstance(self.analyzer, str):
            raise ValueError('analyzer is a name such as "jieba", or a function')
        return Analyzer(
            "jieba" if self.analyzer == "word" else self.analyzer,
            user_dict=self.user_dict,
            stop_words=self.stop_words,
            min_length=self.min_length,
            tags=self.tags,
            simplify=self.simplify,
            stem=self.stem,
            ngram=self.ngram_range,
            keep_case=not self.lowercase,
            hmm=self.hmm,
            lexicon=self.lexicon,
            synonyms=self.synonyms,
            match=self.match,
            keep_markup=self.keep_markup,
            emoji=self.emoji,
            drop=self.drop,
            remove=self.remove,
        )

    def _weighting(self) -> str:
        return to_json(scheme="tf", binary=self.binary)

    def _limits(self) -> _native._Limits:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else None, "1G"

    def _fixed_terms(self) -> list[str] | None:
        if isinstance(self.vocabulary, Mapping):
            if sorted(self.vocabulary.values()) != list(range(len(self.vocabulary))):
                raise ValueError("the vocabulary's columns must be 0, 1, 2 and so on, each once")
            return sorted(self.vocabulary, key=self.vocabulary.__getitem__)
        if isinstance(self.vocabulary, set | frozenset):
            return sorted(self.vocabulary)
        return None if self.vocabulary is None else list(self.vocabulary)

    def _fit(self, documents: Iterable[str], wants_matrix: bool) -> _native._Csr | None:
        analyzer = self.analyzer if callable(self.analyzer) else self._built_in_analyzer()._native
        terms = self._fixed_terms()
        pruning = to_json(min_df=self.min_df, max_df=self.max_df, max_terms=self.max_features)
        weights = self._weighting(), wants_matrix
        fitted, parts = _native.Vocabulary.fit(_cut(documents, analyzer), pruning, terms, weights, self._limits())
        if not len(fitted):
            raise ValueError("empty vocabulary: the texts have no terms, or pruning left none")
        if isinstance(analyzer, _native.Analyzer):
            _warn_of_cut_words(fitted, analyzer)
        else:
            self._warn_of_unused_parameters()
        # The analyzer holds its word lists, so a pickle needs none of their files.
        self._model = fitted, analyzer
        self.fixed_vocabulary_ = terms is not None
        self.__dict__.pop("vocabulary_", None)
        return parts

    def _warn_of_unused_parameters(self) -> None:
        used = {"analyzer", "max_df", "min_df", "max_features", "vocabulary", "binary", "dtype", "n_jobs", "lowercase"}
        defaults = CountVectorizer().get_params()
        if unused := [name for name in defaults.keys() - used if repr(getattr(self, name)) != repr(defaults[name])]:
            warnings.warn(f"analyzer is a function, so {', '.join(sorted(unused))} had no effect", stacklevel=4)

    def _needs_documents(self) -> bool:
        return self.vocabulary is None

    def _fitted(self) -> tuple[_native.Vocabulary, _native.Analyzer | Cut]:
        if not self.__sklearn_is_fitted__():
            if self._needs_documents():
                raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit first")
            self.fit([])
        return self._model

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _matrix(self, parts: _native._Csr) -> csr_matrix:
        return to_csr((parts[0].astype(self.dtype, copy=False), *parts[1:]))

    def fit(self, raw_documents: Iterable[str], y: object = None) -> Self:
        self._fit(raw_documents, wants_matrix=False)
        return self

    def fit_transform(self, raw_documents: Iterable[str], y: object = None) -> csr_matrix:
        parts = self._fit(raw_documents, wants_matrix=True)
        assert parts is not None
        return self._matrix(parts)

    def transform(self, raw_documents: Iterable[str]) -> csr_matrix:
        vocabulary, analyzer = self._fitted()
        return self._matrix(vocabulary.transform(_cut(raw_documents, analyzer), self._weighting(), self._limits()))

    def inverse_transform(self, X: Any) -> list[NDArray[np.object_]]:
        """The terms that each row has."""
        terms = self.get_feature_names_out()
        return [terms[row.nonzero()[1]] for row in csr_matrix(X)]

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(self._fitted()[0].terms(), dtype=object)

    def get_stop_words(self) -> frozenset[str] | None:
        return frozenset(read_word_lists(stop_words=self.stop_words)["stop_words"]) or None

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self._fitted()[0].terms())}


class TfidfVectorizer(CountVectorizer, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turns texts into a matrix of TF-IDF weights. `CountVectorizer` explains cipin's own parameters."""

    def __init__(
        self,
        *,
        analyzer: str | Cut = "jieba",
        lowercase: bool = True,
        stop_words: WordList = None,
        ngram_range: tuple[int, int] = (1, 1),
        max_df: float = 1.0,
        min_df: float = 1,
        max_features: int | None = None,
        vocabulary: Terms = None,
        binary: bool = False,
        dtype: DTypeLike = np.float64,
        norm: str | None = "l2",
        use_idf: bool = True,
        smooth_idf: bool = True,
        sublinear_tf: bool = False,
        user_dict: WordList = None,
        min_length: int = 1,
        tags: Iterable[str] = (),
        simplify: bool = False,
        stem: str | None = None,
        hmm: bool = True,
        lexicon: WordList | Groups = None,
        synonyms: WordList | Groups = None,
        match: str = "auto",
        keep_markup: bool = False,
        emoji: bool = False,
        drop: Iterable[str] = (),
        remove: Iterable[str] = (),
        n_jobs: int | None = None,
    ) -> None:
        # scikit-learn finds the parameters in this signature, so it must repeat the base class's.
        self.__dict__.update({name: value for name, value in locals().items() if name != "self"})

    norm: str | None
    use_idf: bool
    smooth_idf: bool
    sublinear_tf: bool

    def _weighting(self) -> str:
        scheme = "tf" if not self.use_idf else "sklearn" if self.smooth_idf else "sklearn-unsmoothed"
        return to_json(scheme=scheme, norm=self.norm or "none", sublinear=self.sublinear_tf, binary=self.binary)

    def _needs_documents(self) -> bool:
        return self.use_idf or super()._needs_documents()

    def _matrix(self, parts: _native._Csr) -> csr_matrix:
        if not np.issubdtype(self.dtype, np.floating):
            raise ValueError(f"weights need a float dtype, not {self.dtype}")
        return super()._matrix(parts)

    @property
    def idf_(self) -> NDArray[np.float64]:
        return self._fitted()[0].idf(self._weighting())

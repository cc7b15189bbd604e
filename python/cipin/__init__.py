"""Exact term counts, TF vectors and DF for Chinese and mixed text."""

from typing import TYPE_CHECKING, Any

from ._analyzer import Analyzer
from ._native import VERSION as __version__
from ._native import InputError, ResultError
from ._neighbours import context, discover, pairs
from ._result import Result, add, count, merge, open
from ._source import read

if TYPE_CHECKING:
    from ._vectorizers import CountVectorizer, TfidfVectorizer

__all__ = [
    "Analyzer",
    "CountVectorizer",
    "InputError",
    "Result",
    "ResultError",
    "TfidfVectorizer",
    "__version__",
    "add",
    "context",
    "count",
    "discover",
    "merge",
    "open",
    "pairs",
    "read",
]


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, which a count should not pay.
    if name in ("CountVectorizer", "TfidfVectorizer"):
        from . import _vectorizers

        return getattr(_vectorizers, name)
    raise AttributeError(f"module 'cipin' has no attribute {name!r}")

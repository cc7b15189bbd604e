"""Exact term counts, TF vectors and DF for Chinese and mixed text."""

from ._analyzer import Analyzer
from ._native import VERSION as __version__
from ._native import InputError, ResultError
from ._neighbours import context, discover, pairs
from ._result import Result, add, count, merge, open
from ._source import read

# scikit-learn takes a second to import, which a count should not pay.
lazy from ._vectorizers import CountVectorizer, TfidfVectorizer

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

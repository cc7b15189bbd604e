import pytest

pytest.register_assert_rewrite("support")

from support import ROOT, Cipin  # noqa: E402


@pytest.fixture
def cipin(tmp_path):
    return Cipin(tmp_path)


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """The result of the project's sample. Tests must not change it."""
    return Cipin(tmp_path_factory.mktemp("news")).count(ROOT / "samples/news.csv")

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

pytest.register_assert_rewrite("support")

from support import ROOT, Cipin  # noqa: E402


@pytest.fixture
def cipin(tmp_path):
    return Cipin(tmp_path)


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """The result of the project's sample. Tests must not change it."""
    return Cipin(tmp_path_factory.mktemp("news")).count(ROOT / "samples/news.csv")


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "these tests need Chromium or Chrome on the PATH, or its path in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)

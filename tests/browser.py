"""A real headless Chromium, with WebGL drawn in software."""

import shutil
from contextlib import contextmanager

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_WEBGL = ["--disable-gpu", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]


@contextmanager
def chromium():
    """A playwright Browser. Playwright allows one at a time in a thread, so hold it for a module at most."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if not path:
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=path, args=_WEBGL) as browser:
        yield browser

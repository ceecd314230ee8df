"""A real headless Chromium, with WebGL drawn in software."""

import re
import shutil
from contextlib import contextmanager

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_WEBGL = ["--disable-gpu", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
_ADDRESS_BAR = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"  # pages that each window loads, at as much work as ours
_flags = []


@contextmanager
def chromium():
    """A playwright Browser. Playwright allows one at a time in a thread, so hold it for a module at most."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if not path:
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        if not _flags:
            _flags.extend([*_WEBGL, f"--disable-features={_features_off(driver, path)},{_ADDRESS_BAR}"])
        with driver.chromium.launch(executable_path=path, args=_flags) as browser:
            yield browser


def _features_off(driver, path):
    """Those that Playwright turns off, some of which would go online. Only the last such flag counts."""
    with driver.chromium.launch(executable_path=path) as browser:
        line = browser.new_browser_cdp_session().send("SystemInfo.getInfo")["commandLine"]
    return ",".join(re.findall(r"--disable-features=(\S+)", line))

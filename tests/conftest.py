import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ["JIGSAWKIT_TRACEBACK"] = "1"  # or a bug would pass for a refusal, with its one line and exit 2
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each core has a worker already, and idle threads spin


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every outside judge, so a skip there means that one went missing."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def outside_files():
    """The folder of other people's cuts, pictures, piles and silhouettes."""
    folder = os.environ.get("JIGSAW_OUTSIDE_FILES")
    if not folder or not Path(folder).is_dir():
        pytest.skip("JIGSAW_OUTSIDE_FILES does not name a folder of other people's files")
    return Path(folder)

import pytest

from tools.chromium import chromium


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop while it lives, so it must not outlast the module."""
    with chromium() as browser:
        yield browser

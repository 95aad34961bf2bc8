import pytest
from hypothesis.internal.conjecture import providers
from playwright.sync_api import expect

from tools.chromium import chromium

expect.set_options(timeout=120_000)  # Only a failing test waits this long.


@pytest.fixture(scope="session", autouse=True)
def the_same_examples_every_time():
    """Hypothesis mixes in constants from whatever is imported, and so from the tests before."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop while it lives, so it must not outlast the module."""
    with chromium() as browser:
        yield browser

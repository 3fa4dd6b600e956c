import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright
from serving import running_folder

CHROMIUMS = ["chromium", "chromium-browser", "google-chrome"]


@pytest.fixture(scope="module")
def chromium():
    found = os.environ.get("HANDFUL_BROWSER") or next(filter(shutil.which, CHROMIUMS), None)
    if not found:
        pytest.skip("no Chromium; HANDFUL_BROWSER can name one")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which(found))


@pytest.fixture
def visit(chromium):
    """Open an address in a new browser. An error in a script fails the test."""
    errors = []
    with ExitStack() as pages:

        def open_page(address, **options):
            page = pages.enter_context(chromium.new_page(**options))
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            page.locator("#stage > *").wait_for()
            return page

        yield open_page
    assert not errors


@pytest.fixture
def open_folder(backbone, visit):
    """Serve a folder until the test ends, and open its page."""
    with ExitStack() as servers:
        yield lambda root, **options: visit(
            servers.enter_context(running_folder(root, backbone)), **options
        )

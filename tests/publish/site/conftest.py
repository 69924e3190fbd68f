import functools
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # The same engine without the windows around it opens a page in a third of the time.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Builds one of `sites` once, for both screens to look at."""
    return functools.cache(lambda site, *more: site(tmp_path_factory.mktemp("site"), *more))


@pytest.fixture
def page(browser):
    """Fails the test if a page complains, runs a player's script, or leaves the machine."""
    page, trouble = browser.new_page(), []
    page.set_default_timeout(60_000)  # only a failure waits so long, but a busy machine is slow
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on(
        "request",
        lambda r: r.url.startswith(("file:", "http://127.0.0.1:")) or trouble.append(r.url),
    )
    yield page
    assert page.evaluate("window.ran") is None and trouble == []
    page.close()


@pytest.fixture(params=[360, 1200], ids=["phone", "desktop"])
def screen(page, request):
    page.set_viewport_size({"width": request.param, "height": 640})
    return page

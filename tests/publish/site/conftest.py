import functools
import shutil
import socket
import warnings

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


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from marionette_driver.marionette import Marionette

        log = str(tmp_path_factory.mktemp("firefox") / "log")
        firefox = Marionette(
            bin=shutil.which("firefox-esr"), headless=True, port=port, gecko_log=log
        )
    try:
        firefox.start_session()
        firefox.timeout.implicit = 60
        yield firefox
    finally:
        firefox.cleanup()


@pytest.fixture(
    params=["chromium", pytest.param("firefox", marks=pytest.mark.needs("firefox-esr"))]
)
def look(request, tmp_path):
    """Opens an address on a screen of some size, and gives a way to run a script there."""

    def in_chromium(address, width, height, ready):
        page = request.getfixturevalue("page")
        page.set_viewport_size({"width": width, "height": height})
        page.goto("about:blank")
        page.goto(address)
        page.wait_for_selector(ready)
        return lambda script: page.evaluate(f"() => {{ {script} }}")

    def in_firefox(address, width, height, ready):
        """In a frame, since its window cannot be as narrow as a phone."""
        firefox, outer = request.getfixturevalue("firefox"), tmp_path / "frame.html"
        outer.write_text(f'<iframe src="{address}" width="{width}" height="{height}"></iframe>')
        firefox.switch_to_frame()
        firefox.navigate("about:blank")
        firefox.navigate(outer.as_uri())
        firefox.switch_to_frame(0)
        firefox.find_element("css selector", ready)
        return firefox.execute_script

    return in_chromium if request.param == "chromium" else in_firefox

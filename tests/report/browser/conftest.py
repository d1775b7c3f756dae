"""A browser with a desktop's screen and a phone's."""

import shutil

import pytest

from oracles.reported import RESULTS

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True},
}
# Loading a page costs more than most tests, so they share a tab and put it back as it was.
RESET = """() => {
    for (const control of document.querySelectorAll(".slider input, #misses")) {
        control.value = 0;
        control.checked = false;
        control.dispatchEvent(new Event("input"));
    }
    dispatchEvent(new KeyboardEvent("keydown", {key: "Escape"}));
    document.activeElement.blur();
    scrollTo(0, 0);
}"""


@pytest.fixture(scope="package")
def browser():
    """A context for each screen, and the reports and tabs made so far."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    driver = pytest.importorskip("playwright.sync_api")
    with driver.sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield {name: running.new_context(offline=True, **x) for name, x in SCREENS.items()}, {}, {}


@pytest.fixture
def opened(browser, tmp_path):
    """Opens the report of a result, or of one of `RESULTS` by name. Returns the tab and result.

    A page must log no error, and ask for nothing but itself.
    """
    (screens, files, tabs), used = browser, []

    def open_report(result, screen="desktop"):
        if result not in files:
            found = RESULTS[result]() if isinstance(result, str) else result
            found.report(tmp_path / "report.html", effort=0.01 if result == "wide" else 1)
            files[result] = (tmp_path / "report.html").as_uri(), found
        address, found = files[result]
        if (result, screen) not in tabs:
            page, trouble = tabs[result, screen] = screens[screen].new_page(), []
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("console", lambda message: trouble.append(message.text))
            page.on("request", lambda asked: asked.url == address or trouble.append(asked.url))
            page.goto(address)
            page.wait_for_selector("body.ready")
        page, trouble = tabs[result, screen]
        used.append(trouble)
        page.emulate_media(media="screen")
        if page.viewport_size != SCREENS[screen]["viewport"]:
            page.set_viewport_size(SCREENS[screen]["viewport"])
        page.evaluate(RESET)
        return page, found

    yield open_report
    assert not any(used)

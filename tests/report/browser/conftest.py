"""The report in a real browser: four kinds of result, at desktop and phone widths."""

import re
import shutil
from itertools import count

import pytest

from oracles.reported import RESULTS

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
FLAGS += ["--renderer-process-limit=1", "--disable-site-isolation-trials"]  # which halve the work
visits = count()
SCREENS = {
    "desktop": {"viewport": {"width": 1200, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def tabs():
    """One for each screen. A page must log no error and ask for nothing but itself."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    driver = pytest.importorskip("playwright.sync_api")
    with driver.sync_playwright() as playwright:
        browser, trouble = playwright.chromium.launch(executable_path=chromium, args=FLAGS), []
        made = {name: browser.new_page(offline=True, **each) for name, each in SCREENS.items()}
        for page in made.values():
            page.set_default_timeout(20_000)
            page.on("pageerror", lambda error: trouble.append(error))
            page.on("console", lambda message: trouble.append(message.text))
            page.on(
                "request",
                lambda r: re.match(r"file:.*/report.html\?", r.url) or trouble.append(r.url),
            )
        yield made, trouble


@pytest.fixture(scope="session")
def files():
    return {}


@pytest.fixture
def opened(tabs, files, tmp_path):
    """Opens the report of a result, or of one of `RESULTS` by name. Returns the tab and result."""
    pages, trouble = tabs

    def open_report(result, screen="desktop"):
        if result not in files:
            found = RESULTS[result]() if isinstance(result, str) else result
            (folder := tmp_path / str(len(files))).mkdir()
            found.report(folder / "report.html", effort=0.01 if result == "wide" else 1)
            files[result] = folder / "report.html", found
        page, (path, found) = pages[screen], files[result]
        page.emulate_media(media="screen")
        page.set_viewport_size(SCREENS[screen]["viewport"])
        page.goto(f"{path.as_uri()}?{next(visits)}")  # a new address starts afresh
        page.wait_for_selector("body.ready")
        return page, found

    yield open_report
    seen, trouble[:] = list(trouble), []
    assert seen == []

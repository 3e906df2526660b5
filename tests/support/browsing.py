"""Real Chromium, for the tests of the page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
        if (program := next(filter(None, map(shutil.which, names)), None)) is None:
            pytest.skip("There is no Chromium. Install it, or run: playwright install chromium")
        yield playwright.chromium.launch(executable_path=program)


def is_fault(line):
    return line.type == "error" and "Failed to load resource" not in line.text


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the security policy, or a request to another host."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: is_fault(line) and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield page
    assert faults == []


def facet(page, name="Keywords"):
    return page.get_by_role("region", name=name)


def expect_total(page, text):
    expect(page.locator(".total")).to_have_text(text)

"""Helpers for tests that use a page in the browser."""


def tap(page, selector):
    """Touches an element on a phone, and clicks it on a desktop."""
    target = page.locator(selector).first
    target.tap() if page.viewport_size["width"] < 600 else target.click()


def square(name):
    return f"[data-square={name}]"


def assert_accessible(page):
    """Fails if axe finds something serious, or if the page is wider than the screen."""
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert not [(found["id"], [node["html"][:200] for node in found["nodes"][:3]]) for found in serious]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

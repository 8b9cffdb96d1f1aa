"""What an operator does with mouse and keyboard."""

from pathlib import Path

from playwright import sync_api

from browser.driver import PATIENCE_MS

sync_api.expect.set_options(timeout=PATIENCE_MS)

_DROP = """async (files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  const event = new DragEvent("drop", {dataTransfer, bubbles: true});
  document.querySelector("#globe").dispatchEvent(event);
}"""
_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_SERIOUS = """async (exclude) => (await axe.run({exclude}, {resultTypes: ["violations"]}))
  .violations.filter(({impact}) => impact === "serious" || impact === "critical")
  .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 150)} ${nodes[0].failureSummary}`)"""


class _Assertions:
    """Playwright's assertions, of which the commonest first wait for their element.

    Each time that an assertion is polled in vain, Playwright describes the whole page for a
    message that is seldom needed. A wait describes nothing, and the assertion still decides.
    """

    def __init__(self, locator):
        self._locator, self._assertions = locator, sync_api.expect(locator)

    def __getattr__(self, name):
        return getattr(self._assertions, name)

    def to_be_visible(self, **options):
        self._assertions.to_be_visible(**_after_waiting(self._locator, "visible", options))

    def to_be_attached(self, **options):
        self._assertions.to_be_attached(**_after_waiting(self._locator, "attached", options))

    def to_contain_text(self, text, **options):
        self._assertions.to_contain_text(text, **self._after_text(text, options))

    def to_have_text(self, text, **options):
        self._assertions.to_have_text(text, **self._after_text(text, options))

    def _after_text(self, text, options):
        if not isinstance(text, str):
            return options
        return _after_waiting(self._locator.filter(has_text=text), "attached", options)


def _after_waiting(locator, state, options):
    """Wait for an element, and return an assertion's options, with no time left if none came."""
    try:
        locator.first.wait_for(state=state, timeout=options.get("timeout", PATIENCE_MS))
    except sync_api.TimeoutError:
        return options | {"timeout": 1}
    return options


def expect(locator):
    return _Assertions(locator)


def serious_faults(console, *left_out):
    """Return the serious faults of accessibility on the screen, outside the given selectors."""
    if console.page.evaluate("() => !window.axe"):
        console.page.evaluate(_AXE.read_text())
    return console.wait_for(_SERIOUS, left_out)


def drop(page, *files):
    """Paths, or pairs of a name and a text."""
    page.evaluate(_DROP, [(f.name, f.read_text()) if isinstance(f, Path) else f for f in files])


def press(scope, name, **options):
    scope.get_by_role("button", name=name, **options).last.click()


def choose(scope, menu, item):
    scope.locator("summary", has_text=menu).last.click()
    scope.locator("details.menu[open]").get_by_role("button", name=item).click()


def fill_in(page, **values):
    """Fill in the open form, and send it."""
    for name, value in values.items():
        page.locator(f"dialog[open] [name='{name}']").fill(value)
    page.locator("dialog[open] button.primary").click()


def say(page, text):
    box = page.locator("#composer").get_by_role("textbox", name="Message")
    box.fill(text)
    box.press("Enter")
    expect(box).to_have_value("")


def downloaded(page, click):
    with page.expect_download(timeout=60_000) as waiting:
        click()
    return waiting.value.suggested_filename, Path(waiting.value.path()).read_bytes()


def last_step(page):
    return page.locator(".step").last

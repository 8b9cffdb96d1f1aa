"""A page with the platform's parts and no console, where a test can run Python in the worker."""

import textwrap
from pathlib import Path

from browser.driver import Tab
from builder.site import Page

_FOLDER = Path(__file__).parent / "page"
PAGE = Page(html=_FOLDER / "index.html", entry=_FOLDER / "entry.py")


class Parts(Tab):
    def open(self):
        self.page.goto(self.profile.url)
        return self

    def start(self):
        self.wait_for("() => start()")
        return self

    def python(self, code, **payload):
        """Run the body of a coroutine. Names that it declares global last between calls."""
        payload["code"] = textwrap.dedent(code)
        return self.wait_for("(payload) => python.request('run', payload)", payload)

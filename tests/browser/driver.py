"""Drives the built page in Chromium, and notes whatever a healthy page never does."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import TimeoutError as PlaywrightTimeout

from builder.browser import launch_options
from builder.toolchain import headless_chromium

PATIENCE_MS = 40_000
VIEWPORT = {"width": 1280, "height": 720}
WITHOUT_WEBGL = ["--disable-gpu", "--disable-software-rasterizer"]
"""Chromium's arguments. Its flags against WebGL itself do not reach a worker."""

# Chromium reads only the last such list, so this repeats those of Playwright's that tests rest on.
_FEATURES_OFF = (
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,"
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup"
)
# Together these spare a third of the processor time of a start.
_FRUGAL = [
    # The browser's own toolbar and address box are pages, which it would load unseen.
    f"--disable-features={_FEATURES_OFF}",
    # A test's page ends too soon to repay optimising any but the hottest WebAssembly, counting its
    # calls for inlining, or validating the functions that it never calls.
    "--js-flags=--wasm-tiering-budget=400000000 --no-wasm-inlining"
    " --no-wasm-inlining-call-indirect --wasm-lazy-validation",
]

_WATCH_POLICY = """
addEventListener("securitypolicyviolation", (event) =>
  console.error(`Content Security Policy: ${event.violatedDirective} ${event.blockedURI}`));
"""
_AWAIT = """async (argument) => {
  let timer;
  const late = new Promise((resolve) => { timer = setTimeout(resolve, %d, { late: true }); });
  const work = (async () => (%s)(argument))().then(
    (value) => ({ value }), (error) => ({ error: error?.message ?? String(error) }));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}"""
_CLEAR = """() => {
  const byId = (id) => document.getElementById(id);
  byId("dialog").close();
  byId("toasts").hidePopover();
  for (const id of ["dialog", "toasts", "entries", "timeline"]) byId(id).replaceChildren();
  for (const id of ["message", "search-fleet"]) byId(id).value = "";
  for (const menu of document.querySelectorAll("details[open]")) menu.open = false;
  document.activeElement?.blur();
  scrollTo(0, 0);
  location.assign("#/");
  byId("console").hidden = false;
}"""


class Rejected(Exception):
    """A promise in the page was rejected. The text is its message, as a user would see it."""


class Profile:
    """A browser profile on disk, which outlives the browser."""

    def __init__(self, playwright, folder, url, args=(), **options):
        self.url = url
        self.problems = []
        self.expects_page_errors = False
        self.allow_only_itself()
        usual = {"viewport": VIEWPORT, "executable_path": headless_chromium()}
        options = launch_options() | usual | options
        options["args"] += [*_FRUGAL, *args]
        self._launch = lambda: playwright.chromium.launch_persistent_context(folder, **options)
        self._start()

    def allow(self, url):
        """Lets the page contact this origin too, as when the user names a model's address."""
        self._origins.add(_origin(url))

    def allow_only_itself(self):
        self._origins = {_origin(self.url)}

    def new_page(self):
        page = self.context.new_page()
        page.on("pageerror", self._note_error)
        page.on("console", self._check_message)
        return page

    def restart(self):
        self.context.close()
        self._start()

    def close(self):
        self.context.close()
        assert not self.problems, "\n".join(self.problems)

    def _start(self):
        self.context = self._launch()
        self.context.add_init_script(_WATCH_POLICY)
        self.context.on("request", self._check_request)

    def _note_error(self, error):
        if not self.expects_page_errors:
            self.problems.append(f"page error: {error.stack or error.message}")

    def _check_request(self, request):
        if request.url.startswith("http") and _origin(request.url) not in self._origins:
            self.problems.append(f"request to another origin: {request.url}")

    def _check_message(self, message):
        if message.type == "error":
            print(f"browser: {message.text}")
        if "Content Security Policy" in message.text:
            self.problems.append(message.text)


class Tab:
    def __init__(self, profile):
        self.profile = profile
        self.page = profile.new_page()

    def wait_for(self, function, argument=None):
        """Return the value of a JavaScript function's promise, or raise `Rejected`."""
        outcome = self.page.evaluate(_AWAIT % (PATIENCE_MS, function), argument)
        if "late" in outcome:
            raise PlaywrightTimeout(f"No answer from {function}")
        if "error" in outcome:
            raise Rejected(outcome["error"])
        return outcome.get("value")


class Console(Tab):
    """A tab with the console, ready for tools."""

    _devtools = None

    def open(self, fragment=""):
        self.page.goto(self.profile.url + fragment)
        return self.ready()

    def ready(self):
        self.wait_for("async () => { await window.subpoint.ready; }")
        return self

    def call(self, tool, /, **arguments):
        return self.wait_for(
            "([tool, args]) => window.subpoint.call(tool, args)", [tool, arguments]
        )

    def ask(self, text):
        return self.wait_for("(text) => window.subpoint.ask(text)", text)

    def configure(self, **settings):
        if settings.get("base_url"):
            self.profile.allow(settings["base_url"])
        return self.wait_for("(settings) => window.subpoint.configure(settings)", settings)

    def move_to(self, zone):
        """Give the device another time zone, until `move_home` or the end of the page."""
        self._devtools = self.profile.context.new_cdp_session(self.page)
        self._devtools.send("Emulation.setTimezoneOverride", {"timezoneId": zone})

    def move_home(self):
        if self._devtools:
            self._devtools.detach()
        self._devtools = None

    @contextmanager
    def unseen(self):
        """Hide the page, which is slow to draw in software. Python still sends all of it."""
        self.page.evaluate("() => { document.body.style.display = 'none'; }")
        yield
        self.page.evaluate("() => { document.body.style.display = ''; }")

    def reload(self):
        self.page.reload()
        return self.ready()

    def revisit(self, keeps_library=True):
        """Begin a new visit in the running worker, for a tenth of the cost of `reload`.

        The console is new, and knows only what IndexedDB holds. It needs the `resettable_url` site.
        """
        self.page.evaluate(_CLEAR)
        self.call("(reset)", keeps_library=keeps_library)
        # The old console may have painted once more in between.
        self.page.evaluate("() => document.getElementById('entries').replaceChildren()")
        self.page.locator("#timeline .lanes").wait_for(state="attached")
        return self

    def reopen(self, fragment=""):
        """Quit the browser, and load an address with the same profile. Python is not yet up."""
        self.profile.restart()
        self.page, self._devtools = self.profile.new_page(), None
        self.page.goto(self.profile.url + fragment)
        return self

    def second_tab(self):
        return Console(self.profile).open()


def _origin(url):
    return urlsplit(url)[:2]

"""One started page for many tests, since a start costs more than most of them do."""

from browser.driver import VIEWPORT, Console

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


class SharedPage:
    def __init__(self, new_profile):
        self._new_profile = new_profile
        self._console = None

    def first_visit(self):
        """With a new console in the worker, over an empty store. Only the imports are kept."""
        if self._console is None:
            self._console = Console(self._new_profile()).open()
            return self._console
        console = self._console
        for other in console.profile.context.pages:
            if other is not console.page:
                other.close()
        console.profile.context.unroute_all()
        console.profile.context.set_offline(False)
        console.profile.context.clear_permissions()
        console.profile.allow_only_itself()
        console.move_home()
        console.page.emulate_media(color_scheme="light")
        console.page.set_viewport_size(VIEWPORT)
        console.page.evaluate(_CLEAR)
        console.call("(reset)")
        # The old console may have painted once more in between.
        console.page.evaluate("() => document.getElementById('entries').replaceChildren()")
        console.page.locator("#timeline .lanes").wait_for(state="attached")
        return console

    def rest(self):
        """Hide the globe, so that it is not drawn and leaves the cores to other tests."""
        self._console.page.evaluate("() => { document.getElementById('console').hidden = true; }")

    def discard(self):
        if self._console:
            self._console.profile.context.close()
        self._console = None

"""One started page for many tests, since a start costs more than most of them do."""

from browser.driver import VIEWPORT, Console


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
        return console.revisit(keeps_library=False)

    def rest(self):
        """Hide the globe, so that it is not drawn and leaves the cores to other tests."""
        self._console.page.evaluate("() => { document.getElementById('console').hidden = true; }")

    def discard(self):
        if self._console:
            self._console.profile.context.close()
        self._console = None

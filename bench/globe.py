"""What a frame of the console's globe costs, beside a bare three.js page with as many points.

Without a GPU the globe paints at most ten frames a second, to leave the processor to Python. So
this times each frame that is painted, and not the interval between frames.
"""

import statistics
from pathlib import Path

from playwright.sync_api import Page as BrowserPage
from playwright.sync_api import Worker

from bench.harness.catalogues import EPOCH, catalogue
from bench.harness.session import Bench
from builder.site import Page

FRAMES = 30
WARM_UP_FRAMES = 5
BARE = Page(html=Path(__file__).parent / "points_page/index.html", packages=(), modules=())

# Reading a pixel back waits until the frame is really drawn. The bare page paints in an animation
# frame, and the console's worker on a message; all of its work between frames counts.
_TIME_FRAMES = """(wanted) => new Promise((resolve, reject) => {
    const { prototype } = WebGL2RenderingContext;
    const [{ drawArrays }, request, answer] = [prototype, requestAnimationFrame, self.onmessage];
    const frames = [];
    let [drawn, spent_ms] = [null, 0];
    prototype.drawArrays = function (mode, first, points) {
        if (mode === this.POINTS) drawn = { gl: this, points };
        drawArrays.call(this, mode, first, points);
    };
    const timed = (work) => (event) => {
        drawn = null;
        const began = performance.now();
        work(event);
        const { gl, points } = drawn ?? {};
        gl?.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        spent_ms += performance.now() - began;
        if (!gl || frames.length === wanted) return;
        const about = gl.getExtension("WEBGL_debug_renderer_info");
        const renderer = gl.getParameter(about.UNMASKED_RENDERER_WEBGL);
        const { width, height } = gl.canvas;
        const picture = { count: points, width, height };
        frames.push({ seconds: spent_ms / 1000, picture, renderer });
        spent_ms = 0;
        if (frames.length < wanted) return;
        [prototype.drawArrays, self.requestAnimationFrame] = [drawArrays, request];
        self.onmessage = answer;
        resolve(frames);
    };
    self.requestAnimationFrame = (paint) => request(timed(paint));
    if (answer) self.onmessage = timed(answer);
    setTimeout(reject, 60_000, new Error("Too few frames were painted in a minute."));
})"""
_KEEP_TURNING = """() => setInterval(() => document.querySelector(".globe-view")
    .dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" })), 16)"""


def run(bench: Bench) -> None:
    elements = catalogue("active")
    count = len(elements.element_lines())
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("import_elements", text=elements.text)
        tab.call("set_clock", time=EPOCH.isoformat())
        tab.call("play_clock", rate=600)
        tab.page.wait_for_timeout(3000)
        (painter,) = [worker for worker in tab.page.workers if "globe-worker" in worker.url]
        ours_s, ours = _frames(painter)
        tab.page.evaluate(_KEEP_TURNING)
        turning_s, _ = _frames(painter)
    picture = ours["picture"]
    with bench.browser(BARE) as tab:
        tab.start()
        tab.page.evaluate("(job) => subpoint.show(job)", picture)
        bare_s, bare = _frames(tab.page)
        tab.page.evaluate("(job) => subpoint.show(job)", picture | {"withEarth": True})
        with_earth_s, _ = _frames(tab.page)
    work = f"A frame of the globe: {elements.title}, {count:,} objects at 600x"
    bench.row(work, ours_s, "three.js with points alone", bare_s, within_times=1.5)
    bench.note(
        f"three.js with a textured sphere too {with_earth_s:.3g} s; "
        f"{ours_s / with_earth_s:.3g} times as long"
    )
    bench.note(
        f"while the camera turns {turning_s:.3g} s; {turning_s / bare_s:.3g} times the points"
    )
    bench.note(f"the cost of a painted frame, not the frame rate, on {ours['renderer']}")
    bench.check(
        picture == bare["picture"] and picture["count"] == count,
        "both drew {count:,} points on {width} x {height} pixels".format(**picture),
    )


def _frames(thread: BrowserPage | Worker) -> tuple[float, dict]:
    """Return the median cost of a frame in seconds, and the last frame."""
    frames = thread.evaluate(_TIME_FRAMES, WARM_UP_FRAMES + FRAMES)[WARM_UP_FRAMES:]
    return statistics.median(frame["seconds"] for frame in frames), frames[-1]

"""What a frame of the console's globe costs, beside a bare three.js page with as many points.

Without a GPU the globe paints at most ten frames a second, to leave the processor to Python. So
this times each frame that is painted, and not the interval between frames.
"""

import statistics
from pathlib import Path

from bench.harness.catalogues import EPOCH, catalogue
from bench.harness.session import Bench, Tab
from builder.site import Page

FRAMES = 30
WARM_UP_FRAMES = 5
BARE = Page(html=Path(__file__).parent / "points_page/index.html", packages=(), modules=())

# Reading a pixel back waits until the frame is really drawn.
_TIME_FRAMES = """(wanted) => new Promise((resolve, reject) => {
    const [{ prototype }, request] = [WebGL2RenderingContext, requestAnimationFrame];
    const { drawArrays } = prototype;
    const frames = [];
    let drawn;
    prototype.drawArrays = function (mode, first, points) {
        if (mode === this.POINTS) drawn = { gl: this, points };
        drawArrays.call(this, mode, first, points);
    };
    window.requestAnimationFrame = (paint) => request((time) => {
        drawn = null;
        const began = performance.now();
        paint(time);
        if (!drawn || frames.length === wanted) return;
        const { gl, points } = drawn;
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        const seconds = (performance.now() - began) / 1000;
        const about = gl.getExtension("WEBGL_debug_renderer_info");
        const renderer = gl.getParameter(about.UNMASKED_RENDERER_WEBGL);
        const { width, height } = gl.canvas;
        if (frames.push({ seconds, picture: { count: points, width, height }, renderer }) < wanted)
            return;
        [prototype.drawArrays, window.requestAnimationFrame] = [drawArrays, request];
        resolve(frames);
    });
    setTimeout(reject, 60_000, new Error("Too few frames were painted in a minute."));
})"""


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
        ours_s, ours = _frames(tab)
    picture = ours["picture"]
    with bench.browser(BARE) as tab:
        tab.start()
        tab.page.evaluate("(job) => subpoint.show(job)", picture)
        bare_s, bare = _frames(tab)
        tab.page.evaluate("(job) => subpoint.show(job)", picture | {"withEarth": True})
        with_earth_s, _ = _frames(tab)
    work = f"A frame of the globe: {elements.title}, {count:,} objects at 600x"
    bench.row(work, ours_s, "three.js with points alone", bare_s, within_times=1.5)
    bench.note(
        f"three.js with a textured sphere too {with_earth_s:.3g} s; "
        f"{ours_s / with_earth_s:.3g} times as long"
    )
    bench.note(f"the cost of a painted frame, not the frame rate, on {ours['renderer']}")
    bench.check(
        picture == bare["picture"] and picture["count"] == count,
        "both drew {count:,} points on {width} x {height} pixels".format(**picture),
    )


def _frames(tab: Tab) -> tuple[float, dict]:
    """The median cost, and the last frame."""
    frames = tab.page.evaluate(_TIME_FRAMES, WARM_UP_FRAMES + FRAMES)[WARM_UP_FRAMES:]
    return statistics.median(frame["seconds"] for frame in frames), frames[-1]

from xml.etree import ElementTree

from browser.hands import expect

BARS = {
    "data": {"values": [{"site": "<img src=x>", "passes": 3}, {"site": "Troll", "passes": 5}]},
    "mark": {"type": "bar", "tooltip": True},
    "encoding": {
        "y": {"field": "site", "type": "nominal"},
        "x": {"field": "passes", "type": "quantitative"},
    },
}
DRAW = "(spec) => charts.drawChart(chart, spec, {onPick: (row) => heard.push(row.passes)})"


def test_a_chart_follows_its_element_and_the_pointer(tab):
    tab.wait_for(DRAW, BARS)
    tab.wait_for(DRAW, BARS)
    bar = tab.page.locator(".role-mark path").first
    bar.click()
    assert tab.page.evaluate("heard") == [3]
    expect(tab.page.get_by_role("tooltip")).to_contain_text("site: <img src=x>")
    expect(bar).to_have_attribute("fill", "rgb(179,98,0)")

    tab.page.set_viewport_size({"width": 500, "height": 720})
    expect(tab.page.locator("#chart svg")).to_have_attribute("width", "500")
    tab.page.emulate_media(color_scheme="dark")
    expect(bar).to_have_attribute("fill", "rgb(255,200,87)")


def test_a_chart_fetches_nothing(tab):
    asked = []
    tab.page.on("request", lambda request: asked.append(request.url))
    tab.wait_for(DRAW, BARS | {"data": {"url": "rows.json"}})
    assert asked
    assert not [url for url in asked if "rows.json" in url]


def test_exports_stand_alone_and_can_show_land(tab):
    world = {"data": {"name": "land"}, "mark": "geoshape", "projection": {"type": "equalEarth"}}
    svg = tab.wait_for("(spec) => charts.chartToSvg(spec)", world)
    assert max(len(node.get("d", "")) for node in ElementTree.fromstring(svg).iter()) > 10_000
    png = bytes(tab.wait_for("async (spec) => [...(await charts.chartToPng(spec))]", BARS))
    assert png.startswith(b"\x89PNG")
    assert int.from_bytes(png[16:20]) == 1440


def test_a_long_layout_pauses_between_vegas_steps(tab):
    """vega-view.js wraps a method that Vega does not promise. This fails if a new Vega moves it."""
    pauses = tab.wait_for(
        """async (spec) => {
          await charts.chartToSvg(spec);
          const [now, post] = [performance.now, MessagePort.prototype.postMessage];
          let [clockMs, pauses] = [now.call(performance), 0];
          performance.now = () => (clockMs += 1000);
          MessagePort.prototype.postMessage = function (...given) {
            pauses++;
            post.apply(this, given);
          };
          await charts.chartToSvg(spec);
          [performance.now, MessagePort.prototype.postMessage] = [now, post];
          return pauses;
        }""",
        BARS,
    )
    assert pauses > 20

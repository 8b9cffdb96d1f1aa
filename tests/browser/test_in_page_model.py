"""wllama and llama.cpp themselves, on a model of a few kilobytes.

A picked file's task, in a later visit with no server, is in test_offline_console.py.
"""

import pytest

from browser.hands import expect, press
from scripted.gguf_model import write_model
from subpoint.views.pages.in_page import OFFERED


@pytest.fixture
def gguf(tmp_path):
    return write_model(tmp_path / "tiny.gguf")


def choose_provider(page):
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Provider").select_option(label="Inside this page")


def pick(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a GGUF file").press("Enter")
    chooser.value.set_files(path)


def test_the_hub_is_asked_only_by_the_button_and_a_failure_leaves_nothing(console, gguf):
    page, asked = console.page, []
    page.context.route(OFFERED.url, lambda route: asked.append(route))
    kept, outcome = page.locator("dt:text('Models') + dd"), page.locator("#model-arrived")
    download = page.get_by_role("button", name="huggingface.co (1.9 GB, Apache 2.0 licence)")

    def request():
        with page.expect_request(OFFERED.url):
            download.click()
        expect(page.locator("#model-arrival")).to_contain_text("Downloading")
        return asked.pop()

    choose_provider(page)
    expect(page.get_by_text("Slow here")).to_be_visible()
    expect(download).to_have_count(0)
    # The page is told of a GPU. The engine's worker finds none, and takes the processor.
    page.evaluate(
        """() => {
          const adapter = { features: new Set(["shader-f16"]), info: {} };
          const gpu = { requestAdapter: async () => adapter };
          Object.defineProperty(navigator, "gpu", { value: gpu, configurable: true });
          location.assign("#/");
        }"""
    )
    choose_provider(page)
    expect(download).to_be_visible()
    assert not asked
    console.profile.allow(OFFERED.url)
    request()
    press(page, "Cancel")
    cors = {"Access-Control-Allow-Origin": "*"}
    request().fulfill(status=503, headers=cors)
    expect(outcome).to_contain_text("The hub answered 503")
    expect(kept).to_have_text("None")

    cut = gguf.with_name("cut.gguf")
    cut.write_bytes(gguf.read_bytes()[:20_000])
    pick(page, cut)
    expect(outcome).to_contain_text("cut.gguf could not be loaded")
    expect(page.get_by_role("link", name="Connect a model")).to_be_visible()

    # Under this name it gets our template for SmolLM, by which llama.cpp must read its call.
    request().fulfill(path=gguf, headers=cors)
    expect(outcome).to_contain_text("Loaded")
    press(page, "Connect")
    expect(page.locator(".insight.good")).to_contain_text("Connected")

    # The next test has this page too.
    page.evaluate("() => delete navigator.gpu")
    press(page, "Remove cut.gguf")
    expect(kept).not_to_contain_text("cut.gguf")
    press(page, "Remove ")
    expect(kept).to_have_text("None")

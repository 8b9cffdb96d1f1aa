"""The part of Settings for a model inside the page: getting its file, and removing it."""

import asyncio
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from subpoint.assistant.in_page import load
from subpoint.core.errors import InputError, SubpointError, UnavailableError
from subpoint.views.page import Page, action, painter
from subpoint.views.rendering import render, size_text

if TYPE_CHECKING:
    from subpoint.assistant.connection import Diagnosis

_LARGEST_BYTES = 2**31
_SPLIT = re.compile(r"-\d{5}-of-\d{5}\.gguf$")


class HubModel(NamedTuple):
    """The model that the page offers to download, and where its file is."""

    label: str = "SmolLM3-3B"
    licence: str = "Apache 2.0"
    hub: str = "huggingface.co"
    repository: str = "ggml-org/SmolLM3-3B-GGUF"
    revision: str = "4965cb60b150737b68a0408c36aeefb65078f894"
    name: str = "SmolLM3-Q4_K_M.gguf"
    size: int = 1_915_305_312

    @property
    def url(self) -> str:
        return f"https://{self.hub}/{self.repository}/resolve/{self.revision}/{self.name}"


OFFERED = HubModel()


@dataclass
class _Arrival:
    """A model on its way in. It stays when it has ended, to say how."""

    name: str
    size: int
    url: str | None
    done: int = 0
    is_kept: bool = False
    problem: str = ""
    task: "asyncio.Task[None] | None" = None


@dataclass
class ModelState:
    """This is the state of the part of Settings that chooses and connects a model."""

    preset: str | None = None
    """The provider that is chosen in the form but not yet connected, or "" for another address."""
    connecting: "asyncio.Task[None] | None" = None
    diagnosis: "Diagnosis | None" = None
    arrival: _Arrival | None = None


async def in_page_section(page: Page, *, is_shown: bool) -> dict[str, Any]:
    """Return what the templates show of models inside the page, whatever the provider."""
    return {
        "files": await page.screen.ask("modelFiles") or [],
        "browser": await page.screen.ask("modelAbilities") if is_shown else None,
        "offered": OFFERED,
        "arrival": page.state(ModelState).arrival,
    }


@painter
async def model_activity(page: Page) -> None:
    """Show what the in-page model is doing, and unload any model that is no longer in use."""
    activity = page.model_activity
    if page.is_stale("model activity", activity):
        page.show("model-activity", render("model-activity.html", activity=activity))
    settings = page.workbench.settings
    in_use = settings.model if settings.provider == "in-page" else ""
    if page.is_stale("model in use", in_use):
        page.screen.send("unloadModel", in_use)


@action
async def download_model(page: Page) -> None:
    arrival = page.state(ModelState).arrival
    if not (arrival and arrival.task and arrival.url):
        await _begin(page, _Arrival(OFFERED.name, OFFERED.size, OFFERED.url))


@action
async def take_model_file(page: Page, name: str, size: int, start: str) -> None:
    """Check a picked model file by its name, size in bytes and first letters, and take it in."""
    if start != "GGUF":
        raise InputError(f"{name} is not a GGUF file, which is the format that llama.cpp reads.")
    if _SPLIT.search(name):
        raise InputError(f"{name} is one part of a split model. Choose a model in a single file.")
    if size > _LARGEST_BYTES:
        raise InputError(
            f"{name} has {size / 1e9:.2f} GB, and a model inside the page may have "
            f"{_LARGEST_BYTES // 10**7 / 100} GB at most. Choose a smaller one, or run it in "
            "Ollama."
        )
    await _begin(page, _Arrival(name, size, None))


async def _begin(page: Page, arrival: _Arrival) -> None:
    """Start to copy a model's file into the browser, if there is room for it."""
    _end_arrival(page)
    # A nearly full origin could not save the library either.
    storage = await page.screen.ask("storage")
    if storage["quota"] and arrival.size > (free := storage["quota"] - storage["usage"]):
        raise InputError(
            f"{arrival.name} needs {size_text(arrival.size)}, and this browser gives the page "
            f"{size_text(free)} more. Free some disk space, or leave a private window."
        )
    page.state(ModelState).arrival = arrival
    arrival.task = page.in_background(_arrive(page, arrival))
    page.refresh_tab()


async def _arrive(page: Page, arrival: _Arrival) -> None:
    """Keep and load a model, and then connect to it, unless another was connected meanwhile."""
    address = page.workbench.settings.base_url
    changes = {"provider": "in-page", "model": arrival.name}
    try:
        await page.screen.ask("keepModel", {"name": arrival.name, "url": arrival.url})
        arrival.is_kept = True
        page.refresh_tab()
        # A model of the same name may be loaded, from the file that this one replaced.
        await page.screen.ask("unloadModel", "")
        await load(page.screen, page.workbench.settings.changed(changes))
        if page.workbench.settings.base_url == address:
            page.state(ModelState).preset = None
            await page.workbench.configure(changes)
        else:
            page.screen.send("unloadModel", "")
    except UnavailableError as error:
        failed = "downloaded" if arrival.url else "copied"
        check = "the connection and the free disk space" if arrival.url else "the free disk space"
        arrival.problem = f"{arrival.name} could not be {failed}: “{error}” Check {check}."
    except SubpointError as error:
        arrival.problem = str(error)
    arrival.task = None
    page.state(ModelState).diagnosis = None
    page.refresh_tab()


@action
async def model_file_progress(page: Page, done: int) -> None:
    if arrival := page.state(ModelState).arrival:
        arrival.done = done
        page.refresh_tab()


@action
async def cancel_model(page: Page) -> None:
    _end_arrival(page)
    page.screen.send("focus", "pick-model")


def _end_arrival(page: Page) -> None:
    """Stop taking in a model's file, and unload the model if the file was already kept."""
    state = page.state(ModelState)
    arrival, state.arrival = state.arrival, None
    if arrival and arrival.task:
        arrival.task.cancel()
        page.screen.send("stopKeepingModel")
        if arrival.is_kept:
            page.screen.send("unloadModel", "")
    page.refresh_tab()


@action
async def remove_model(page: Page, name: str) -> None:
    """Delete a model's file from this browser, and deselect it if it was in use."""
    arrival, settings = page.state(ModelState).arrival, page.workbench.settings
    if arrival and arrival.name == name:
        _end_arrival(page)
    await page.screen.ask("removeModel", name)
    page.refresh_tab()
    page.toast(f"{name} is gone from this browser.")
    if (settings.provider, settings.model) == ("in-page", name):
        await page.workbench.configure({"model": ""})

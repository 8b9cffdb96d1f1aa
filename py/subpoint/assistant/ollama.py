"""What Ollama does without a word: it drops what does not fit, and ignores a model's sampling."""

import re
from contextlib import suppress

from subpoint.assistant.providers.failures import ProviderError, SilenceError
from subpoint.assistant.server import Server

_SMALLEST_DEFAULT_TOKENS = 4096
_UNANSWERED = (ProviderError, KeyError, TypeError, AttributeError, ValueError)


async def context_tokens(server: Server, model: str) -> int | None:
    """Return the model's context size, or None for a cloud model that states none."""
    try:
        if tokens := await _while_loaded(server, model):
            return tokens
        shown = {}
        with suppress(*_UNANSWERED):
            shown = await server.json(f"{server.origin}/api/show", {"model": model})
        if shown.get("remote_host") or model.endswith(("-cloud", ":cloud")):
            # A cloud model is never loaded here, and always has its whole context.
            facts = shown.get("model_info") or {}
            return next((int(facts[k]) for k in facts if k.endswith(".context_length")), None)
        # The size depends on the server's settings and memory. An empty prompt only loads.
        await server.json(f"{server.origin}/api/generate", {"model": model, "stream": False})
        return await _while_loaded(server, model) or _SMALLEST_DEFAULT_TOKENS
    except SilenceError:
        raise
    except _UNANSWERED:
        return _SMALLEST_DEFAULT_TOKENS


async def sampling(server: Server, model: str) -> dict[str, float]:
    """Return the Modelfile's temperature and top_p, which Ollama's `/v1` would replace with 1.

    At a temperature of 1, a small model invents dates and garbles its calls.
    """
    stated = []
    with suppress(*_UNANSWERED):
        shown = await server.json(f"{server.origin}/api/show", {"model": model})
        stated = re.findall(r"(?m)^(temperature|top_p) +(\d+\.?\d*) *$", shown["parameters"])
    return {"temperature": 0.0} | {name: float(value) for name, value in stated}


async def _while_loaded(server: Server, model: str) -> int | None:
    """Return a model's context size if Ollama has it loaded, and otherwise None."""
    for loaded in (await server.json(f"{server.origin}/api/ps"))["models"] or ():
        if loaded["name"].removesuffix(":latest").lower() == model.removesuffix(":latest").lower():
            return int(loaded["context_length"])
    return None

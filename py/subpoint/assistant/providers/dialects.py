"""How servers of one wire format differ.

A model's name tells most of it. Behind an alias or a proxy, the first refusal tells the rest.
"""

import re
from dataclasses import replace
from typing import Any

from subpoint.assistant.providers.adapter import Adapter
from subpoint.assistant.providers.anthropic import Messages
from subpoint.assistant.providers.chat import ChatCompletions
from subpoint.assistant.providers.marks import ANTHROPIC_MARK, OPENAI_MARK
from subpoint.assistant.providers.responses import Responses
from subpoint.library.settings import Settings

_ALTERNATING = re.compile(r"mistral|mixtral|(mini|dev|magi|code)stral|pixtral")
_GPT = re.compile(r"\bgpt-(\d)(?:\.(\d+))?(?!\d)")
_FIRST_GPT_WITH_BREAKPOINTS = (5, 6)
_MOST_OUTPUT = re.compile(r"max_tokens: \d+ > (\d+)")
# What a refusal says, and the adapter's fields that avoid it.
_REMEDIES: dict[str, dict[str, Any]] = {
    r"(?i)must alternate|role .{1,3}user.{1,3} after": {"alternates_roles": True},
    r"reasoning_content.{0,60}(passed back|missing)": {"needs_reasoning": True},
    r"reasoning.{0,30}(unsupported|not permitted)|bound to a different conv": {
        "returns_reasoning": False
    },
    r"cache_control|prompt_cache_": {"cache_mark": None},
    r"should be non-empty for OBJECT": {"objects_as_text": True},
    r"Invalid content part type: file": {"pdf_as_image": True},
}


def adapter_for(settings: Settings) -> Adapter:
    """Return the adapter for a provider, with the quirks that the model's name tells."""
    model = settings.model.lower()
    gpt = _GPT.search(model)
    has_breakpoints = gpt and (int(gpt[1]), int(gpt[2] or 0)) >= _FIRST_GPT_WITH_BREAKPOINTS
    mark = OPENAI_MARK if has_breakpoints else None
    if settings.provider == "openai-responses":
        return Responses(cache_mark=mark)
    if settings.provider == "anthropic":
        # Some servers refuse a limit that, with the prompt, is over their context.
        tokens = settings.context_tokens
        return Messages(min(max(tokens // 4, 8_192), 64_000)) if tokens else Messages()
    is_claude = "claude" in model
    return ChatCompletions(
        alternates_roles=bool(_ALTERNATING.search(model)),
        cache_mark=ANTHROPIC_MARK if is_claude else mark,
        returns_reasoning=not is_claude,
        needs_reasoning="api.deepseek.com" in settings.base_url,
        objects_as_text="gemini" in model,
        pdf_as_image=model.startswith(("gemini", "models/gemini")),
    )


def adapted_to(adapter: Any, refusal: str) -> Adapter | None:
    """Return an adapter whose requests avoid this refusal, if there is one."""
    changes: dict[str, Any] = {}
    for pattern, remedy in _REMEDIES.items():
        if re.search(pattern, refusal):
            changes |= remedy
    if most := _MOST_OUTPUT.search(refusal):
        changes["max_tokens"] = int(most[1])
    known = {name: value for name, value in changes.items() if hasattr(adapter, name)}
    adapted: Adapter = replace(adapter, **known)
    return adapted if adapted != adapter else None

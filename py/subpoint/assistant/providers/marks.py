"""Cache breakpoints. The snapshot changes in every round, so the cached prefix ends before it."""

from collections.abc import Sequence

from subpoint.assistant.messages import Wire

ANTHROPIC_MARK: Wire = {"cache_control": {"type": "ephemeral"}}
OPENAI_MARK: Wire = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def with_breakpoints(messages: Sequence[Wire], mark: Wire, text_type: str) -> list[Wire]:
    """Mark for the cache where this request's history ends, and where the last one's did.

    OpenAI looks for a cached prefix only at a breakpoint, so the earlier one must be given again.
    """
    marked = list(messages)
    is_ours = [
        message.get("role") in ("user", "tool") or "output" in message for message in marked[:-1]
    ]
    ends = [at for at, ours in enumerate(is_ours) if ours and not any(is_ours[at + 1 : at + 2])]
    for at in ends[-2:]:
        key = "output" if "output" in marked[at] else "content"
        *parts, last = as_parts(marked[at][key], text_type)
        marked[at] = marked[at] | {key: [*parts, last | mark]}
    return marked


def as_parts(content: str | list[Wire], text_type: str = "text") -> list[Wire]:
    return [{"type": text_type, "text": content}] if isinstance(content, str) else content

"""A model that follows a script, behind a server as strict as the real ones."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from itertools import count

from scripted.rules import CHECKS
from scripted.streams import EVENTS, OVERLOADED, encode

PROVIDERS = ["openai-compatible", "openai-responses", "anthropic"]
_JOINS = re.compile(r"(?<=asked about them\.\])\n\n|\n\n(?=<\w+>\n)")


@dataclass
class Say:
    """`fault` is "cut", "overloaded" or "stall", and strikes before the stream's last events."""

    text: str = ""
    calls: list = field(default_factory=list)
    fault: str = ""


def use(tool, /, **arguments):
    return Say(calls=[(tool, arguments)])


@dataclass
class Served:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    stalls: bool = False

    def header(self, name):
        return self.headers.get(name)

    async def chunks(self):
        # An odd size cuts lines and characters in two.
        for at in range(0, len(self.body), 61):
            yield self.body[at : at + 61]
        if self.stalls:
            await asyncio.sleep(3600)


def refuse(status, message, **headers):
    body = json.dumps({"error": {"message": message}}).encode()
    return Served(status, body, {name.replace("_", "-"): v for name, v in headers.items()})


def chat_stream(*deltas, finish="stop", **more):
    events = [{"choices": [{"delta": delta}], **more} for delta in deltas]
    return Served(body=encode([*events, {"choices": [{"finish_reason": finish}]}]))


def fragment(name="", arguments="", **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


class ScriptedModel:
    """Also a transport. A step is a text, a `Say`, a `Served`, or a function of the request."""

    def __init__(self):
        self.script = []
        self.requests = []
        self.raw_requests = []
        self.headers = []
        self.violations = []
        self.maker = lambda body: None
        """One of `scripted.makers`."""
        self.pages = {"/v1/models": {"data": [{"id": "scripted"}]}}
        self._ids = count()

    def serve(self, method, path, headers, data):
        if method == "GET" or path.startswith("/api/"):
            page = self.pages.get(path.partition("?")[0])
            page = page() if callable(page) else page
            if isinstance(page, Served):
                return page
            return Served(body=json.dumps(page).encode()) if page else refuse(404, "Not found")
        wire, body = path.rpartition("/")[2], json.loads(data)
        self.requests.append(body)
        self.raw_requests.append(data)
        self.headers.append({name.lower(): value for name, value in headers.items()})
        try:
            CHECKS[wire](body, self.headers[-1])
            self.maker(body)
        except (ValueError, KeyError) as violation:
            self.violations.append(repr(violation))
            return refuse(400, repr(violation))
        step = self.script.pop(0) if self.script else "Done."
        step = step(body) if callable(step) else step
        if isinstance(step, Served):
            return step
        say = Say(step) if isinstance(step, str) else step
        calls = [
            (f"id_{next(self._ids)}", name, given if isinstance(given, str) else json.dumps(given))
            for name, given in say.calls
        ]
        events = list(EVENTS[wire](say.text, calls))
        if say.fault:
            events[-1:] = [OVERLOADED[wire]] * (say.fault == "overloaded")
        done = b"data: [DONE]\n\n" * (wire == "completions" and not say.fault)
        return Served(body=encode(events) + done, stalls=say.fault == "stall")

    @asynccontextmanager
    async def open(self, method, url, headers, body=None):
        await asyncio.sleep(0)
        yield self.serve(method, "/" + url.split("/", 3)[3], headers, body)


def apart(request):
    """Its messages, with the trim notice and the snapshot parted from those that they joined."""
    messages = []
    for each in request.get("messages") or request["input"]:
        if each.get("role") == "user" and isinstance(each["content"], str):
            messages += [each | {"content": text} for text in _JOINS.split(each["content"])]
        else:
            messages.append(each)
    return messages


def pieces_of(request):
    """Return a request's conversation in order, as (kind, text), whatever its wire format."""
    found = []
    for item in apart(request):
        kind, content = item.get("role") or item["type"], item.get("content") or []
        if kind in ("tool", "function_call_output"):
            result = item.get("output") or content
            found.append(("result", result if isinstance(result, str) else result[0]["text"]))
            continue
        for part in [{"text": content}] if isinstance(content, str) else content:
            if "text" in part and kind != "system":
                found.append((kind, part["text"]))
            elif part.get("type") == "tool_result":
                found.append(("result", part["content"]))
            elif "type" in part:
                found.append(
                    ("call", part["name"]) if "input" in part else ("file", json.dumps(part))
                )
        found += [("call", call["function"]["name"]) for call in item.get("tool_calls", ())]
        found += [("call", item["name"])] if kind == "function_call" else []
    return found


def history_bytes(request):
    """Of all messages but the instructions and the snapshot, as sent."""
    messages = [m for m in apart(request) if m.get("role") != "system"]
    last = messages.pop()
    if isinstance(last["content"], list) and last["content"][:-1]:
        messages.append(last | {"content": last["content"][:-1]})
    return len(json.dumps(messages, ensure_ascii=False, separators=(",", ":")).encode())


def snapshot_of(request):
    return json.loads(pieces_of(request)[-1][1].split("<scene_snapshot>\n")[1].split("\n")[0])


def results_of(request):
    return [json.loads(text) for kind, text in pieces_of(request) if kind == "result"]


def tool_names(request):
    return [tool.get("function", tool)["name"] for tool in request["tools"]]

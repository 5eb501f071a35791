"""A loopback OpenAI-compatible provider that answers grading prompts, and misbehaves on request.

    with Provider() as provider:              # or: python -m tests.support.provider --port N --delay S
        os.environ.update(provider.env)       # then grade with any model named openai/...
        provider.respond = in_turn(fault(429, retry_after=1), "no verdict here", verdict)

By default it gives the top level, yes, or the first label. Markers in the output change that: `[bad]` gives the lowest
level, no, or the last label; `[score N]` gives level N; `[broken]` gives prose. Of a pair, the better output wins.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import math
import re
import threading
from dataclasses import dataclass, field

KEY = "sk-loopback-0123456789abcdef"
_STRING = r'"(?:[^"\\]|\\.)*"'
_SLOT = re.compile(rf'({_STRING}): {{"reason": "\.\.\.", "score": <((?:{_STRING}|[^">])*)>}}')
_TOKEN = re.compile(r'(?<="score": )-?\w+|(?<="score": ")\w+|.{1,4}?(?="score")|"score": "?|.', re.DOTALL)


@dataclass
class Call:
    """One request, as the provider received it."""

    body: dict
    headers: dict
    path: str

    @property
    def model(self):
        return self.body.get("model")

    @property
    def texts(self):
        contents = [message.get("content") or "" for message in self.body["messages"]]
        return [text if isinstance(text, str) else "".join(part["text"] for part in text) for text in contents]

    @property
    def prompt(self):
        return "\n".join(self.texts)

    def field(self, name):
        """The text of one of the item's fields (input, output, output_a, output_b...), or None."""
        for text in self.texts[1:]:
            if found := re.search(rf"^<({name}-\w+)>\n(.*)\n</\1>$", text, re.DOTALL | re.MULTILINE):
                return found[2]
        return None

    @property
    def criteria(self):
        """Each criterion asked about, with its answers from best to worst. Empty if this is no grading prompt."""
        return {json.loads(name): _answers(slot) for name, slot in _SLOT.findall(self.texts[0].rpartition("\n")[2])}


@dataclass
class Reply:
    """What `respond` returns. A plain string or None is short for Reply(content), a dict for its JSON."""

    content: str | None = None
    finish_reason: str = "stop"
    tokens: list | None = None
    """Pairs of a token and its alternatives' probabilities."""
    message: dict = field(default_factory=dict)
    """More fields of the message, such as `tool_calls` or `refusal`."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None
    """Sent in place of the whole body."""
    delay: float = 0


def verdict(call):
    """The default answer."""
    if not (criteria := call.criteria):
        return "Hello from the loopback provider."
    outputs = [text for name in ("output", "output_a", "output_b") if (text := call.field(name)) is not None]
    if any("[broken]" in output for output in outputs):
        return "I would rather not say."
    return {name: {"reason": "As marked.", "score": _choose(answers, outputs)} for name, answers in criteria.items()}


def scores(**levels):
    """A well-formed reply with these scores."""
    return json.dumps({name: {"reason": "As scripted.", "score": level} for name, level in levels.items()})


def fault(status, message="Something went wrong.", *, retry_after=None, code=None):
    body = {"error": {"message": message, "type": "error", "param": None, "code": code}}
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return Reply(status=status, headers=headers, raw=json.dumps(body).encode())


def hang(seconds=3600):
    return Reply("Too late.", delay=seconds)


def cut_off(content):
    return Reply(content, finish_reason="length")


def with_probabilities(content, *alternatives):
    """A reply with token probabilities: one {token: probability} for each score, in order. The rest are certain."""
    remaining, tokens = iter(alternatives), []
    for token in _TOKEN.findall(content):
        is_score = bool(tokens) and tokens[-1][0].startswith('"score": ')
        tokens.append((token, next(remaining, None) if is_score else None))
    merged = []
    for certain, group in itertools.groupby(tokens, key=lambda pair: pair[1] is None):
        if certain:  # about as many tokens as a real model would use
            merged += [(piece, {piece: 1.0}) for piece in re.findall(r"\w+|\W+", "".join(text for text, _ in group))]
        else:
            merged += group
    return Reply(content, tokens=merged)


def in_turn(*replies):
    """Give each reply (or function of the call) once, and the last from then on."""
    turns = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda call: reply(call) if callable(reply := next(turns)) else reply


def rejecting(*parameters, otherwise=verdict):
    """Answer 400 to a request that has one of these parameters."""

    def respond(call):
        named = [name for name in parameters if name in call.body]
        return fault(400, f"Unsupported parameter: '{named[0]}'.") if named else otherwise(call)

    return respond


class Provider:
    def __init__(self, respond=verdict, *, delay=0.0, logprobs=False, port=0, record=True):
        self.respond, self.delay, self.logprobs, self.port, self.record = respond, delay, logprobs, port, record
        self.calls = []
        self.in_flight = self.most_in_flight = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def env(self):
        return {"OPENAI_API_BASE": self.url, "OPENAI_API_KEY": KEY}

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self.serve(ready.set)), daemon=True)
        self._thread.start()
        if not ready.wait(30):
            raise RuntimeError("the provider did not start")
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def serve(self, on_ready):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._converse, "127.0.0.1", self.port, backlog=2048)
        self.port = server.sockets[0].getsockname()[1]
        on_ready()
        await self._stop.wait()
        server.close()

    async def _converse(self, reader, writer):
        ended = contextlib.suppress(asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError)
        with ended, contextlib.closing(writer):
            while True:
                request, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                writer.write(await self._answer(Call(json.loads(body or "{}"), headers, request.split()[1])))

    async def _answer(self, call):
        if "messages" not in call.body:
            return _http(fault(404), call)
        if self.record:
            self.calls.append(call)
        reply = self.respond(call)
        if not isinstance(reply, Reply):
            content = json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply
            wanted = self.logprobs and content and call.body.get("logprobs")
            reply = with_probabilities(content, *_nearly_sure(content, call)) if wanted else Reply(content)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        if wait := self.delay + reply.delay:
            await asyncio.sleep(wait)
        self.in_flight -= 1
        return _http(reply, call)


def _answers(slot):
    if ends := re.match(r"(-?\d+) to (-?\d+)", slot):
        return list(range(int(ends[2]), int(ends[1]) - 1, -1))
    return [json.loads(answer) for answer in re.findall(rf"{_STRING}|true|false", slot) if answer != '"not_applicable"']


def _marked(output):
    return int(found[1]) if (found := re.search(r"\[score (-?\d+)\]", output)) else None


def _choose(answers, outputs):
    if len(outputs) == 2:
        first, second = (-math.inf if "[bad]" in output else _marked(output) or math.inf for output in outputs)
        return "tie" if first == second else "a" if first > second else "b"
    if type(answers[0]) is int and (level := _marked(outputs[0])) is not None:
        return level
    return answers[-1] if "[bad]" in outputs[0] else answers[0]


def _nearly_sure(content, call):
    """0.9 on each score given and 0.1 on its neighbour."""
    with contextlib.suppress(ValueError, LookupError, TypeError):
        for name, answer in json.loads(content).items():
            answers = call.criteria[name]
            levels = answer["score"], answers[abs(answers.index(answer["score"]) - 1)]
            yield dict(zip((json.dumps(level).strip('"') for level in levels), (0.9, 0.1), strict=True))


def _completion(reply, call):
    choice = {
        "index": 0,
        "finish_reason": reply.finish_reason,
        "message": {"role": "assistant", "content": reply.content, **reply.message},
    }
    if reply.tokens:
        choice["logprobs"] = {"content": [_token(token, chances) for token, chances in reply.tokens]}
    read, written = len(call.prompt) // 4, len(reply.content or "") // 4
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": call.model,
        "choices": [choice],
        "usage": usage,
    }


def _token(token, chances):
    top = [{"token": text, "logprob": math.log(chance), "bytes": None} for text, chance in chances.items()]
    return {"token": token, "logprob": math.log(chances.get(token, 1e-9)), "bytes": None, "top_logprobs": top}


def _http(reply, call):
    body = json.dumps(_completion(reply, call)).encode() if reply.raw is None else reply.raw
    headers = {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {reply.status} Status\r\n{lines}\r\n".encode() + body


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve a loopback OpenAI-compatible provider.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0.0, help="seconds before each reply")
    parser.add_argument("--logprobs", action="store_true", help="give token probabilities when asked")
    provider = Provider(**vars(parser.parse_args()), record=False)
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(provider.serve(lambda: print(provider.url, flush=True)))

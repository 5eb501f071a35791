"""The loopback provider, passing every item at once, in each tool's own format and with the same reason."""

import argparse
import asyncio
import json
import math
import re
from functools import cache

from tests.support.provider import Call, Provider, Reply

REASON = (
    "The reply explains that the second charge is a temporary hold and says when it will lapse, "
    "which answers the question fully and politely."
)
CHANCES = (0.9, 0.07, 0.02, 0.007, 0.003)


def respond(call: Call, *, probabilities: bool) -> Reply:
    if "tools" in call.body:  # autoevals
        function = {"name": "select_choice", "arguments": json.dumps({"reasons": REASON, "choice": "5"})}
        return Reply(
            None, "tool_calls", message={"tool_calls": [{"id": "1", "type": "function", "function": function}]}
        )
    if "GRADE:" in call.prompt:  # Inspect
        return Reply(f"{REASON}\nGRADE: C")
    schema = call.body.get("response_format", {}).get("json_schema", {}).get("schema", {})
    if schema and "score" not in schema["properties"]:  # we, and bare litellm
        content = json.dumps({name: {"reason": REASON, "score": 5} for name in schema["properties"]})
    elif "logprobs" in call.body or schema:  # DeepEval
        content = json.dumps({"reason": REASON, "score": 9})
    else:  # promptfoo
        content = json.dumps({"reason": REASON, "pass": True, "score": 1})
    if probabilities and call.body.get("logprobs"):
        return Reply(raw=with_every_token(content, call.model))
    return Reply(content)


@cache
def with_every_token(content: str, model: str) -> bytes:
    """As OpenAI sends them: five alternatives for each token, each with its bytes."""

    def entry(text: str, chance: float) -> dict:
        return {"token": text, "logprob": math.log(chance), "bytes": list(text.encode())}

    tokens = []
    for text in re.findall(r"\d| ?[a-zA-Z]+|[^\w ]+| ", content):
        others = [str(int(text) - step) for step in range(1, 5)] if text.isdigit() else [" the", " a", " is", " it"]
        alternatives = list(map(entry, [text, *others], CHANCES, strict=True))
        tokens.append(alternatives[0] | {"top_logprobs": alternatives})
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "finish_reason": "stop", "message": message, "logprobs": {"content": tokens}}
    usage = {"prompt_tokens": 600, "completion_tokens": len(tokens), "total_tokens": 600 + len(tokens)}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": model}
    return json.dumps(head | {"choices": [choice], "usage": usage}).encode()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probabilities", action="store_true")
    wanted = parser.parse_args().probabilities
    provider = Provider(lambda call: respond(call, probabilities=wanted), record=False)
    asyncio.run(provider.serve(lambda: print(provider.url, flush=True)))

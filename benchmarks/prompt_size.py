"""Calls and prompt characters for four criteria, beside autoevals on the same criteria and items.

    python -m benchmarks.prompt_size [--peer-python PYTHON]    # a Python that has autoevals; by default this one

Both tools call a loopback provider, and what it receives is counted.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys

from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.bench import Bench
from judge.settings import Settings
from tests.support.provider import Call, Provider, Reply

MODEL = "gpt-4o-mini"
ITEMS = 20
CRITERIA = {
    "accuracy": (
        "Is everything in the reply correct?",
        "Wrong",
        "Right but leaves something out",
        "Right and complete",
    ),
    "relevance": ("Does the reply address what was asked?", "Off topic", "Partly", "Fully"),
    "clarity": ("Is the reply easy to follow?", "Confusing", "Clear with some effort", "Clear at once"),
    "tone": ("Is the tone right for a customer?", "Rude", "Neutral", "Warm and professional"),
}
# The shortest template that shows autoevals' judge what ours sees.
PEER = """
import json, sys
from autoevals import LLMClassifier

model, criteria, items = json.load(sys.stdin)
for name, (question, low, middle, high) in criteria.items():
    template = f"{question}\\n1: {low}\\n3: {middle}\\n5: {high}\\n" + "Input: {{input}}\\nOutput: {{output}}"
    classify = LLMClassifier(name, template, {str(level): (level - 1) / 4 for level in range(1, 6)}, model=model)
    for item in items:
        assert classify(**item).score == 1
"""


def make_items(count: int = ITEMS, mark: str = "") -> list[dict[str, str]]:
    question, answer = "Why was I charged twice this month? ", "The second charge is a hold that lapses in five days. "
    return [{"input": f"{mark}{at} {question * 9}"[:300], "output": (answer * 23)[:1200]} for at in range(count)]


def rubric_of(count: int) -> Rubric:
    criteria = {
        name: {"question": question, "levels": dict(zip((1, 3, 5), levels, strict=True)), "pass_at": 4}
        for name, (question, *levels) in [*CRITERIA.items()][:count]
    }
    return Rubric.model_validate({"name": f"first-{count}", "criteria": criteria})


async def run_ours(items: list[dict[str, str]]) -> None:
    rubric = rubric_of(len(CRITERIA))
    bench = Bench(Settings(models=[f"openai/{MODEL}"]))
    for item in items:
        grade = await bench.grade(rubric, Item.model_validate(item))
        assert grade.passed, grade.error


def select_choice(_: Call) -> Reply:
    function = {"name": "select_choice", "arguments": json.dumps({"reasons": "Fine.", "choice": "5"})}
    return Reply(None, "tool_calls", message={"tool_calls": [{"id": "1", "type": "function", "function": function}]})


def per_item(calls: list[Call]) -> list[float]:
    text = sum(len(text) for call in calls for text in call.texts)
    schemas = sum(len(json.dumps(call.body.get("tools") or call.body["response_format"])) for call in calls)
    return [count / ITEMS for count in (len(calls), text, text + schemas)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=sys.executable)
    peer_python, items = parser.parse_args().peer_python, make_items()
    with Provider() as ours, Provider(select_choice) as theirs:
        os.environ.update(ours.env, OPENAI_BASE_URL=ours.url)
        asyncio.run(run_ours(items))
        subprocess.run(
            [peer_python, "-c", PEER],
            input=json.dumps([MODEL, CRITERIA, items]).encode(),
            env=os.environ | {"OPENAI_BASE_URL": theirs.url},
            check=True,
        )
    print("| Per item | Ours | autoevals | Ratio |\n|---|---|---|---|")
    rows = ("Calls", "Characters in messages", "With the schema or tool definition")
    for row, mine, peer in zip(rows, per_item(ours.calls), per_item(theirs.calls), strict=True):
        print(f"| {row} | {mine:,.0f} | {peer:,.0f} | {mine / peer:.2f} |")


if __name__ == "__main__":
    main()

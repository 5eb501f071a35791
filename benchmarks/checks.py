"""Outputs a second through each check, on one core, for English, Thai and Chinese.

python -m benchmarks.checks [--embeddings]
"""

import json
import sys
import time
from typing import Any

from judge.checks import run_checks
from judge.core.item import Item
from judge.core.rubric import Rubric

CLAUSES = {
    "English": ("North Star Ltd", "The tenant pays the rent on the first day of each month and keeps the flat clean. "),
    "Thai": ("บริษัทดาวเหนือ", "ผู้เช่าต้องชำระค่าเช่าภายในวันแรกของทุกเดือนและดูแลห้องให้สะอาดอยู่เสมอ "),
    "Chinese": ("北星公司", "承租人应在每月第一天支付租金，并保持房屋清洁。"),
}
SCHEMA = {"type": "object", "required": ["tenant", "rent"], "properties": {"rent": {"type": "integer", "minimum": 0}}}
CHECKS: list[dict[str, Any]] = [
    {"type": "exact"},
    {"type": "contains", "field": "tenant"},
    {"type": "regex", "pattern": r'"rent": \d+'},
    {"type": "json"},
    {"type": "json_schema", "schema": SCHEMA},
    {"type": "fields"},
    {"type": "number", "field": "rent", "tolerance": 1},
    {"type": "in_source"},
    {"type": "length", "max": 1000},
    {"type": "length", "name": "length in words", "max": 1000, "unit": "words"},
    {"type": "rouge_l", "min": 0.5},
    {"type": "no_forbidden_tool", "tools": ["refund"]},
]


def leases(tenant: str, clause: str, count: int) -> list[Item]:
    """All different, and right, so that no check can stop early. Outputs have 300 characters, sources 1,000."""
    items = []
    for rent in range(1000, 1000 + count):
        output = json.dumps({"tenant": tenant, "rent": rent, "terms": (clause * 99)[:250]}, ensure_ascii=False)
        source = f"{(clause * 99)[:700]} {tenant}, {rent:,}. {(clause * 99)[:250]}"
        items.append(Item(output=output, reference=output, context=source))
    return items


def rate(check: dict[str, Any], items: list[Item]) -> float:
    checks = Rubric(name="benchmark", checks=[check]).checks
    run_checks(checks, items[0])
    started = time.process_time()
    assert all(run_checks(checks, item)[0].passed for item in items[1:])
    return (len(items) - 1) / (time.process_time() - started)


def main() -> None:
    jobs = [(check, 3000) for check in CHECKS]
    if "--embeddings" in sys.argv:
        jobs.append(({"type": "similarity", "min": 0.3, "value": CLAUSES["English"][1]}, 30))
    print(f"| Check | {' | '.join(CLAUSES)} |\n|---|{'--:|' * len(CLAUSES)}")
    for check, count in jobs:
        rates = (float(f"{rate(check, leases(*wording, count)):.2g}") for wording in CLAUSES.values())
        print(f"| {check.get('name', check['type'])} | {' | '.join(f'{each:,.0f}' for each in rates)} |")


if __name__ == "__main__":
    main()

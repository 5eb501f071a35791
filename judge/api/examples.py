"""Examples for the OpenAPI document. Tests hold them to their schemas."""

from typing import Any

_POLITE = {"polite": {"question": "Is the reply polite?"}}
_ACCURACY = {
    "question": "Is everything in the reply supported by the context?",
    "levels": {"1": "Contradicts the context", "3": "Right but leaves something out", "5": "Right and complete"},
    "pass_at": 4,
}
_RUBRIC = {"name": "support-reply", "criteria": {"accuracy": _ACCURACY, **_POLITE}}
_EDITED = {"name": "support-reply", "criteria": {"accuracy": _ACCURACY | {"pass_at": 5}, **_POLITE}}
_TEXT = {"input": "Where is my refund?", "output": "It takes five days.", "context": "Refunds take five days."}
_ITEM = {"item_id": "ticket-1", **_TEXT, "model": "anthropic/claude-sonnet-4"}
_RUN = {"rubric": "support-reply", "items": [_ITEM]}
_SCORE = {"item_id": "ticket-1", "criterion": "accuracy", "score": 4}


def _measured(*passed: int) -> dict[str, Any]:
    return {"name": "support", "metrics": {"passed": {}}, "cases": {"refund": {"values": {"passed": list(passed)}}}}


BODIES: dict[str, dict[str, Any]] = {
    "PUT /rubrics/{name}": {"A scale and a yes or no": _RUBRIC},
    "POST /grade": {
        "With a stored rubric": {"rubric": "support-reply", **_ITEM},
        "A first try, with the rubric inline": {"rubric": {"name": "first-try", "criteria": _POLITE}, "output": "Hi!"},
    },
    "POST /rubrics/{name}/grades": {"Another judge's score": [_SCORE | {"item_id": "ticket-2", "judge": "gpt-4o"}]},
    "POST /rubrics/{name}/rounds": {"This week's": {"size": 50}},
    "POST /rubrics/{name}/reviews": {"An answer": [_SCORE | {"reviewer": "expert-1", "critique": "No date given."}]},
    "POST /rubrics/{name}/carry-overs": {"After rewording a criterion": {"criterion": "accuracy"}},
    "POST /rubrics/{name}/calibrations": {"For the busiest judge": {}},
    "PUT /rubrics/{name}/calibrations/{calibration_id}/active": {"Withdraw it": {"active": False}},
    "POST /runs": {"With a spending cap": _RUN | {"max_usd": 5}},
    "POST /runs/estimate": {"One item": _RUN},
    "POST /runs/{run_id}/items": {"The second piece": {"items": [_ITEM], "offset": 1000}},
    "POST /runs/{run_id}/resume": {"With a higher cap": {"max_usd": 10, "retry_errors": True}},
    "POST /rubrics/{name}/regrade": {"With a spending cap": {"max_usd": 5}},
    "POST /rubrics/{name}/tasks": {"From any open round": {}},
    "PUT /tasks/{task_id}/answers": {
        "A score and a skip": {"answers": {"accuracy": {"score": 4}, "polite": {"skipped": "cannot_judge"}}}
    },
    "POST /rubrics/{name}/sheets": {"The start of a file, in Base64": {"file_name": "week.xlsx", "data": "UEsDBBQA"}},
    "POST /rubrics/{name}/settlements": {"The last word": _SCORE},
    "POST /rubrics/{name}/flags": {"A complaint": {"item_id": "ticket-1", "note": "The customer wrote again."}},
    "POST /rubrics/{name}/trials/{trial_id}/promote": {"A trial that won": {"force": False}},
    "POST /rubrics/{name}/outcomes": {"What the user did": [{"item_id": "ticket-1", "signal": "downvote"}]},
    "POST /rubrics/{name}/job-costs": {"Of an audit": {"kind": "audit"}},
    "POST /rubrics/{name}/jobs": {"Put an edit on trial": {"kind": "trial", "edit": _EDITED, "max_calls": 200}},
    "POST /drafts/grade": {"An edit": {"rubric": _EDITED, "item": _ITEM}},
    "POST /documents/rubric": {"tone.yaml": "criteria:\n  polite:\n    question: Is the reply polite?\n"},
    "POST /documents/yaml": {"A rubric": _RUBRIC},
    "POST /documents/difference": {"A stricter pass mark": {"before": _RUBRIC, "after": _EDITED}},
    "POST /documents/items": {"items.csv": "id,input,output\nticket-1,Where is my refund?,It takes five days.\n"},
    "POST /rubrics/{name}/documents/scores": {"scores.csv": "id,judge,criterion,score\nticket-1,gpt-4o,accuracy,4\n"},
    "POST /rubrics/{name}/documents/reviews": {"labels.csv": "id,reviewer,accuracy\nticket-1,expert-1,4\n"},
    "POST /suite-runs": {
        "The least that a run holds": {
            "suite": "support",
            "target": "app.py:answer",
            "outcome": "passed",
            "tests": [],
            "measurements": _measured(1, 1, 1),
        }
    },
    "POST /comparisons": {"Two baseline files": {"baseline": _measured(1, 1, 1), "current": _measured(1, 0, 1)}},
    "POST /promptfoo/webhook": {
        "As promptfoo sends it": {
            "output": _TEXT["output"],
            "context": {"prompt": _TEXT["input"], "vars": {"context": _TEXT["context"]}},
        }
    },
    "POST /promptfoo/llm-rubric": {
        "A requirement": {"rubric": "Says how long it takes", "output": _TEXT["output"]},
        "A stored rubric": {"rubric": "support-reply", **_TEXT, "provider": "anthropic:messages:claude-sonnet-4"},
    },
    "POST /keys": {"For CI": {"name": "ci", "role": "caller"}},
    "POST /erasures": {"One item, in every rubric": {"item_ids": ["ticket-2"]}},
}
"""Request bodies, by route and title."""

ANSWERS: dict[str, Any] = {
    "Grade": {
        "id": "5f0c2a9e41b7d3681c90aa17",
        "item_id": "ticket-1",
        "rubric": "support-reply",
        "rubric_version": "3b1f6c0d92ae",
        "judge": "openai/gpt-4o-mini",
        "status": "graded",
        "passed": True,
        "score": 0.9,
        "decided_by": "calibration",
        "criteria": {
            "accuracy": {
                "score": 4,
                "expected": 4.2,
                "probabilities": {"4": 0.8, "5": 0.2},
                "reason": "The five days match the policy.",
                "calibrated": {"score": 3.7, "pass_probability": 0.62},
            },
            "polite": {"score": True, "expected": 1, "reason": "It is brief but civil.", "calibrated": None},
        },
        "cross_model": "other_family",
        "error": None,
    },
    "Estimate": {"value": 0.82, "low": 0.69, "high": 0.9, "n": 50, "method": "wilson", "reason": None},
    "AssertionResult": {"pass": False, "score": 0.0, "reason": "Failed\npolite: no. It blames the customer."},
    "Failure": {"error": {"code": "unknown_rubric", "message": "There is no rubric 'suport-reply'."}},
}
"""Answers, by the name of their schema. Their figures are made up."""

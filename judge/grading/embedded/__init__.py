"""The embedded judge: a small local model that needs no key. Importing it loads no model library."""

from judge.grading.embedded.judge import STARTER_NOTICE, EmbeddedJudge

__all__ = ["STARTER_NOTICE", "EmbeddedJudge"]

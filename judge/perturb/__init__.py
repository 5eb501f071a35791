"""Seeded changes to content that should leave its meaning, or a verdict on it, alone."""

from judge.perturb.content import KINDS, Kind, map_texts, perturb

__all__ = ["KINDS", "Kind", "map_texts", "perturb"]

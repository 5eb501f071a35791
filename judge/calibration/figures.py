"""The figures that a criterion is summarised by. Each is the mean of something between 0 and 1."""

from judge.core.scale import Level, Scale


def figures(scale: Scale) -> dict[str, dict[Level, float]]:
    """What each level counts for, in `mean` and `pass_rate` or in each category's share."""
    if not scale.numeric:
        return {str(label): {level: float(level == label) for level in scale.levels} for label in scale.levels}
    low, high = scale.bounds
    found = {"mean": {level: (scale.number(level) - low) / (high - low) for level in scale.levels}}
    if scale.gates:
        found["pass_rate"] = {level: float(bool(scale.passes(level))) for level in scale.levels}
    return found

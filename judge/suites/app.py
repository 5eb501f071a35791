"""App: what the runner needs of a target, whatever its kind."""

from judge.core.suite import Case
from judge.core.suite_target import Reply


class TargetError(Exception):
    """The target gave no output, which is neither a pass nor a fail."""


class App:
    keeps_time = False
    """It applies the timeout itself, to each attempt, and raises TimeoutError."""

    def can_stage(self, case: Case) -> bool:
        """Whether the case's `fault` reaches the target."""
        return False

    def repeats(self, case: Case, wanted: int) -> int:
        return wanted

    async def answer(self, case: Case, repeat: int, seed: int) -> Reply:
        """Raises TargetError."""
        raise NotImplementedError

    async def aclose(self) -> None:
        pass

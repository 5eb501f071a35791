from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.calibration import Calibration
from judge.core.report import Report


class CalibrationCalls(Calls):
    @call
    async def calibrate(self, rubric: str, judge: str | None = None) -> Calibration:
        """Fit, and activate the fit if it beats what is served on held-out labels."""
        return await self.http.call("POST", path("rubrics", rubric, "calibrations"), Calibration, {"judge": judge})

    @call
    async def calibrations(self, rubric: str) -> list[Calibration]:
        """Every fit, newest first."""
        return await self.http.everything(path("rubrics", rubric, "calibrations"), Calibration)

    @call
    async def set_calibration_active(self, rubric: str, calibration_id: str, active: bool = True) -> Calibration:
        """Roll back to an earlier calibration, or withdraw one."""
        url = path("rubrics", rubric, "calibrations", calibration_id, "active")
        return await self.http.call("PUT", url, Calibration, {"active": active})

    @call
    async def report(self, rubric: str, *, round: str | None = None, judge: str | None = None) -> Report:
        """Agreement and human-corrected quality, for one round or on all labels."""
        return await self.http.call("GET", path("rubrics", rubric, "report"), Report, round=round, judge=judge)

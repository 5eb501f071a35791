from dataclasses import replace

import pytest

from judge.audits.anchors import check_judge, plan_anchors, set_anchors
from judge.audits.drift import check_drift
from judge.core.drift import Anchors, Finding
from judge.core.errors import Conflict
from judge.core.round import Draw
from tests.support.planted import PlantedJudge
from tests.support.simulated import CATEGORY, ORDINAL, PAIR, YES_NO, simulate

EVERY_KIND = pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
HARSH = {"severity": {"expert-1": 0.8}}


def rounds(*weeks, rubric=ORDINAL, counted=True):
    """A round for each set of arguments to `simulate`."""
    return {
        f"w{week}": [
            replace(
                seen,
                draw=Draw(item_id=seen.content_hash, probability=0.1, round_id=f"w{week}"),
                reviews=[r.model_copy(update={"round_id": f"w{week}" if counted else None}) for r in seen.reviews],
            )
            for seen in simulate(rubric, 50, seed=week, **facts)
        ]
        for week, facts in enumerate(weeks)
    }


def causes(drift):
    return [finding.cause for finding in drift.findings if finding.changed]


@EVERY_KIND
def test_quiet_rounds_leave_the_calibration_standing(rubric):
    drift = check_drift(rubric, rounds(*[{}] * 7, rubric=rubric))
    assert (drift.alarm, drift.calibration_holds, drift.action) == (False, True, "none")


@EVERY_KIND
def test_harsher_reviewers_are_named_and_the_calibration_refitted(rubric):
    drift = check_drift(rubric, rounds(*[{}] * 4, *[HARSH] * 3, rubric=rubric))
    assert (causes(drift), drift.reviewers.since) == (["reviewers"], "w4")
    assert (drift.calibration_holds, drift.action) == (False, "refit")


def test_a_change_is_announced_once():
    first = check_drift(ORDINAL, rounds(*[{}] * 4, *[HARSH] * 2))
    assert first.reviewers.shift.high < 0
    later = rounds(*[{}] * 4, *[HARSH] * 3)
    assert check_drift(ORDINAL, later).alarm
    assert not check_drift(ORDINAL, later, previous=first).alarm


def test_worse_outputs_are_not_put_on_the_reviewers():
    drift = check_drift(ORDINAL, rounds(*[{"quality": 0.6}] * 4, *[{"quality": 0.6, "shift": -1}] * 3))
    assert causes(drift) == ["outputs"]
    assert drift.outputs.shift.high < 0
    assert drift.reviewers.changed is None
    assert drift.action == "refit"


def test_unreviewed_items_show_a_small_change_in_the_outputs():
    weeks = rounds({}, {}, {"shift": -0.3})
    assert not check_drift(ORDINAL, weeks).alarm
    for week, shift in enumerate([0, 0, -0.3]):
        weeks[f"w{week}"] += simulate(ORDINAL, 600, seed=50 + week, shift=shift, reviewers=())
    assert causes(check_drift(ORDINAL, weeks)) == ["outputs"]


def test_a_judge_that_stops_following_reviewers_is_noticed_although_no_mean_moves():
    drift = check_drift(ORDINAL, rounds(*[{}] * 5, *[{"quality": 0}] * 3))
    assert drift.calibration_holds is False
    assert "less closely" in drift.summary


def test_a_changed_judge_withdraws_the_calibration_and_blames_nobody_else():
    changed = Finding(cause="judge", changed=True, summary="The judge has changed.")
    drift = check_drift(ORDINAL, rounds(*[{}] * 4, *[{"bias": 1}] * 2), judge=changed)
    assert (causes(drift), drift.action) == (["judge"], "withdraw")


@pytest.mark.parametrize("weeks", [{}, {"w0": []}, rounds({}), rounds({}, {}, HARSH, counted=False)])
def test_too_few_blind_reviews_tell_nothing(weeks):
    drift = check_drift(ORDINAL, weeks)
    assert (drift.reviewers.changed, drift.calibration_holds, drift.alarm) == (None, None, False)


@pytest.mark.anyio
@pytest.mark.parametrize(("faults", "changed"), [({}, False), ({"position": 0.5}, True), ({"stability": 1.5}, True)])
async def test_regrading_fixed_items_shows_a_judge_that_shifts_or_scatters(faults, changed):
    judge = PlantedJudge()
    _, items = await judge.reviewed(ORDINAL, 80)
    anchors = Anchors.model_validate_json((await set_anchors(ORDINAL, items, judge.grade)).model_dump_json())
    assert judge.calls == plan_anchors(ORDINAL, items).judge_calls
    judge.faults = faults
    assert (await check_judge(ORDINAL, anchors, items, judge.grade)).changed is changed


@pytest.mark.anyio
async def test_erased_or_stale_anchors_vouch_for_nothing():
    judge = PlantedJudge()
    _, items = await judge.reviewed(ORDINAL, 20)
    anchors = await set_anchors(ORDINAL, items, judge.grade)
    assert (await check_judge(ORDINAL, anchors, {}, judge.grade)).changed is None
    with pytest.raises(Conflict):
        await check_judge(YES_NO, anchors, items, judge.grade)

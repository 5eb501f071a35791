"""The verdict on a criterion, and the next action, in words for someone who is no statistician."""

from typing import Literal, NamedTuple

from judge.calibration.agreement import Figures
from judge.core.estimate import Estimate
from judge.core.glossary import format_estimate, format_number
from judge.core.report import Slice, Verdict
from judge.language import language_name

FEWEST_ITEMS = 20
FEWEST_FAILURES = 10
FEWEST_GROUPS = 5
UNKNOWN_LANGUAGE = "unknown"
# Each figure must reach its bar, and the low end of its interval the floor.
KAPPA_BAR, KAPPA_FLOOR = 0.6, 0.4
RATE_BAR, RATE_FLOOR = 0.7, 0.5
# Half a level of a scale from 1 to 5.
_BIAS_SHARE_OF_SCALE = 1 / 8
# With an interval this narrow, a figure under its bar is a finding, and no longer a want of reviews.
_SETTLED_WIDTH = 0.1
_FEWEST_SHARED_TO_DOUBT, _FEWEST_SHARED_TO_LOWER_BAR = 10, 30
_MANY_WAIVED = 0.1

_REVIEW_MORE = "Review another round."
_KEEP_WATCH = "Keep reviewing a round each week, to notice any change."
_FIT = "Fit a calibration, and use its scores."
_IMPROVE = "Leave single outputs to people. Sharpen the guidance, or try a stronger judge."


class _Test(NamedTuple):
    outcome: Literal["refuted", "open", "met"]
    finding: str
    action: str = _REVIEW_MORE


def verdict(raw: Figures, calibrated: Figures | None, *, serving: bool) -> Verdict:
    """`calibrated` holds held-out predictions, and `serving` says whether grades already carry them."""
    found, waived = _on_scored(raw, calibrated, serving), raw.reviewed.where(raw.reviewed.waived).items
    if waived <= _MANY_WAIVED * raw.reviewed.items:
        return found
    finding = f"The judge calls {waived:,} of the {raw.reviewed.items:,} outputs that reviewers scored not applicable."
    action = f"Say in the guidance when this criterion applies. {found.action}"
    return Verdict(trust=found.trust, summary=f"{found.summary} {finding}", action=action)


def _on_scored(raw: Figures, calibrated: Figures | None, serving: bool) -> Verdict:
    if (items := raw.comparison.items) < FEWEST_ITEMS:
        summary = f"A verdict needs {FEWEST_ITEMS} outputs with both a review and a judge's score. So far: {items}."
        action = "Review a round of about 50 outputs."
        gradable = raw.reviewed.where(~raw.reviewed.waived).items
        if gradable >= FEWEST_ITEMS or gradable > 2 * items:
            action = "Grade the reviewed outputs with this judge and this version of the rubric."
        return Verdict(trust="too_few_reviews", summary=summary, action=action)
    if (groups := len(set(raw.comparison.ratings.groups))) < FEWEST_GROUPS:
        summary = f"A verdict needs outputs for {FEWEST_GROUPS} different inputs (or groups). So far: {groups}."
        action = "Review outputs for other inputs. If these outputs are independent, give each a group of its own."
        return Verdict(trust="too_few_reviews", summary=summary, action=action)
    found, ceiling = _weigh(raw, calibrated, serving), raw.ceiling
    if found.trusted:
        return _unless_model_labelled(found, raw)
    if ceiling.n >= _FEWEST_SHARED_TO_DOUBT and ceiling.value is not None and ceiling.value < KAPPA_FLOOR:
        summary = f"Reviewers disagree with each other (kappa {ceiling.value:z.2f}), so no judge can match them all."
        action = "Have reviewers discuss outputs that they scored differently, and reword the question or levels."
        return Verdict(trust=found.trust, summary=f"{summary} {found.summary}", action=action)
    return found


def across_languages(overall: Verdict, slices: list[Slice]) -> Verdict:
    """Reviews in one language say nothing about another, so the verdict names the languages that it does not fit."""
    verdicts = {part.name: part.verdict for part in slices if part.verdict}
    if len(verdicts) < 2:
        return overall
    good = [code for code, own in verdicts.items() if own.trusted]
    bad = [code for code, own in verdicts.items() if own.trust == "do_not_trust"]
    unsure = [code for code in verdicts if code not in (*good, *bad, UNKNOWN_LANGUAGE)]
    measured = [part.name for part in slices if part.verdict and not part.too_few]

    if bad and (overall.trust != "do_not_trust" or bad != measured):
        summary = f"Do not trust it in {_listed(bad)}. {verdicts[bad[0]].summary if len(bad) == 1 else ''}".strip()
        if good:
            calibrate = any(verdicts[code].trust == "trust_after_calibration" for code in good)
            summary += f" It can be trusted in {_listed(good)}{', after calibration' * calibrate}."
        action = f"Send outputs in {_listed(bad)} to people, or try a judge that is stronger there."
        return Verdict(trust="do_not_trust", summary=summary, action=action)
    if not overall.trusted:
        return overall
    if not good:
        summary = "All reviews together look good, but no single language has enough of them to show it."
        return Verdict(trust="too_few_reviews", summary=summary, action=f"Review more outputs in {_listed(unsure)}.")
    if overall.trust == "trust" and (repaired := [code for code in good if verdicts[code].trust != "trust"]):
        own = verdicts[repaired[0]]
        overall = own.model_copy(update={"summary": f"In {_listed(repaired[:1])}: {own.summary}"})
    caveat = f" This is not yet shown for {_listed(unsure)}." if unsure else ""
    action = overall.action
    if action != _FIT and (unfitted := [code for code in good if verdicts[code].action == _FIT]):
        action = f"Fit a calibration again: the one in use does not cover {_listed(unfitted)}."
    return overall.model_copy(update={"summary": overall.summary + caveat, "action": action})


def _weigh(raw: Figures, calibrated: Figures | None, serving: bool) -> Verdict:
    kappa_bar = _kappa_bar(raw.ceiling)
    before = _weakest(raw, kappa_bar)
    after = _weakest(calibrated, kappa_bar) if calibrated and calibrated.comparison.items >= FEWEST_ITEMS else None
    if before.outcome == "met" and serving and after and after.outcome == "refuted":
        summary = f"The judge's raw scores can be trusted: it {before.finding} Once calibrated, it {after.finding}"
        return Verdict(trust="trust", summary=summary, action="To catch single bad outputs, grade without calibration.")
    if before.outcome == "met":
        return Verdict(trust="trust", summary=f"The judge {before.finding}", action=_KEEP_WATCH)
    if after and after.outcome == "met":
        shortfall = "fall short" if before.outcome == "refuted" else "are not yet shown to be good enough"
        return Verdict(
            trust="trust_after_calibration",
            summary=f"Raw scores {shortfall}. Once calibrated, the judge {after.finding}",
            action="Use calibrated scores, not raw ones." if serving else _FIT,
        )
    if before.outcome == "open":
        return Verdict(trust="too_few_reviews", summary=f"The judge {before.finding}", action=before.action)
    summary, action = f"The judge {before.finding}", _IMPROVE
    if after and after.outcome == "refuted":
        summary += " Calibration does not close the gap."
    elif after:
        summary += " Calibration may close the gap, but that is not shown yet."
        action = f"{after.action} Until then, leave single outputs to people."
    return Verdict(trust="do_not_trust", summary=summary, action=action)


def _weakest(figures: Figures, kappa_bar: float) -> _Test:
    scale = figures.comparison.scale
    # Pass and fail are the easiest to understand, so they are named first, unless the judge is simply guessing.
    tests = _test_rates(figures) if scale.gates else []
    tests.insert(0 if _is_luck(figures["kappa"]) else len(tests), _test_kappa(figures, kappa_bar))
    if scale.kind == "ordinal":
        tests += _test_bias(figures["bias"], (scale.bounds[1] - scale.bounds[0]) * _BIAS_SHARE_OF_SCALE)
    for outcome in ("refuted", "open"):
        if found := [test for test in tests if test.outcome == outcome]:
            return found[0]
    finding = f"agrees well with reviewers (kappa {format_number(figures['kappa'].value or 0)})"
    if scale.gates:
        finding += f" and catches {_percent(figures['true_negative_rate'])} of the outputs that they fail"
    return _Test("met", f"{finding}.")


def _is_luck(kappa: Estimate) -> bool:
    return kappa.low is not None and kappa.high is not None and kappa.low <= 0 and kappa.high < KAPPA_FLOOR


def _test_kappa(figures: Figures, bar: float) -> _Test:
    kappa = figures["kappa"]
    if kappa.value is None:
        return _Test("open", "and the reviewers gave one answer to everything, which shows no skill either way.")
    if len(set(figures.comparison.ratings.answers)) == 1 and (figures["exact"].value or 0) >= RATE_BAR:
        # Against one constant answer, every judge has a kappa of 0.
        return _Test("open", "mostly agrees, but reviewers gave one answer to everything, which cannot show its skill.")
    outcome = _outcome(kappa, bar, KAPPA_FLOOR)
    if outcome == "refuted":
        how = "no more than luck would" if _is_luck(kappa) else "too loosely"
        return _Test(outcome, f"agrees with reviewers {how}: kappa is {kappa.value:z.2f}, and trust needs {bar:.2f}.")
    return _Test(outcome, f"may or may not agree well enough: kappa is {format_estimate(kappa)}.")


def _test_rates(figures: Figures) -> list[_Test]:
    caught, kept = figures["true_negative_rate"], figures["true_positive_rate"]
    failures = figures.reviewed.failures().items
    catching, keeping = _outcome(caught, RATE_BAR, RATE_FLOOR), _outcome(kept, RATE_BAR, RATE_FLOOR)
    action = "Review more outputs, and include some that you expect to fail."
    if catching == "refuted":
        finding = f"catches only {_percent(caught)} of the outputs that reviewers fail."
    elif failures < FEWEST_FAILURES:
        catching = "open"
        seen = f"only {failures}" if failures else "none"
        finding = f"has not been shown to catch failures: reviewers have failed {seen} of these outputs."
    else:
        finding = f"may or may not catch enough of what reviewers fail: {format_estimate(caught, 'percent')} so far."
    if keeping == "refuted":
        harshness = f"is too harsh: it passes only {_percent(kept)} of the outputs that reviewers pass."
    elif kept.value is None:
        harshness = "has not been shown to pass good outputs: reviewers have passed none of these."
    else:
        harshness = f"has not been shown to pass what reviewers pass: {format_estimate(kept, 'percent')} so far."
    return [_Test(catching, finding, action), _Test(keeping, harshness)]


def _test_bias(bias: Estimate, limit: float) -> list[_Test]:
    if bias.value is None or abs(bias.value) <= limit:
        return []
    certain = bias.low is not None and bias.high is not None and (bias.low > 0 or bias.high < 0)
    finding = (
        f"scores {abs(bias.value):.1f} levels {'higher' if bias.value > 0 else 'lower'} than reviewers on average."
    )
    return [_Test("refuted" if certain else "open", finding)]


def _outcome(figure: Estimate, bar: float, floor: float) -> Literal["refuted", "open", "met"]:
    if figure.value is None or figure.low is None or figure.high is None:
        return "open"
    if figure.value >= bar:
        return "met" if figure.low >= floor else "open"
    return "refuted" if figure.high < bar or figure.high - figure.low <= _SETTLED_WIDTH else "open"


def _kappa_bar(ceiling: Estimate) -> float:
    """A judge need not agree with reviewers better than they do with each other."""
    if ceiling.value is None or ceiling.n < _FEWEST_SHARED_TO_LOWER_BAR:
        return KAPPA_BAR
    return min(KAPPA_BAR, max(KAPPA_FLOOR, ceiling.value))


def _unless_model_labelled(found: Verdict, raw: Figures) -> Verdict:
    if raw.comparison.by_person.mean() > 0.5:
        return found
    summary = "The judge agrees with these labels, but a model made half or more of them. Trust takes people's reviews."
    return Verdict(trust="too_few_reviews", summary=summary, action="Have people review a round, and read its report.")


def _percent(share: Estimate) -> str:
    return format_number(share.value or 0, "percent")


def _listed(codes: list[str]) -> str:
    names = ["text of unknown language" if code == UNKNOWN_LANGUAGE else language_name(code) for code in codes]
    if len(names) > 4:
        names[3:] = [f"{len(names) - 3} other languages"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

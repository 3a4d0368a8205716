"""How often and how fully the subject blinks."""

from typing import TypedDict

from station.exams.measurement import Evidence, Figure, Measurement, median
from station.exams.records import which_test


class BlinkStatistics(TypedDict):
    count: int
    partial_share: float | None
    prompted: bool
    per_minute: float | None
    intervals_s: list[float] | None
    median_interval_s: float | None


class Blinking(TypedDict):
    blink_statistics: BlinkStatistics


def _per_minute(exam: Evidence) -> float | None:
    """An exam begins and ends between blinks, so its two ends together count as one usual gap.

    Only what they last beyond two usual gaps is taken as time without a blink.
    """
    blinks = exam.records["blink"]
    shut_s = sum(blink["end_s"] - blink["start_s"] for blink in blinks)
    gaps_s = [one.end_s - one.start_s for one in exam.stretches if one.after_blink and one.before_blink]
    ends_s = sum(one.end_s - one.start_s for one in exam.stretches) - sum(gaps_s)
    if gaps_s:
        usual_s = (len(blinks) - len(gaps_s)) * sum(gaps_s) / len(gaps_s)
        ends_s = max(usual_s, ends_s - usual_s)
    watched_s = shut_s + sum(gaps_s) + ends_s
    return round(60 * len(blinks) / watched_s, 1) if watched_s else None


def _pool(exam: Evidence) -> Blinking:
    blinks = exam.records["blink"]
    # In the other tests the subject is told when to blink.
    prompted = exam.manifest["prompt_every_s"] is not None or which_test(exam.manifest) != "lipid"
    intervals_s = [round(s.end_s - s.start_s, 3) for s in exam.stretches if s.after_blink and s.before_blink]
    statistics = BlinkStatistics(
        count=len(blinks),
        partial_share=round(sum(blink["partial"] for blink in blinks) / len(blinks), 4) if blinks else None,
        prompted=prompted,
        per_minute=None if prompted else _per_minute(exam),
        intervals_s=None if prompted else intervals_s,
        median_interval_s=None if prompted else median(intervals_s),
    )
    return Blinking(blink_statistics=statistics)


def _of(exam: Blinking) -> BlinkStatistics:
    return exam["blink_statistics"]


def shown_rate(exam: Blinking) -> float | None:
    """A single blink gives no rate worth showing."""
    return _of(exam)["per_minute"] if _of(exam)["median_interval_s"] else None


def _words(exam: Blinking) -> str:
    blinks = _of(exam)
    parts = [f"{blinks['count']} seen"]
    if blinks["count"]:
        parts.append(f"{blinks['partial_share']:.0%} partial")
    if blinks["count"] and blinks["prompted"]:
        parts.append("prompted")
    if rate := shown_rate(exam):
        parts.append(f"{rate:.0f} a minute")
        parts.append(f"median interval {blinks['median_interval_s']:.1f} s")
    return ", ".join(parts)


_Figure = Figure[Blinking]
_FIGURES = (
    _Figure("blinks", "Blinks seen", lambda exam: _of(exam)["count"], "integer"),
    _Figure(
        "partial_blink_share", "Share of partial blinks (0 to 1)", lambda exam: _of(exam)["partial_share"]
    ),
    _Figure(
        "blinks_prompted", "The subject was told when to blink", lambda exam: _of(exam)["prompted"], "flag"
    ),
    _Figure("blinks_per_minute", "Blink rate, unless prompted", lambda exam: _of(exam)["per_minute"]),
    _Figure(
        "interblink_s", "Median interblink (s), unless prompted", lambda exam: _of(exam)["median_interval_s"]
    ),
)
BLINKS = Measurement("blinks", "Blinks", _pool, _words, _FIGURES, test="lipid")

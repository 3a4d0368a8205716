"""Non-invasive break-up time: from the lids' reopening to the first break in a mirrored grid or rings."""

import io
import re
from dataclasses import asdict
from typing import TypedDict, cast

from calibration.errors import InputError
from station.exams.measurement import Evidence, Figure, Filmed, Measurement, Step, median
from station.exams.records import BreakSearch, EntryRecord, Interblink, Searched, Tried, which_test
from station.exams.series import CutOff, Noise, Series

KEY = "break_up"
MARK = "First break"  # the text of a mark made during the exam
TRACK = "track"  # the role of the file that holds the break's place in each frame
LONGEST_TRY_S = 30.0
SHORTEST_TRY_S = 2.0  # with no break by then, it was only the pause between the two blinks before a try
STARE_S = 5.0  # a try with no break is one of the three if it lasted this long
SUGGESTED = "Includes times suggested by the station, which was tested only on simulation."
_SLOT = re.compile(r"interblink (\d+)(, no break)?")
NOT_TRIED = Tried(break_up_s=None, no_break_s=None, break_up_by=None)


class Tries(TypedDict):
    tries: int
    breaks: int
    no_break_s: list[float]
    at_least_s: float | None  # the median of all tries, if those with no break make it longer
    unconfirmed: bool  # it rests on a search that no person has checked
    reason: str | None  # why there is no try


class BreakUp(TypedDict):
    break_up_s: float | None
    break_up: Tries


def slot(interblink: int, broke: bool = True) -> str:
    """Where a person enters the seconds to the first break, or the seconds that they watched and saw none."""
    return f"interblink {interblink + 1}" + ("" if broke else ", no break")


def watched_s(interblink: Interblink) -> float:
    return round(min(interblink["end_s"] - interblink["start_s"], LONGEST_TRY_S), 3)


def _accept(name: str, seconds: float) -> None:
    if not _SLOT.fullmatch(name):
        raise InputError(f"{name!r} is not a try. Name one as {slot(0)!r} or {slot(0, False)!r}.")
    if not 0 <= seconds <= LONGEST_TRY_S:
        raise InputError(f"A break-up time is from 0 to {LONGEST_TRY_S:g} seconds.")


def _search(filmed: Filmed) -> Searched:
    import numpy as np

    from analysis.break_up.search import search_for_break

    clip = filmed.clip.between(0, filmed.clip.times_s[0] + LONGEST_TRY_S)
    found = asdict(search_for_break(clip, clip.times_s))
    if track := found.pop(TRACK):
        np.savez(file := io.BytesIO(), track=np.array(track, np.float32))
        filmed.files[TRACK] = file.getvalue()
    return Searched(break_search=cast(BreakSearch, found))


def _tried(interblink: Interblink, marks_s: list[float], entry: EntryRecord | None) -> Tried:
    """What was entered in review stands over a mark made live, and that over the station's own search."""
    start_s, search = interblink["start_s"], interblink["break_search"]
    suggested_s = round(search["time_s"] - start_s, 3) if search and search["time_s"] is not None else None
    if entry and (seconds := entry["new"]) is not None and seconds <= watched_s(interblink):
        if entry["slot"].endswith("no break"):
            by_itself = search and search["pattern"] and suggested_s is None
            return NOT_TRIED | {"no_break_s": seconds, "break_up_by": "accepted" if by_itself else "rejected"}
        return NOT_TRIED | {
            "break_up_s": seconds,
            "break_up_by": "accepted" if seconds == suggested_s else "moved",
        }
    if marked_s := [time_s - start_s for time_s in marks_s if 0 < time_s - start_s <= watched_s(interblink)]:
        return NOT_TRIED | {"break_up_s": round(marked_s[0], 3), "break_up_by": "marked"}
    if suggested_s is not None:
        return NOT_TRIED | {"break_up_s": suggested_s, "break_up_by": "suggested"}
    if search and (intact_s := _intact_s(interblink, search)) >= SHORTEST_TRY_S:
        return NOT_TRIED | {"no_break_s": intact_s, "break_up_by": "suggested"}
    return NOT_TRIED


def _intact_s(interblink: Interblink, search: BreakSearch) -> float:
    until_s = search["watched_to_s"]
    return 0.0 if until_s is None else round(min(until_s - interblink["start_s"], LONGEST_TRY_S), 3)


def _pool(exam: Evidence) -> BreakUp:
    testing = which_test(exam.manifest) == "break-up"
    marks_s = [mark["time_s"] for mark in exam.records["mark"] if mark["text"] == MARK]
    had_enough = any(end["why"] == "enough" for end in exam.records["end"])
    entries = {
        one["slot"].partition(",")[0]: one for one in exam.records["entry"] if one["measurement"] == KEY
    }
    for place, row in enumerate(exam.interblinks):
        tried = (
            _tried(row, marks_s, entries.get(slot(place))) if testing and row["after_blink"] else NOT_TRIED
        )
        good = tried["break_up_s"] is not None or (tried["no_break_s"] or 0) >= STARE_S
        if had_enough and not (good or row["before_blink"]):  # filmed only while the last try was searched
            tried = NOT_TRIED
        row["break_up_s"], row["no_break_s"] = tried["break_up_s"], tried["no_break_s"]
        row["break_up_by"] = tried["break_up_by"]
        if testing:
            row["good"] = good
    breaks_s = [row["break_up_s"] for row in exam.interblinks if row["break_up_s"] is not None]
    intact_s = [row["no_break_s"] for row in exam.interblinks if row["no_break_s"] is not None]
    seen_s, all_s = median(breaks_s), median(breaks_s + intact_s)
    at_least_s = all_s if all_s is not None and (seen_s is None or all_s > seen_s) else None
    tries = Tries(
        tries=len(breaks_s + intact_s),
        breaks=len(breaks_s),
        no_break_s=intact_s,
        at_least_s=at_least_s,
        # A short pause between two blinks bears only on a bound.
        unconfirmed=any(
            row["break_up_by"] == "suggested" and (row["good"] or at_least_s is not None)
            for row in exam.interblinks
        ),
        reason=_why_no_try(exam.interblinks) if testing and all_s is None else None,
    )
    return BreakUp(break_up_s=seen_s, break_up=tries)


def _why_no_try(interblinks: list[Interblink]) -> str:
    timed = [one for one in interblinks if one["after_blink"]]
    longest = max(timed or interblinks, key=watched_s, default=None)
    return try_in_words(longest) if longest else "No open eye was seen."


def try_in_words(interblink: Interblink) -> str:
    by, search = interblink["break_up_by"], interblink["break_search"]
    if interblink["break_up_s"] is not None:
        return f"{interblink['break_up_s']:.1f} s, {by}"
    if interblink["no_break_s"] is not None:
        return f"no break in {interblink['no_break_s']:.1f} s, {'as reviewed' if by == 'rejected' else by}"
    if search and search["reason"]:
        return search["reason"]
    if not interblink["after_blink"]:
        return "The lids were not seen to reopen, so there is nothing to time from. Begin with a blink."
    if search or watched_s(interblink) < SHORTEST_TRY_S:
        return "The eye was open too briefly."
    return "This interblink has not been searched."


def headline(exam: BreakUp) -> str:
    tries = exam["break_up"]
    if exam["break_up_s"] is not None:
        least = "" if tries["at_least_s"] is None else "at least "
        return f"Break-up {least}{tries['at_least_s'] or exam['break_up_s']:.1f} s"
    return f"No break in {max(tries['no_break_s']):.1f} s" if tries["tries"] else "No break-up time"


def _words(exam: BreakUp) -> str | None:
    tries, time_s = exam["break_up"], exam["break_up_s"]
    if not tries["tries"]:
        return tries["reason"] and f"No time. {tries['reason']}"
    parts = []
    if time_s is not None:
        of = "one break" if tries["breaks"] == 1 else f"the median of {tries['breaks']} breaks"
        parts.append(f"{time_s:.1f} s, {of} in {tries['tries']} {'try' if tries['tries'] == 1 else 'tries'}.")
    if tries["no_break_s"]:
        parts.append(f"No break in {', '.join(f'{seconds:.1f} s' for seconds in tries['no_break_s'])}.")
    if time_s is not None and tries["at_least_s"] is not None:
        parts.append(f"The median of all tries is at least {tries['at_least_s']:.1f} s.")
    return " ".join([*parts, SUGGESTED] if tries["unconfirmed"] else parts)


_Figure = Figure[BreakUp]
_FIGURES = (
    _Figure(
        "break_up_s",
        "Median break-up time of the tries that broke (s)",
        lambda exam: exam["break_up_s"],
        series=Series(
            "break_up_s",
            "Break-up time",
            "s",
            1,
            CutOff(10, "below", "TFOS DEWS III, 2025"),
            Noise(4.7, "Keratograph, between visits; PMC4549185", ratio=True),
        ),
        at_least=lambda exam: exam["break_up"]["at_least_s"],
        unconfirmed=lambda exam: exam["break_up"]["unconfirmed"],
    ),
    _Figure("break_up_tries", "Break-up tries", lambda exam: exam["break_up"]["tries"], "integer"),
    _Figure(
        "break_up_seen", "Tries in which a break was seen", lambda exam: exam["break_up"]["breaks"], "integer"
    ),
    _Figure(
        "no_break_s",
        "Longest try with no break (s); not a break-up time",
        lambda exam: max(exam["break_up"]["no_break_s"], default=None),
    ),
    _Figure(
        "break_up_at_least_s",
        "Least median of all tries, where those with no break lengthen it (s)",
        lambda exam: exam["break_up"]["at_least_s"],
    ),
    _Figure(
        "break_up_unconfirmed",
        "A try is the station's suggestion, tested only on simulation",
        lambda exam: exam["break_up"]["unconfirmed"],
        "flag",
    ),
)
BREAK_UP = Measurement(
    KEY,
    "Break-up",
    _pool,
    _words,
    _FIGURES,
    of_clip=Step(_search, Searched(break_search=None)),
    accept=_accept,
    test="break-up",
)

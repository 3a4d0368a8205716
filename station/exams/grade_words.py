"""A grade in words: its headline, who stands behind it, and what it rests on."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING

from analysis.card import SIMULATION, is_proven
from analysis.scales import class_title
from station.exams.records import ModelIdentity, Pooled
from station.exams.summary import Overview
from station.text import counted

if TYPE_CHECKING:
    from analysis.grading import GradingSummary

LEAST_SHARE = 0.1
NOT_VALIDATED = "No model has been clinically validated."
STARTER_TRIALS = {
    "doane": "It has never seen a real picture.",
    "tearscope": "It has not been tested against clinicians' grades.",
}


def _lower(name: str | None) -> str:
    return class_title(name or "no grade").lower()


def headline(result: "Pooled | GradingSummary") -> str:
    """Of a frame or an exam. "Or" is doubt; a mixed film has each pattern's share of the map."""
    named, patches, shares = result["named"], result["patches"] or [], result["shares"]
    rest = [name for name in named if name not in patches]
    # Doubt that has no room of its own on the map is doubt about the first patch.
    alone = len(patches) < 2 or sum(shares[name] for name in rest) >= LEAST_SHARE
    parts: dict[str, list[str]] = {}
    for name in named:
        parts.setdefault(name if name in patches else "the rest" if alone else patches[0], []).append(name)
    titles = [" or ".join(map(_lower, part)) for part in parts.values()]
    if len(titles) < 2:
        return (titles[0] if titles else "no grade").capitalize()
    areas = [sum(shares[name] for name in part) for part in parts.values()]
    whole = sum(areas) or 1
    return "Mixed: " + ", ".join(
        f"{title} {area / whole:.0%}" for title, area in zip(titles, areas, strict=True)
    )


def probability(value: float) -> str:
    """A model is never quite sure."""
    return ">99%" if value > 0.99 else "<1%" if value < 0.01 else f"{value:.0%}"


def by_class(values: dict[str, float], written: Callable[[float], str] = "{:.0%}".format) -> str:
    ranked = sorted(values.items(), key=lambda item: -item[1])
    return ", ".join(f"{_lower(name)} {written(value)}" for name, value in ranked if value >= 0.005)


def standing_in_words(exam: Overview) -> str:
    if not (review := exam["review"]):
        return "Computed, unreviewed." if exam["grade"] else f"Ungradable, unreviewed. {exam['reason']}"
    day = date.fromisoformat(review["utc"][:10])
    signed = f"{exam['standing'].capitalize()} by {review['who'] or 'a reviewer'} on {day.day} {day:%b %Y}"
    computed = f"put {_lower(review['computed'])} first" if review["computed"] else "gave no grade"
    parts = [f"{signed}, where the model {computed}." if review["overridden"] else f"{signed}."]
    if exam["computed_grade"] != review["computed"]:
        parts.append(f"Analysis {exam['run']} now gives {_lower(exam['computed_grade'])}.")
    return " ".join([*parts, review["reason"]]).rstrip()


def basis_in_words(exam: Overview) -> str:
    """Of an exam that has a computed grade."""
    frames = counted(exam["counted_frames"], "frame")
    if exam["no_blink_seen"]:
        return f"{frames}. No blink was seen, so every gradable frame counts."
    return f"{frames} after {counted(exam['counted_blinks'], 'blink')}"


def model_in_words(model: ModelIdentity, instrument: str) -> str:
    """Where it comes from, and how far it has been tried."""
    parts = [f"{model['name']}, trained on {model['trained_on']}."]
    record = model.get("record")
    if model["trained_on"] == SIMULATION:
        parts.append(STARTER_TRIALS[instrument])
    elif record and record["accuracy_interval"]:
        low, high = record["accuracy_interval"]
        agreed = f"{record['accuracy']:.0%} of held-out pictures ({low:.0%} to {high:.0%})"
        parts.append(f"It agreed with its readers on {agreed}, of {record['subjects']} subjects.")
        parts += [] if is_proven(model) else ["That is too little to rely on."]
    else:
        parts.append("Its accuracy is not known, so do not rely on it.")
    if record and record["cannot_answer"]:
        parts.append(f"It cannot answer {' or '.join(map(_lower, record['cannot_answer']))}.")
    if record and (unseen := record.get("from_simulation")):
        parts.append(f"It knows {' and '.join(map(_lower, unseen))} only from simulation.")
    return " ".join([*parts, NOT_VALIDATED])

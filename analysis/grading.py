"""A grade and a map for one picture."""

from dataclasses import dataclass, field, replace
from typing import Literal, TypedDict

import numpy as np

from analysis.clarity import REMEDIES, shortcoming
from analysis.evidence import Evidence
from analysis.features.rectangle import rectangle_pixels, window_summary
from analysis.features.windows import film_contrast, usable_windows, window_features, window_weights
from analysis.film_map import FilmMap, Placement
from analysis.following import FilmFollower, Motion
from analysis.instruments import INSTRUMENTS
from analysis.mapping import map_film
from analysis.model import Model
from analysis.quality import sound_region
from analysis.regions.region import Region, Ungradable
from analysis.regions.spot import Spot
from analysis.settings import Settings
from analysis.texture import descriptors
from analysis.threads import keep_memory, one_blas_thread
from analysis.verdict import MOST_NAMED, Verdict, leading_classes

LEAST_FAMILIAR = 0.5  # of the region
MAJORITY = 0.5  # the probability that one class needs for a ruined picture to be graded at all
UNFAMILIAR = (
    "The film is unlike anything that the model was trained on. Check the focus and the instrument "
    "setting, or train on more pictures like this one."
)
NO_FILM = (
    "The pattern stays with the eye, as an iris does and a film does not. Check that the instrument's light"
    " is on, and ask for a blink."
)

Status = Literal["graded", "ungradable", "unreadable"]


class GradingSummary(TypedDict):
    status: Status
    reason: str | None
    grade: str | None
    named: list[str]
    patches: list[str] | None
    close_second: str | None
    advice: str | None
    probabilities: dict[str, float]
    shares: dict[str, float]
    coverage: float
    spot: dict[str, float] | None


@dataclass(frozen=True)
class Grading:
    status: Status
    reason: str | None = None
    probabilities: dict[str, float] | None = None
    spot: Spot | None = None
    film_map: FilmMap | None = None
    verdict: Verdict = field(default_factory=Verdict)
    advice: str | None = None  # what to change, where a better picture might have named fewer classes
    motion: Motion = field(default_factory=Motion)

    @property
    def grade(self) -> str | None:
        return self.verdict.named[0] if self.verdict.named else None

    def summary(self) -> GradingSummary:
        """What `grade --json` prints of it."""

        def rounded(values: dict[str, float]) -> dict[str, float]:
            return {name: round(float(value), 4) for name, value in values.items()}

        named = list(self.verdict.named)
        return {
            "status": self.status,
            "reason": self.reason,
            "grade": self.grade,
            "named": named,
            "patches": None if self.verdict.patches is None else list(self.verdict.patches),
            "close_second": named[1] if len(named) > 1 else None,
            "advice": self.advice,
            "probabilities": rounded(self.probabilities or {}),
            "shares": rounded(self.film_map.shares if self.film_map else {}),
            "coverage": round(float(self.film_map.coverage), 4) if self.film_map else 0.0,
            "spot": rounded(vars(self.spot)) if self.spot else None,
        }


def pooled(mean_probabilities: np.ndarray, power: float) -> np.ndarray:
    """Many windows that lean one way say more than one does; `power` is fitted on held-out subjects."""
    raised = np.maximum(mean_probabilities.astype(float), 1e-6) ** power
    return raised / raised.sum(axis=-1, keepdims=True)


def rectangle_opinions(model: Model, measure: np.ndarray) -> np.ndarray:
    """(members, classes), from a descriptor's measure or else the summary of the window features."""
    if model.descriptor:
        measure = descriptors.describe(measure, model.descriptor[1], model.arrays["bins"])
    known = model.rectangle.opinions(measure.reshape(1, -1)[:, model.rectangle.chosen])[:, 0]
    opinions = np.zeros((len(known), len(model.classes)))
    opinions[:, model.arrays["rectangle_classes"]] = known
    return opinions


@dataclass(frozen=True)
class Film:
    """A picture's film, fit to be graded. Nothing here rests on other frames."""

    region: Region
    contrast: np.ndarray
    lacking: str | None  # a key of `REMEDIES`


@one_blas_thread
def grade_frame(
    image: np.ndarray, model: Model, settings: Settings | None = None, follower: FilmFollower | None = None
) -> Grading:
    """Grade and map a (height, width, 3) RGB uint8 picture, or say why that cannot be done.

    With a `follower` that has been advanced to this frame, the exam's earlier frames have their say.
    """
    return grade_film(find_film(image, model, settings), model, settings, follower)


@one_blas_thread
def find_film(image: np.ndarray, model: Model, settings: Settings | None = None) -> Film | Grading:
    """The first half of `grade_frame`, which many frames can go through at once: the film, or a refusal."""
    if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3 or not image.size:
        raise ValueError(f"Expected (height, width, 3) uint8 RGB, not {image.shape} {image.dtype}.")
    instrument = INSTRUMENTS[model.instrument]
    try:
        region, faults = sound_region(image, instrument, settings or model.settings, model.tolerated)
    except Ungradable as refusal:
        return Grading("ungradable", refusal.reason, spot=refusal.spot)
    return Film(region, film_contrast(region), shortcoming(region, faults["blur"]))


@one_blas_thread
def grade_film(
    film: Film | Grading, model: Model, settings: Settings | None = None, follower: FilmFollower | None = None
) -> Grading:
    """The second half, which an exam's frames go through in order."""
    if isinstance(film, Grading):
        return film
    region, contrast, motion, settings = film.region, film.contrast, Motion(), settings or model.settings
    if follower:
        moving, motion = follower.separate(region, contrast)
        contrast, follower = (moving, follower) if settings.memory_s else (contrast, None)
    if motion.still:
        return Grading("ungradable", NO_FILM, spot=region.spot, motion=motion)
    wanted = usable_windows(region, settings)
    features = window_features(region, model.features, wanted, settings, contrast)
    return replace(_judge(region, model, settings, follower, film.lacking, wanted, features), motion=motion)


def _judge(
    region: Region,
    model: Model,
    settings: Settings,
    follower: FilmFollower | None,
    lacking: str | None,
    wanted: np.ndarray,
    features: np.ndarray,
) -> Grading:
    def on_grid(values: np.ndarray) -> np.ndarray:
        grid = np.zeros(wanted.shape + values.shape[1:], np.float32)
        grid[wanted] = values
        return grid

    instrument = INSTRUMENTS[model.instrument]
    strangeness = on_grid(model.windows.strangeness(features))
    weights = window_weights(region, settings) * (strangeness <= 1)
    if weights.sum() * settings.stride_px**2 < LEAST_FAMILIAR * np.count_nonzero(region.mask):
        return Grading("ungradable", UNFAMILIAR, spot=region.spot)
    opinions = on_grid(model.windows.opinions(features).swapaxes(0, 1))
    if follower:
        opinions = follower.pool(region, opinions, weights, settings)
    evidence = Evidence(model.classes, opinions, weights, settings.stride_px)
    if not instrument.grades_rectangle:
        overall = pooled(evidence.overall, model.pooling_power)
    elif model.descriptor:
        measure = descriptors.measure(rectangle_pixels(region.image, region), *model.descriptor)
        overall = rectangle_opinions(model, measure)
    else:
        overall = rectangle_opinions(model, window_summary(region, features, wanted, settings))
    probabilities = dict(zip(model.classes, overall.mean(axis=0).tolist(), strict=True))
    if settings.region_growing:
        verdict, local = leading_classes(probabilities), evidence.mean
    else:
        verdict = evidence.verdict(
            instrument.scale, overall, bool(lacking), follower.patches if follower else ()
        )
        local = evidence.local
        if follower:
            follower.patches = verdict.patches or ()
        if (
            lacking == "ruined"
            and len(verdict.named) == MOST_NAMED
            and max(probabilities.values()) < MAJORITY
        ):
            return Grading("ungradable", REMEDIES[lacking], spot=region.spot)
    film_map = map_film(region, model, local, strangeness, verdict, settings)
    advice = REMEDIES[lacking] if lacking and len(verdict.named) > len(verdict.patches or ()) + 1 else None
    return Grading("graded", None, probabilities, region.spot, film_map, verdict, advice)


@one_blas_thread
def warm_up(model: Model) -> None:
    """Load or compile every kernel that the model needs, so that the first frame is as quick as the rest."""
    keep_memory()
    image = np.random.default_rng(0).integers(100, 110, (64, 64, 3), np.uint8)
    everywhere = np.ones((64, 64), bool)
    region = Region(image, image, Placement(0, 0, 1, 64, 64), everywhere, everywhere[::2, ::2])
    features = window_features(region, model.features, usable_windows(region, model.settings), model.settings)
    opinions = model.windows.opinions(features)[0].reshape(*[64 // model.settings.stride_px] * 2, -1)
    map_film(region, model, opinions, opinions[..., 0], Verdict(model.classes[:1]), model.settings)
    if model.descriptor:
        descriptors.measure(image, *model.descriptor)

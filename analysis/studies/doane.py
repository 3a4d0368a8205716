"""The Doane paper's experiment: colour spaces by textures by classifiers, cross-validated by subject."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product, starmap
from pathlib import Path
from typing import TypedDict

import numpy as np
from joblib import Parallel, cpu_count, delayed

from analysis import metrics
from analysis.features.rectangle import rectangle_pixels
from analysis.instruments import INSTRUMENTS
from analysis.learning.folds import group_folds
from analysis.learning.labelled_set import (
    MOST_THREADS,
    Case,
    LabelledSet,
    Progress,
    Skipped,
    in_parallel,
    silently,
)
from analysis.quality import FAULTS, sound_region
from analysis.regions.region import Ungradable
from analysis.settings import DEFAULTS
from analysis.studies.doane_classifiers import held_out_answers
from analysis.studies.doane_plan import Plan
from analysis.texture.colour import colour_channels
from analysis.texture.descriptors import Texture, measure_parts
from calibration.errors import InputError
from calibration.pictures import read_picture

MOST_PICTURES = 3000

Measures = dict[tuple[str, str, int], np.ndarray]  # by colour space, method and part


@dataclass(frozen=True)
class Result:
    colour: str
    texture: Texture
    classifier: str
    features: int
    confusion: np.ndarray  # every picture once, as answered by the fold that held out its subject
    interval: tuple[float, float]

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def f_measure(self) -> float:
        """The mean over the classes that have pictures."""
        each = np.array(metrics.f_measures(self.confusion))
        return float(each[self.confusion.any(axis=1)].mean())


class Record(TypedDict):
    """A line of `compare --json`."""

    colour: str
    texture: str
    setting: str
    classifier: str
    accuracy: float
    accuracy_interval: tuple[float, float]
    kappa: float | None
    f_measure: float
    f_measures: dict[str, float | None]
    classes: tuple[str, ...]
    confusion: list[list[int]]
    features: int
    pictures: int
    simulated: bool
    folds: int
    winner: bool


@dataclass(frozen=True)
class Study:
    data: LabelledSet
    plan: Plan
    folds: int
    seed: int
    results: list[Result]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.data.scale.classes

    @property
    def chosen(self) -> list[Result]:
        """The results without those that a sweep added: every colour space by texture by classifier."""
        return [result for result in self.results if result.texture in self.plan.chosen]

    @cached_property
    def winner(self) -> Result:
        """The best result of the SVM, which is what `train` fits; or the best of all if it was not tried."""
        return best([result for result in self.results if result.classifier == "svm"] or self.results)

    def record(self, result: Result) -> Record:
        return {
            "colour": result.colour,
            "texture": result.texture.method.family,
            "setting": str(result.texture),
            "classifier": result.classifier,
            "accuracy": result.accuracy,
            "accuracy_interval": result.interval,
            "kappa": metrics.kappa(result.confusion),
            "f_measure": result.f_measure,
            "f_measures": dict(zip(self.classes, metrics.f_measures(result.confusion), strict=True)),
            "classes": self.classes,
            "confusion": result.confusion.tolist(),
            "features": result.features,
            "pictures": len(self.data.cases),
            "simulated": self.data.simulated,
            "folds": self.folds,
            "winner": result is self.winner,
        }


def merit(result: Result) -> tuple[float, float, int]:
    """A tie in accuracy goes to the higher F-measure, then to the fewer features."""
    return result.accuracy, result.f_measure, -result.features


def best(results: Iterable[Result]) -> Result:
    """The result of greatest `merit`."""
    return max(results, key=merit)


def run_study(
    data: LabelledSet, plan: Plan, folds: int = 10, seed: int = 0, progress: Progress = silently
) -> Study:
    """Measure each picture once, then cross-validate every combination on the same folds."""
    if len(data.cases) > MOST_PICTURES:
        raise InputError(
            f"A comparison takes at most {MOST_PICTURES} pictures, and this has {len(data.cases)}."
        )
    _check_variety(data)
    found = in_parallel(lambda case: _measure(case, data.instrument, plan), data.cases, "Measuring", progress)
    measures = [each for each in found if not isinstance(each, Skipped)]
    data = replace(
        data,
        cases=[case for case, each in zip(data.cases, found, strict=True) if not isinstance(each, Skipped)],
        skipped=data.skipped + [each for each in found if isinstance(each, Skipped)],
    )
    _check_variety(data)

    labels = np.array([data.scale.classes.index(case.label) for case in data.cases])
    subjects = data.subject_numbers()
    held_out = group_folds(labels, subjects, folds, seed)

    def job(colour: str, texture: Texture) -> object:
        rows = np.array(
            [np.hstack([each[colour, texture.name, n] for n in texture.parts]) for each in measures]
        )
        return delayed(held_out_answers)(
            rows, texture, plan.classifiers[texture], labels, subjects, held_out, seed
        )

    trials = list(product(plan.colours, plan.classifiers))
    # Processes, because a small fit is mostly Python. They are slow to start, so a few jobs go without.
    workers = min(cpu_count(), MOST_THREADS, 1 + len(trials) // 4)
    # Nothing is written to this folder, but joblib fails on a name that is not ASCII, as a user's may be.
    pool = Parallel(workers, return_as="generator", max_nbytes=None, temp_folder=Path.home().anchor)
    answered = pool(starmap(job, trials))
    results = []
    for (features, answers), trial in zip(
        progress(answered, "Classifying", len(trials)), trials, strict=True
    ):
        for classifier, given in answers.items():
            counts = metrics.confusion(labels, given, len(data.scale.classes))
            interval = metrics.accuracy_interval(given == labels, subjects)[1:]
            results.append(Result(*trial, classifier, features, counts, interval))
    return Study(data, plan, int(held_out.max()) + 1, seed, results)


def _check_variety(data: LabelledSet) -> None:
    subjects, classes = len(data.subjects), len(data.subjects_by_class())
    if min(subjects, classes) < 2:
        why = [
            f" Left out: {len(data.skipped)}, such as {last.file}. {last.reason}"
            for last in data.skipped[-1:]
        ]
        raise InputError(
            "A comparison needs usable pictures of at least two subjects and two classes, "
            f"and has {subjects} and {classes}.{''.join(why)}"
        )


def _measure(case: Case, instrument: str, plan: Plan) -> Measures | Skipped:
    image = read_picture(case.picture.image)
    try:
        region, _ = sound_region(image, INSTRUMENTS[instrument], DEFAULTS, dict.fromkeys(FAULTS, np.inf))
    except Ungradable as refusal:
        return Skipped(case.picture.name, refusal.reason)
    if not (rgb := rectangle_pixels(image, region)).size:
        return Skipped(case.picture.name, "No rectangle fits inside its film.")
    measures = {}
    for colour in plan.colours:
        channels = colour_channels(rgb, colour)
        for method, parts in plan.parts.items():
            for part, values in zip(parts, measure_parts(channels, colour, method, parts), strict=True):
                measures[colour, method, part] = values
    return measures

"""From labelled pictures to a model. Each picture is described once; fitting needs only the descriptions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analysis.card import Card
from analysis.features.rectangle import rectangle_pixels, window_summary
from analysis.features.windows import (
    FILM_FEATURES,
    POOLS,
    feature_cost,
    feature_family,
    usable_windows,
    window_features,
    window_weights,
)
from analysis.grading import pooled
from analysis.instruments import INSTRUMENTS
from analysis.learning.adapting import adapt_classifier, joined
from analysis.learning.classifier import Classifier, fit_committee_classifier, fit_svm_classifier
from analysis.learning.folds import group_folds
from analysis.learning.svm import Svm, fit_svm
from analysis.model import Model, load_model
from analysis.quality import FAULTS, sound_region
from analysis.settings import DEFAULTS, PAPERS, Settings
from analysis.texture import descriptors
from calibration.errors import InputError

WINDOWS_A_PICTURE = 96
WINDOWS_A_PAINTED_CLASS = 48
MOST_WINDOWS = {"robust": 200_000, "paper": 14_000}  # an SVM's time grows with the square
PREVAILING = 2 / 3  # a class painted over more than this share stands for an unlabelled picture
# A picture has one value of a whole-film feature, so a few subjects would make any new one look strange.
LEAST_FILM_SPREAD = np.float32(0.15)
# With this many of every class, members that never knew the simulator do as well, and join the adapted ones.
SUBJECTS_TO_STAND_ALONE = 4
FAULT_MARGIN = 1.05
# A frame's windows share one eye and one camera, so they count for two opinions at the most.
POOLING_POWERS = np.geomspace(0.5, 2, 21)


@dataclass(frozen=True)
class Recipe:
    pool: str = "robust"
    descriptor: tuple[str, str] | None = None
    settings: Settings = DEFAULTS
    seed: int = 0
    adapt: bool = False  # go on from the starter, and keep its five classes

    def __post_init__(self) -> None:
        if self.adapt and (self.pool != "robust" or self.descriptor):
            raise InputError("An adapted model keeps the starter's features, so it takes no others.")
        if self.adapt and self.settings.window_px != DEFAULTS.window_px:
            raise InputError("An adapted model keeps the starter's window.")
        if self.pool == "paper" and self.settings is DEFAULTS:
            object.__setattr__(self, "settings", PAPERS)


@dataclass(frozen=True)
class Sample:
    """Classes are numbered from 1 in the scale's order; 0 is unlabelled."""

    label: int  # the picture's class: as given, or else the one that prevails in its paint
    windows: np.ndarray  # (windows, features of the pool), from all over the region
    labelled: np.ndarray  # (windows, features of the pool), in random order
    window_labels: np.ndarray
    rectangle: np.ndarray | None  # a descriptor's measure, or the summary of every feature of the pool
    faults: dict[str, float]


def describe(
    image: np.ndarray, instrument: str, label: str | None, truth: np.ndarray | None, recipe: Recipe
) -> Sample:
    """Painted `truth` labels the windows where there is any; otherwise `label` stands for them all.

    Raises `Ungradable` only if no film is found: a picture that a reader could grade is good enough.
    """
    # The closest windows give a small painted patch enough rows; their features are those of any stride.
    kind, settings = INSTRUMENTS[instrument], replace(recipe.settings, stride_px=recipe.settings.block_px)
    if recipe.descriptor and not kind.grades_rectangle:
        raise InputError(f"A {instrument} grade pools its windows, so it takes no colour space or texture.")
    region, faults = sound_region(image, kind, settings, dict.fromkeys(FAULTS, np.inf))
    rng = np.random.default_rng(recipe.seed)
    full = rng.permutation(np.flatnonzero(window_weights(region, settings) >= 0.5))
    spread, number = full[:WINDOWS_A_PICTURE], kind.scale.classes.index(label) + 1 if label else 0
    wanted = usable_windows(region, settings)
    centres = np.s_[settings.stride_px // 2 :: settings.stride_px]
    truth = np.zeros((1, 1), np.uint8) if truth is None else truth
    painted = region.placement.from_input(truth, region.mask.shape)[centres, centres].ravel()
    if painted[full].any():
        each = [
            full[painted[full] == k][:WINDOWS_A_PAINTED_CLASS] for k in range(1, len(kind.scale.classes) + 1)
        ]
        labelled = rng.permutation(np.concatenate(each))
        window_labels = painted[labelled]
        areas = np.bincount(painted[full])[1:]
        number = number or (int(areas.argmax()) + 1 if areas.max() > PREVAILING * areas.sum() else 0)
    else:
        labelled = spread if number else spread[:0]
        window_labels = np.full(len(labelled), number)
    if recipe.pool == "paper":
        # Its slow statistics are taken on the sampled windows alone.
        wanted = np.isin(np.arange(wanted.size), np.r_[spread, labelled]).reshape(wanted.shape)
    features = window_features(region, POOLS[recipe.pool], wanted, settings)
    row = np.cumsum(wanted) - 1
    rectangle = None
    if recipe.descriptor:
        rectangle = descriptors.measure(rectangle_pixels(image, region), *recipe.descriptor)
    elif kind.grades_rectangle:
        rectangle = window_summary(region, features, wanted, settings)
    return Sample(number, features[row[spread]], features[row[labelled]], window_labels, rectangle, faults)


def fit_model(
    samples: Sequence[Sample],
    subjects: Sequence[str] | np.ndarray,
    instrument: str,
    recipe: Recipe,
    name: str = "unnamed",
    trained_on: str = "labelled pictures",
) -> Model:
    """Fit on these samples alone: a committee, or for the paper's features an SVM on a selection of them."""
    kind, names, groups = INSTRUMENTS[instrument], POOLS[recipe.pool], np.asarray(subjects)
    # Each class in each picture gives the same number of windows.
    parts = np.array([len(np.unique(sample.window_labels)) for sample in samples])
    each = np.clip(MOST_WINDOWS[recipe.pool] // max(parts.sum(), 1), 1, WINDOWS_A_PAINTED_CLASS)
    counts = np.minimum(parts * each, [len(sample.labelled) for sample in samples])
    features = np.concatenate([sample.labelled[:n] for sample, n in zip(samples, counts, strict=True)])
    labels = np.concatenate([sample.window_labels[:n] for sample, n in zip(samples, counts, strict=True)])
    owner = np.repeat(np.arange(len(samples)), counts)
    numbers = np.unique(labels)
    if len(numbers) < 2:
        raise InputError("Training needs usable pictures of at least two classes. Label more pictures.")
    tolerated = {
        fault: _tolerated([sample.faults[fault] for sample in samples]) for fault in samples[0].faults
    }
    card: Card = {"name": name, "trained_on": trained_on}
    if recipe.adapt:
        start = load_model(instrument)
        features = features[:, [names.index(feature) for feature in start.features]]
        windows = adapt_classifier(start.windows, features, labels - 1, groups[owner], recipe.seed)
        adapted = {"windows": windows}
        if kind.grades_rectangle:
            adapted["rectangle"] = _adapt_rectangle(start, samples, groups, recipe)
        whole = [(sample.label, group) for sample, group in zip(samples, groups, strict=True) if sample.label]
        taught = Counter(label for label, _ in set(whole))
        if len(taught) == len(start.classes) and min(taught.values()) >= SUBJECTS_TO_STAND_ALONE:
            fresh = fit_model(samples, subjects, instrument, replace(recipe, adapt=False))
            adapted = {name: joined(part, getattr(fresh, name)) for name, part in adapted.items()}
        arrays = start.arrays | {
            key: array for name in adapted for key, array in adapted[name].arrays(name).items()
        }
        tolerated = {fault: max(most, start.tolerated.get(fault, 0)) for fault, most in tolerated.items()}
        card["adapted_from"] = start.identity()
        return replace(start.with_card(card), settings=recipe.settings, tolerated=tolerated, arrays=arrays)
    power = 1.0
    if recipe.pool == "paper":
        costs = np.array([feature_cost(feature) for feature in names])
        windows = fit_svm_classifier(features, labels, groups[owner], recipe.seed, costs)
        if not kind.grades_rectangle:
            power = _fit_pooling_power(samples, groups, windows, features, labels, owner)
    else:
        families = np.array([feature_family(feature) for feature in names])
        least = LEAST_FILM_SPREAD * np.isin(names, FILM_FEATURES)
        windows = fit_committee_classifier(features, labels, groups[owner], recipe.seed, families, least)
    arrays = windows.arrays("windows")
    if kind.grades_rectangle:
        graded = [index for index, sample in enumerate(samples) if sample.label in numbers]
        arrays |= _fit_rectangle([samples[i] for i in graded], groups[graded], numbers, windows, recipe)
    return Model(
        instrument,
        tuple(kind.scale.classes[number - 1] for number in numbers),
        tuple(names[column] for column in windows.chosen),
        recipe.descriptor,
        recipe.settings,
        power,
        tolerated,
        card,
        arrays,
    )


def _tolerated(amounts: list[float]) -> float:
    """A little over the worst, leaving out one in fifty so that a stray picture switches no check off."""
    return FAULT_MARGIN * float(np.quantile(amounts, 0.98, method="higher"))


def _adapt_rectangle(
    start: Model, samples: Sequence[Sample], groups: np.ndarray, recipe: Recipe
) -> Classifier:
    labels = np.array([sample.label for sample in samples])
    if not labels.any():
        return start.rectangle
    columns = [POOLS[recipe.pool].index(feature) for feature in start.features]
    measures = np.array([sample.rectangle for sample in samples])[..., columns].reshape(len(samples), -1)
    graded = labels > 0
    return adapt_classifier(
        start.rectangle, measures[graded], labels[graded] - 1, groups[graded], recipe.seed
    )


def _fit_rectangle(
    samples: Sequence[Sample], groups: np.ndarray, numbers: np.ndarray, windows: Classifier, recipe: Recipe
) -> dict[str, np.ndarray]:
    labels = np.array([sample.label for sample in samples])
    if len(set(labels)) < 2:
        raise InputError("The grade needs pictures of at least two classes as a whole. Fill in `label`.")
    measures, bins = np.array([sample.rectangle for sample in samples]), np.empty(0, np.float32)
    if recipe.descriptor:
        bins = descriptors.fit_bins(measures, recipe.descriptor[1])
        features = descriptors.describe(measures, recipe.descriptor[1], bins)
    else:
        features = measures[..., windows.chosen].reshape(len(samples), -1)
    if recipe.descriptor or recipe.pool == "paper":
        classifier = fit_svm_classifier(features, labels, groups, recipe.seed)
    else:
        families = np.tile([feature_family(feature) for feature in POOLS[recipe.pool]], 2)
        classifier = fit_committee_classifier(features, labels, groups, recipe.seed, families)
    return classifier.arrays("rectangle") | {
        "bins": bins,
        "rectangle_classes": np.searchsorted(numbers, np.unique(labels)),
    }


def _fit_pooling_power(
    samples: Sequence[Sample],
    groups: np.ndarray,
    windows: Classifier,
    features: np.ndarray,
    labels: np.ndarray,
    owner: np.ndarray,
) -> float:
    """The power with the least log loss on pictures of subjects that the windows' SVM did not see."""
    fitted = windows.learner
    assert isinstance(fitted, Svm)
    numbers, means, truths = np.unique(labels), [], []
    folds = group_folds(np.array([sample.label for sample in samples]), groups, 2)
    for fold in np.unique(folds):
        seen = folds[owner] != fold
        if len(np.unique(labels[seen])) < len(numbers):
            continue
        rows = windows.standardised(features[seen][:, windows.chosen])
        c, gamma = float(fitted.c), float(fitted.gamma)
        svm = fit_svm(rows, labels[seen], groups[owner][seen], search=False, c=c, gamma=gamma)
        for sample in (samples[index] for index in np.flatnonzero(folds == fold).tolist()):
            if sample.label in numbers and len(sample.windows):
                means.append(
                    svm.probabilities(windows.standardised(sample.windows[:, windows.chosen])).mean(axis=0)
                )
                truths.append(numbers == sample.label)
    if not means:
        return 1.0
    # As in Platt's method, a few right answers do not prove certainty.
    targets = (np.array(truths) * len(means) + 1 / len(numbers)) / (len(means) + 1)
    return float(
        min(POOLING_POWERS, key=lambda power: -(targets * np.log(pooled(np.array(means), power))).sum())
    )

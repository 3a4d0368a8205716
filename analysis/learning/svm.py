"""A support vector machine that gives class probabilities.

One RBF machine for each pair of classes, a sigmoid for each pair (Platt), and pairwise coupling
(Wu, Lin and Weng's second method). Every class weighs the same, however many rows it has.
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from analysis.learning.folds import group_folds
from analysis.learning.svm_kernels import couple, kernel_sums

PLATT_FOLDS = 4
SEARCH_FOLDS = 3
SEARCH_ROWS = 1500
# A tie goes to the earlier value.
SEARCH_C = (4.0, 1.0, 32.0)
SEARCH_GAMMA_TIMES_FEATURES = (0.5, 0.125, 2.0)


@dataclass(frozen=True)
class Svm:
    """Pairs run (0, 1), (0, 2) ... (1, 2) ...; a positive decision value favours a pair's first class."""

    support: np.ndarray  # (vectors, features) float32
    weights: np.ndarray  # (vectors, pairs) float32
    offsets: np.ndarray  # (pairs,)
    sigmoids: np.ndarray  # (pairs, 2): slope and intercept of the first class's log odds
    gamma: np.ndarray  # no dimensions
    c: np.ndarray  # no dimensions

    @property
    def class_count(self) -> int:
        return int((2 * len(self.offsets)) ** 0.5) + 1

    def decisions(self, features: np.ndarray) -> np.ndarray:
        """Decision values, (rows, pairs)."""
        rows = np.ascontiguousarray(features, np.float32)
        return kernel_sums(rows, self.support, self.weights, float(self.gamma)) + self.offsets

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """(rows, classes) float32, with the classes in the order of their sorted labels."""
        odds = self.decisions(features) * self.sigmoids[:, 0] + self.sigmoids[:, 1]
        return couple(_logistic(odds).astype(np.float32, copy=False), self.class_count)

    def opinions(self, features: np.ndarray) -> np.ndarray:
        """(1, rows, classes), as a committee of one would give them."""
        return self.probabilities(features)[None]


def _logistic(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * odds)


def fit_svm(
    features: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    seed: int = 0,
    search: bool = True,
    c: float = SEARCH_C[0],
    gamma: float | None = None,
) -> Svm:
    """Fit standardised `features`. Rows that share a group are held out together.

    `c` and `gamma` apply only when `search` is off.
    """
    features = np.ascontiguousarray(features, np.float32)
    names, labels = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        raise ValueError("An SVM needs rows of at least two classes.")
    groups = _divisible_groups(labels, np.asarray(groups))
    if search:
        c, gamma = _search(features, labels, groups, seed)
    gamma = float(gamma or SEARCH_GAMMA_TIMES_FEATURES[0] / features.shape[1])
    support, weights, offsets = _fit_pairs(features, labels, len(names), c, gamma)
    decisions = _held_out(features, labels, group_folds(labels, groups, PLATT_FOLDS, seed), c, gamma)
    sigmoids = []
    for pair, (first, second) in enumerate(combinations(range(len(names)), 2)):
        values = [
            decisions[(labels == label) & ~np.isnan(decisions[:, pair]), pair] for label in (first, second)
        ]
        # A class of one row cannot be held out: the margin then stands for odds of two to one.
        sigmoids.append(fit_sigmoid(*values) if all(map(len, values)) else (np.log(2), 0.0))
    return Svm(support, weights, offsets, np.array(sigmoids, np.float32), np.array(gamma), np.array(c))


def fit_sigmoid(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Platt's slope and intercept from two classes' decision values, for equal priors."""
    from scipy.optimize import minimize

    values = np.concatenate([first, second]).astype(float)
    sizes = [len(first), len(second)]
    doubt = 1 / (min(sizes) + 2)
    targets = np.repeat([1 - doubt, doubt], sizes)
    weights = np.repeat(1 / np.array(sizes), sizes)

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        odds = line[0] * values + line[1]
        errors = weights * (_logistic(odds) - targets)
        return weights @ (np.logaddexp(0, odds) - targets * odds), np.array([errors @ values, errors.sum()])

    # A machine that is wrong on held-out rows knows nothing; it is not to be believed in reverse.
    slope, intercept = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0, None), (None, None)], tol=1e-12).x
    return slope, intercept


def _divisible_groups(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Group numbers. A class seen in only one group is cut in two, or it could never be held out."""
    groups = np.unique(groups, return_inverse=True)[1]
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        if len(np.unique(groups[rows])) == 1:
            groups[rows[len(rows) // 2 :]] = groups.max() + 1
    return groups


def _fit_pairs(
    features: np.ndarray, labels: np.ndarray, classes: int, c: float, gamma: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Support vectors, weights and offsets. A pair that lacks one of its classes has an offset of NaN."""
    from sklearn.svm import SVC

    pairs = list(combinations(range(classes), 2))
    offsets = np.full(len(pairs), np.nan, np.float32)
    if len(present := np.unique(labels).tolist()) < 2:
        return features[:0], np.zeros((0, len(pairs)), np.float32), offsets
    machine = SVC(C=c, gamma=gamma, class_weight="balanced").fit(features, labels)
    weights, own = np.zeros((len(machine.support_), len(pairs)), np.float32), labels[machine.support_]
    sign = -1 if len(present) == 2 else 1  # with two classes, scikit-learn favours the second
    for (i, j), offset in zip(combinations(range(len(present)), 2), machine.intercept_, strict=True):
        pair = pairs.index((present[i], present[j]))
        # A vector has a weight against each class but its own.
        for one, other in ((i, j - 1), (j, i)):
            weights[own == present[one], pair] = sign * machine.dual_coef_[other, own == present[one]]
        offsets[pair] = sign * offset
    return features[machine.support_], weights, offsets


def _held_out(
    features: np.ndarray, labels: np.ndarray, folds: np.ndarray, c: float, gamma: float
) -> np.ndarray:
    """Each row's decision values from machines that never saw its fold."""
    classes = int(labels.max()) + 1
    decisions = np.empty((len(labels), classes * (classes - 1) // 2), np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        support, weights, offsets = _fit_pairs(features[~held], labels[~held], classes, c, gamma)
        decisions[held] = kernel_sums(features[held], support, weights, gamma) + offsets
    return decisions


def _search(features: np.ndarray, labels: np.ndarray, groups: np.ndarray, seed: int) -> tuple[float, float]:
    """The C and gamma that put most held-out rows on the right side, on a subsample of equal classes."""
    rng = np.random.default_rng(seed)
    classes = int(labels.max()) + 1
    rows = np.concatenate(
        [
            rng.permutation(np.flatnonzero(labels == label))[: SEARCH_ROWS // classes]
            for label in range(classes)
        ]
    )
    features, labels = features[rows], labels[rows]
    folds = group_folds(labels, groups[rows], SEARCH_FOLDS, seed + 1)
    sides = np.column_stack([1.0 * (labels == i) - (labels == j) for i, j in combinations(range(classes), 2)])
    sides /= np.bincount(labels)[labels, None]

    def right_side(setting: tuple[float, float]) -> float:
        return round(np.nansum(sides * np.sign(_held_out(features, labels, folds, *setting))), 9)

    gammas = [gamma / features.shape[1] for gamma in SEARCH_GAMMA_TIMES_FEATURES]
    return max(product(SEARCH_C, gammas), key=right_side)

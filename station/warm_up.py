"""Compiles now what the first patient would wait for. The Windows installer runs it.

It cannot be done in the build: Numba's cache holds for one processor and one place on the disk.
"""

import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

import numpy as np

import station
from analysis.growing import grow_regions, tidy_regions
from analysis.instruments import INSTRUMENTS
from analysis.learning.svm import fit_svm
from analysis.texture.cooccurrence import STATISTICS, region_statistics, window_statistics
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.running import take_exam
from station.reports.report import write_report


def _papers_kernels() -> None:
    """Those that only a site's own model may need."""
    rng = np.random.default_rng(0)
    levels, rows = rng.integers(0, 32, (64, 64), np.uint8), rng.random((16, 2))
    region_statistics(levels, [1])
    for statistics in (STATISTICS, STATISTICS[:-1]):  # the last one takes other kernels
        window_statistics(levels, 1, statistics, window=32, stride=8)
    probabilities = fit_svm(rows, np.arange(16) % 2, np.arange(16), search=False).probabilities(rows)
    inside = np.ones((4, 4), bool)
    tidy_regions(grow_regions(probabilities.reshape(4, 4, 2), inside, 2, 0.5, 0.05), inside, 1)


def main() -> None:
    for module in pkgutil.walk_packages(station.__path__, "station."):
        if module.name != "station.__main__":
            import_module(module.name)
    _papers_kernels()
    source = SourceChoice("simulator", simulation={"duration_s": 3, "fps": 4})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        exams = [take_exam(ExamPlan(source, name, Path(folder), fast=True)).folder for name in INSTRUMENTS]
        write_report(exams, Path(folder, "report.pdf"))


if __name__ == "__main__":
    main()

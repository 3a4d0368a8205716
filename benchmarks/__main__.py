"""Prints the tables of docs/performance.md, in about two hours: `python -m benchmarks [NAME...]`."""

import subprocess
import sys

NAMES = (
    *("release", "frame", "texture", "svm", "live", "window", "commands", "report", "capture"),
    *("training", "compare", "film", "archive", "trial", "long_exam", "kills"),
    *("accuracy", "break_up", "adapting"),
)

for name in sys.argv[1:] or NAMES:
    print(f"\n`python -m benchmarks.{name}`\n", flush=True)
    # A process each, so that none inherits another's threads, caches or memory.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

"""Made-up exams that hold real pictures and maps, for tests of reports and exports."""

from itertools import product

import numpy as np

from analysis.film_map import FilmMap, Placement
from analysis.scales import SCALES
from analysis.thickness.maps import ThicknessMap
from calibration.pictures import jpeg_bytes, png_bytes
from station.exams.corrections import enter
from station.exams.jobs import Method
from station.exams.measurements.break_up import slot
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.store import create_exam
from station.exams.stored import open_exam
from station.exams.summary import NO_RESULT
from tests.station.made_up import ended

SIZE = (161, 121)
PLACEMENT = Placement(40, 20, 8, *SIZE)
REGION = np.ones((10, 10), bool)
PROFILE = {"instrument": "tearscope", "made": "2024-01-05T09:00:00", "simulated": False, "sha256": "f" * 64}
THICKNESS = ThicknessMap(PLACEMENT, REGION, np.full((10, 10, 3), (64, 55, 73), np.float32), 0.02)
COUNTED = [3, 4, 5, 6, 7, 8]  # from 0.5 s after the blink


def picture(frame):
    return np.random.default_rng(frame).integers(100, 140, (SIZE[1], SIZE[0], 3), np.uint8)


def _result(instrument, grade, profile, second):
    if grade is None:
        return {"status": "ungradable", "reason": "The picture is too dark."}, {}
    classes = SCALES[instrument].classes
    labels = np.full(REGION.shape, 1 + classes.index(grade), np.uint8)
    film_map = FilmMap(PLACEMENT, classes, REGION, labels, np.zeros((10, 10, 5), np.float32))
    facts = {"status": "graded", "reason": None, "grade": grade, "coverage": 1.0, "shares": film_map.shares}
    facts["probabilities"] = {name: 0.8 if name == grade else 0.05 for name in classes}
    if second:
        facts["probabilities"] |= {grade: 0.45, second: 0.4}
        facts["named"] = [grade, second]
    files = {"map": film_map.to_bytes()}
    if profile == "matching":
        facts["thickness"], files["thickness"] = THICKNESS.summary(), THICKNESS.to_bytes()
    elif profile:
        facts["profile_mismatch"] = "The camera's settings changed."
    return facts, files


def pictured_exam(
    folder,
    grade="wave",
    *,
    instrument="tearscope",
    kind="folder",
    model="a",
    profile=None,
    jpeg=False,
    seed=0,
    image=None,
    second=None,
    **plan,
):
    """Two seconds at 4 fps after one blink. `profile`: None, "matching" or "other"."""
    given = {"subject": "P1", "eye": "right", "recorded": "2024-03-01T10:30:00", "operator": "Ann Lee"} | plan
    choice = SourceChoice("simulator" if kind == "simulator" else "recording")
    source = {"kind": kind, "recorded": None, "size": SIZE, "location": "/clinic/Jo Bloggs"}
    if kind == "video":
        source["lossy"] = {"codec": "h264", "ratio": 31.5}
    identity = {"name": f"made up {model[0]}", "sha256": (model * 64)[:64], "trained_on": "simulation"}
    method = Method(instrument, b"model", None, {"model": identity, "profile": profile and PROFILE})
    facts, files = _result(instrument, grade, profile, second)
    lipid = plan.get("test", "lipid") == "lipid"
    suffix, encode = ("jpg", jpeg_bytes) if jpeg else ("png", png_bytes)
    with create_exam(ExamPlan(choice, instrument, folder, **given), source, method) as store:
        if "temperature_c" in plan:
            store.act(
                "AB",
                {
                    "kind": "room",
                    "time_s": 0.0,
                    "temperature_c": plan["temperature_c"],
                    "humidity_percent": 40,
                },
            )
        store.append({"kind": "blink", "start_s": 0.0, "end_s": 0.25, "partial": False})
        for frame in range(1, 9):
            file = {
                "picture": (
                    f"frames/{frame}.{suffix}",
                    encode(picture(seed + frame) if image is None else image),
                )
            }
            store.append(
                {"kind": "frame", "frame": frame, "time_s": frame / 4, "selected": lipid, "drifted": False},
                file,
            )
            if not lipid:
                continue
            named = {role: (f"runs/1/{frame}-{role}.npz", data) for role, data in files.items()}
            store.append(
                {"kind": "result", "run": 1, "frame": frame, "latency_ms": 10.0, **NO_RESULT | facts}, named
            )
        store.act("AB", ended(frames=9, duration_s=2.0))
    return store.exam.folder


def pictured_work_up(folder, day, meniscus_px=25, osdi=8, **plan):
    """Every test of both eyes, by eye and test."""
    exams = {}
    for minute, (test, eye) in enumerate(product(("meniscus", "lipid", "break-up"), ("right", "left"))):
        when = f"{day}T10:0{minute}:00"
        exams[eye, test] = exam = pictured_exam(folder, eye=eye, test=test, recorded=when, **plan)
        if test == "meniscus":
            enter(exam, "scale", "px_per_mm", 100, "AB")
            enter(
                exam, test, "centre_px", meniscus_px, "AB", frame=2, x0=80, y0=60, x1=80, y1=60 + meniscus_px
            )
        elif test == "break-up":
            enter(exam, "break_up", slot(len(open_exam(exam).summary()["interblinks"]) - 1), 1.5, "AB")
    enter(exams["right", "meniscus"], "symptoms", "osdi", osdi, "AB")
    return exams

"""Whole exams in one process."""

import errno
import getpass
import io
import json
import os
import socket
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from analysis.model import load_model
from calibration.errors import InputError
from calibration.fitting import fit_profile
from calibration.profile import load_profile
from capture.frames import Frame
from capture.simulator.source import SimulatedSource
from capture.simulator.targets import photograph_for
from capture.video import write_video
from station import simulation
from station.exams import analyser, running, store
from station.exams.catalogue import list_exams
from station.exams.corrections import add_note
from station.exams.journal import Journal
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.reanalysis import reanalyse
from station.exams.running import take_exam
from station.exams.stored import open_exam
from station.exams.verification import verify_exam
from station.settings import StationSettings
from tests.station.made_up import SIMULATION, simulated_jpegs, write_recording


@pytest.fixture
def plan(tmp_path):
    recording = write_recording(tmp_path / "Ann Lee")
    return ExamPlan(SourceChoice("recording", str(recording)), "tearscope", tmp_path / "exams", fast=True)


def only_exam(plan):
    (folder,) = plan.folder.iterdir()
    assert verify_exam(folder) == []
    return open_exam(folder)


def test_a_simulated_exam_finds_the_truth_and_keeps_pictures_maps_and_clips(tmp_path):
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 15, "duration_s": 60})
    plan = ExamPlan(
        choice, "tearscope", tmp_path, fast=True, good_interblinks=1, prompt_every_s=3, temperature_c=21
    )
    truth = choice.open("tearscope").truth()
    exam = take_exam(plan)
    summary = exam.summary()
    assert summary == only_exam(plan).summary()
    assert (summary["grade"], summary["ended"], summary["complete"]) == ("colour_fringe", "enough", True)
    assert [blink["end_s"] for blink in summary["blinks"]] == pytest.approx(
        [b["end_s"] for b in truth["blinks"][:2]], abs=0.2
    )
    assert [prompt["time_s"] for prompt in exam.by_kind()["prompt"]] == [0, 3]
    assert summary["room"]["temperature_c"] == 21
    assert summary["thickness"] is summary["areas_mm2"] is None
    interblink = summary["interblinks"][1]
    assert interblink["rise_px"] == pytest.approx(truth["rise_px"], rel=0.4)
    clip = exam.clip(interblink["clip"])
    assert interblink["start_s"] == clip.times_s[0] < clip.times_s[-1] < interblink["end_s"]
    assert np.diff(clip.times_s) == pytest.approx(1 / 15, abs=1e-4)
    assert clip[0].shape == exam.picture(0).shape
    assert exam.picture(summary["best_frame"]).shape == (384, 512, 3)
    assert exam.film_map(summary["best_frame"]).shares["colour_fringe"] > 0.5


def test_nanometres_and_areas_come_only_with_a_profile_that_matches(plan, tmp_path):
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 4, "pattern": "wave"})
    source, file = choice.open("tearscope"), tmp_path / "profile.npz"
    made = datetime.now(UTC)
    file.write_bytes(fit_profile(photograph_for(source), "tearscope", made, source.describe()).to_bytes())
    exam = take_exam(replace(plan, source=choice, profile=file, duration_s=3))
    summary = exam.summary()
    assert 40 < summary["thickness"]["median_nm"] < 90
    assert 0.5 < sum(summary["areas_mm2"].values()) / summary["thickness"]["region_mm2"] < 1.2
    assert exam.thickness_map(summary["best_frame"]).measured.any()
    other_film = replace(choice, simulation=choice.simulation | {"pattern": "amorphous"}).open("tearscope")
    assert "pattern is amorphous" in load_profile(file).mismatch(SIMULATION["size"], other_film.describe())
    other = take_exam(replace(plan, profile=file, duration_s=3)).summary()
    assert other["grade"]
    assert "source" in other["profile_mismatch"]
    assert "_nm" not in str(other)
    with pytest.raises(InputError, match="tearscope profile"):
        take_exam(replace(plan, profile=file, instrument="doane"))


def test_a_bad_frame_is_skipped_by_name_and_the_others_keep_their_own_bytes(plan):
    (Path(plan.source.location) / "Image30.jpg").write_bytes(simulated_jpegs()[29][:2000])
    exam = take_exam(replace(plan, duration_s=7.5))
    summary = exam.summary()
    assert [skipped["file"] for skipped in summary["skipped"]] == ["Image30.jpg"]
    assert (summary["frames"], summary["grade"], summary["recorded"]) == (29, "colour_fringe", None)
    assert exam.file("picture", 0) == simulated_jpegs()[0]


def test_an_anonymous_exam_names_no_path_file_account_or_host(plan, monkeypatch):
    monkeypatch.setenv("LOGNAME", "annlee")
    folder, exif, file = Path(plan.source.location), Image.Exif(), io.BytesIO()
    exif[0x010E] = "Ann Lee"
    Image.open(folder / "Image1.jpg").save(file, "JPEG", exif=exif)
    (folder / "Image1.jpg").write_bytes(file.getvalue())
    (folder / "Ann Lee 3.jpg").write_bytes(b"?")
    secrets = [
        b"Ann Lee",
        getpass.getuser().encode(),
        folder.parent.name.encode(),
        f'"{socket.gethostname()}"'.encode(),
    ]

    def leaks(anonymous):
        exam = add_note(take_exam(replace(plan, anonymous=anonymous, duration_s=1)).folder, "Drops", "")
        stored = b"".join(path.read_bytes() for path in exam.folder.rglob("*") if path.is_file())
        return [secret for secret in secrets if secret in stored]

    assert leaks(anonymous=False) == secrets[:3]
    assert leaks(anonymous=True) == []


def test_a_frame_that_the_analysis_fails_on_is_passed_over(plan, monkeypatch):
    calls, grade_film = iter(range(99)), analyser.grade_film
    monkeypatch.setattr(
        analyser,
        "grade_film",
        lambda *given, **named: grade_film(*given, **named) if next(calls) else 1 / 0,
    )
    first, second, *_ = take_exam(replace(plan, duration_s=1)).summary()["selected"]
    assert (first["status"], second["status"]) == ("ungradable", "graded")
    assert "passed over" in first["reason"]


@pytest.mark.parametrize("flushes", range(30, 37))
def test_a_disk_that_fails_at_any_write_stops_the_exam_with_earlier_frames_whole(plan, monkeypatch, flushes):
    left, fsync = iter(range(flushes)), os.fsync

    def flush(file):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(file)

    monkeypatch.setattr(store, "_MOST_OPEN", 3)
    monkeypatch.setattr(os, "fsync", flush)
    with pytest.raises(InputError, match=r"No space left on device.*are kept"):
        take_exam(plan)
    summary = only_exam(plan).summary()
    assert summary["frames"] > 3
    assert not summary["complete"]


@pytest.mark.parametrize("fast", [False, True])
def test_no_record_is_written_before_its_files_are_flushed(plan, monkeypatch, fast):
    flushed, shared, write = set(), [], Journal._write

    def checked(journal, lines):
        records = [json.loads(line) for line in lines.splitlines()]
        (folder,) = plan.folder.iterdir()
        named = [folder / file["name"] for one in records for file in one.get("files", {}).values()]
        assert {file.stat().st_ino for file in named} <= flushed
        shared.append(len(records))
        write(journal, lines)

    monkeypatch.setattr(os, "fsync", lambda file: flushed.add(os.fstat(file).st_ino))
    monkeypatch.setattr(Journal, "_write", checked)
    monkeypatch.setattr(store, "_GATHERED_S", 600)
    exam = take_exam(replace(plan, fast=fast, duration_s=1))
    assert only_exam(plan).records == exam.records
    assert (max(shared) > 1) == fast


def test_a_disk_that_fills_stops_the_exam_while_its_results_still_fit(plan, monkeypatch):
    room = iter([3, 2, -1])
    monkeypatch.setattr(running, "free_bytes", lambda _: next(room))
    with pytest.raises(InputError, match="disk is full"):
        take_exam(plan)
    summary = only_exam(plan).summary()
    assert (len(summary["selected"]), summary["pending"], summary["ended"]) == (3, 0, "disk_full")


def test_a_recording_past_the_limit_is_refused_before_anything_is_stored(plan, monkeypatch):
    monkeypatch.setattr("station.exams.store.LONGEST_EXAM_S", 5)
    with pytest.raises(InputError, match="an exam at most"):
        take_exam(plan)
    assert not plan.folder.exists()


def test_reanalysis_is_a_new_run_that_overwrites_nothing(plan, tmp_path):
    folder = take_exam(replace(plan, duration_s=3)).folder
    first, journal = open_exam(folder).summary(), (folder / "journal.jsonl").read_bytes()
    (tmp_path / "site.npz").write_bytes(
        load_model("tearscope").with_card({"name": "site", "trained_on": "simulation"}).to_bytes()
    )
    assert reanalyse(folder, "CD", tmp_path / "site.npz").summary()["model"]["name"] == "site"
    exam = reanalyse(folder, "CD")
    assert [run["model"]["name"] for run in exam.summary()["runs"][1:]] == ["site", "site"]
    assert exam.summary()["selected"] == first["selected"]
    assert exam.summary(run=1)["model"] == first["model"]
    assert (folder / "journal.jsonl").read_bytes().startswith(journal)
    assert verify_exam(folder) == []


def test_the_stations_profile_is_for_live_exams_and_never_for_a_recording(plan, tmp_path):
    remembered = tmp_path / "station.npz"
    settings = StationSettings(profiles={"tearscope": remembered})
    assert settings.plan(SourceChoice("live", "0"), "tearscope").profile == remembered
    assert settings.plan(plan.source, "tearscope").profile is None
    assert settings.plan(plan.source, "tearscope", profile=Path("its.npz")).profile == Path("its.npz")


@pytest.mark.parametrize("name", ["frames", "eye.1.mp4"])
def test_a_replay_of_a_simulated_recording_is_simulated_and_joins_no_history(plan, tmp_path, name):
    simulation.write_recording(
        tmp_path / name, SimulatedSource("tearscope", duration_s=0.5, fps=4, size=(160, 120))
    )
    for truth in tmp_path.rglob("*simulation.json"):
        truth.unlink()
    exam = take_exam(replace(plan, source=SourceChoice("recording", str(tmp_path / name)), subject="P1"))
    assert exam.summary()["simulated"]
    assert not list_exams(plan.folder).history("P1")
    assert not plan.source.simulated


@pytest.mark.parametrize("anonymous", [False, True])
def test_an_exam_ends_at_a_cut_to_another_eye_and_another_takes_the_rest(plan, tmp_path, anonymous):
    eyes = (SimulatedSource("tearscope", seed=seed, duration_s=3, fps=4, size=(160, 120)) for seed in (0, 3))
    images = [frame.image for eye in eyes for frame in eye.read()]
    write_video(tmp_path / "a.mp4", [Frame(image, number / 4) for number, image in enumerate(images)])
    plan = replace(plan, source=SourceChoice("recording", str(tmp_path / "a.mp4")), anonymous=anonymous)
    first = take_exam(plan).summary()
    assert (first["frames"], first["ended"], first["complete"]) == (12, "cut", False)
    assert [notice["what"] for notice in first["notices"]] == ["cut"]
    rest = take_exam(replace(plan, source=replace(plan.source, from_s=3))).summary()
    assert (rest["frames"], rest["complete"]) == (12, True)

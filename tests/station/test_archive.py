import contextlib
import csv
import json
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from analysis.model import load_model
from benchmarks.processes import OWN_TERMINAL, press_ctrl_c, running, wait_for
from calibration.errors import InputError
from station.archive import batch as batches
from station.archive import workers
from station.archive.analysing import analyse
from station.archive.batch import Batch, run_batch
from station.archive.labelling import label_by_pattern
from station.archive.recordings import find_recordings
from station.exams.catalogue import list_exams
from station.exams.corrections import move_exam, set_grade, void_exam
from station.exams.erasing import erase_subject
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.running import take_exam
from station.exams.verification import verify_exam
from station.settings import StationSettings, save_settings
from tests.station.made_up import simulated_jpegs


def write_recordings(archive, names, frames=12):
    for name in names:
        (archive / name).mkdir(parents=True)
        for number, jpeg in enumerate(simulated_jpegs()[:frames], 1):
            (archive / name / f"{number}.jpg").write_bytes(jpeg)
    return archive


def summary(out):
    with (out / "summary.csv").open(encoding="utf-8-sig") as file:
        return {row["recording"]: row for row in csv.DictReader(file)}


def under_way(out):
    with contextlib.suppress(FileNotFoundError):
        return list(out.glob(".unfinished/*/*/[!.]*/journal.jsonl"))


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@contextlib.contextmanager
def started(*arguments):
    command = [sys.executable, "-P", "-m", *map(str, arguments)]
    with psutil.Popen(
        command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **OWN_TERMINAL
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    source = SourceChoice("recording", str(write_recordings(folder, ["a"]) / "a"))
    exam = take_exam(ExamPlan(source, "tearscope", folder, fast=True)).summary()
    assert exam["grade"]
    return exam


@pytest.fixture
def again(tmp_path, monkeypatch):
    """Runs a batch of one short recording in this process. Returns its row, and whether it took work."""
    monkeypatch.setattr(batches, "on_cores", lambda tasks, _: ((task, analyse(task)) for task in tasks))
    write_recordings(tmp_path / "archive", ["a"], frames=2)

    def run(archive="archive", model=None, **labels):
        recordings = [replace(one, **labels) for one in find_recordings(tmp_path / archive)]
        seen = []
        run_batch(Batch("tearscope", tmp_path / "out", model), recordings, lambda *both: seen.append(both))
        return seen[0]

    return run


def test_a_batch_says_what_it_corrected_and_spells_a_subject_one_way(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "on_cores", lambda tasks, _: ((task, analyse(task)) for task in tasks))
    found = find_recordings(write_recordings(tmp_path / "archive", ["a", "b"], frames=2))

    def run(*subjects):
        said, named = [], [replace(one, subject=name) for one, name in zip(found, subjects, strict=True)]
        rows = run_batch(Batch("tearscope", tmp_path / "out"), named, say=said.append)
        return {row["subject"] for row in rows}, said

    assert run("P1", "P2") == ({"P1", "P2"}, [])
    subjects, said = run("P1", "p1")
    assert subjects == {"P1"} or subjects == {"p1"}
    assert said == ["Corrected b: it is now p1."]
    assert run("P1", "p1") == (subjects, [])


def test_a_batch_survives_kills_resumes_and_grades_as_replay_does(tmp_path, interblink, replayed):
    archive, out = write_recordings(tmp_path / "archive", ["=P1/OD", "P2/left", "P3/R"]), tmp_path / "out"
    save_settings(StationSettings(profiles={"tearscope": tmp_path / "not for recordings.npz"}))
    (archive / "P2" / "OD.avi").write_bytes(b"not a video")
    command = ["batch", archive, "--instrument", "tearscope", "--out", out, "--pattern", "{subject}/{eye}"]
    for name in ("P2/OS.xyz", "P3/OS.XYZ", "P2/face.jpg"):
        (archive / name).touch()
    preview = interblink(*command, "--preview", "--json")
    eyes = [json.loads(line)["eye"] for line in preview.stdout.splitlines()]
    assert eyes == ["right", "left", "right", "right"]
    assert "P2/OS.xyz, and 1 more" in preview.stderr and "P2/face.jpg" in preview.stderr
    assert not out.exists()

    with started("station", *command, "--jobs", "1") as process:
        wait_for(lambda: under_way(out))
        running(process, "--multiprocessing-fork").kill()
        (first,) = wait_for(lambda: list((out / "exams").iterdir()))
        children = process.children()
        process.kill()
    wait_for(lambda: not any(map(alive, children)))
    journal = (first / "journal.jsonl").read_bytes()

    done = interblink(*command)
    assert (done.returncode, done.stdout) == (1, "")
    assert "3 graded, 1 unreadable (1 done earlier)" in done.stderr
    assert (first / "journal.jsonl").read_bytes() == journal
    rows = summary(out)
    assert list(rows) == ["'=P1/OD", "P2/left", "P2/OD.avi", "P3/R"]
    bad = rows.pop("P2/OD.avi")
    assert (bad["status"], bad["grade"], bad["subject"]) == ("unreadable", "", "P2")
    assert "damaged" in bad["reason"]
    assert len(list_exams(out).exams) == 3
    assert not (out / ".unfinished").exists()
    for row in rows.values():
        assert row["grade"] == replayed["grade"]
        assert {name: float(row[f"p_{name}"]) for name in replayed["probabilities"]} == replayed[
            "probabilities"
        ]
        assert verify_exam(out / row["exam"]) == []


def test_a_cluster_finishes_when_a_worker_is_killed(tmp_path, replayed):
    distributed = pytest.importorskip("distributed")
    archive, out = write_recordings(tmp_path / "archive", "abc"), tmp_path / "out"
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0, "protocol": "tcp"}
    with contextlib.ExitStack() as stack:
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, processes=False, **local))
        worker = ["distributed.cli.dask_worker", cluster.scheduler_address, "--host", "127.0.0.1"]
        worker += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--local-directory", tmp_path]
        doomed = stack.enter_context(started(*worker))
        command = ["batch", archive, "--instrument", "tearscope", "--out", out]
        batch = stack.enter_context(started("station", *command, "--scheduler", cluster.scheduler_address))
        wait_for(lambda: under_way(out))
        doomed.kill()
        stack.enter_context(started(*worker))  # only now, or it might have taken all the work
        assert batch.wait(300) == 0
    assert [row["grade"] for row in summary(out).values()] == [replayed["grade"]] * 3
    assert [exam["complete"] for exam in list_exams(out).exams] == [True] * 3


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_S", 0.2)
    recordings = find_recordings(write_recordings(tmp_path / "archive", "a", frames=1))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            run_batch(Batch("tearscope", tmp_path / "out", scheduler=address), recordings)


def test_ctrl_c_ends_the_workers_and_leaves_no_draft(tmp_path):
    archive, out = write_recordings(tmp_path / "archive", "a"), tmp_path / "out"
    with started("station", "batch", archive, "--instrument", "tearscope", "--out", out) as process:
        worker = wait_for(lambda: running(process, "--multiprocessing-fork"))
        press_ctrl_c(process.pid)
        assert process.wait(60) == 1
    wait_for(lambda: not alive(worker))
    assert {path.name for path in out.iterdir()} - {".batch.jsonl.lock"} == {".batch.jsonl", "exams"}


def test_another_model_makes_a_new_run_and_a_moved_archive_none(again, tmp_path):
    first, _ = again()
    (tmp_path / "archive").rename(tmp_path / "moved")
    assert again("moved") == (first, False)
    (tmp_path / "own.npz").write_bytes(
        load_model("tearscope").with_card({"name": "own", "trained_on": "simulation"}).to_bytes()
    )
    row, worked = again("moved", tmp_path / "own.npz")
    assert (row["exam"], row["run"], row["model"], worked) == (first["exam"], 2, "own", True)
    assert again("moved", tmp_path / "own.npz") == (row, False)


def test_new_labels_are_applied_and_peoples_corrections_stand(again, tmp_path):
    exam = tmp_path / "out" / again(subject="P1", visit="baseline")[0]["exam"]
    row, worked = again(subject="P2", eye="left")
    assert (row["subject"], row["eye"], row["visit"], worked) == ("P2", "left", "baseline", False)
    move_exam(exam, "P3", "left", "AB", "the table is wrong")
    set_grade(exam, "wave", "AB", "streaks")
    row, _ = again(subject="P2", eye="right")
    assert (row["subject"], row["eye"], row["grade"]) == ("P3", "right", "wave")
    void_exam(exam, "AB", "blurred")
    assert [again()[0][key] for key in ("status", "grade")] == ["void", ""]


def test_a_changed_recording_rate_or_visit_supersedes_the_old_exam(again, tmp_path):
    def standing():
        return [exam["id"] for exam in list_exams(tmp_path / "out").exams if not exam["void"]]

    first, _ = again()
    assert [again(fps=2.0)[0]["exam_id"]] == standing() != [first["exam_id"]]
    assert again() == (first, False)
    assert standing() == [first["exam_id"]]
    dated, _ = again(date="2024-03-01", visit="week 2")
    assert ([dated["exam_id"]], dated["date"]) == (standing(), "2024-03-01")
    shutil.copytree(tmp_path / "archive", tmp_path / "other")
    (tmp_path / "other" / "a" / "2.jpg").unlink()
    assert sorted([again("other")[0]["exam_id"], dated["exam_id"]]) == sorted(standing())


def test_a_summary_that_someone_edited_is_kept(again, tmp_path):
    again()
    again()
    assert [file.name for file in (tmp_path / "out").glob("*.csv")] == ["summary.csv"]
    (tmp_path / "out" / "summary.csv").write_text("my own column")
    again()
    assert (tmp_path / "out" / "summary-kept-1.csv").read_text() == "my own column"
    assert list(summary(tmp_path / "out")) == ["a"]


def test_a_new_date_keeps_the_exam_and_a_new_exam_keeps_a_persons_move(again, tmp_path):
    exam = tmp_path / "out" / again(subject="P1")[0]["exam"]
    move_exam(exam, "P3", None, "AB", "the table is wrong")
    row, worked = again(subject="P1", date="2024-03-01")
    assert (tmp_path / "out" / row["exam"], row["date"], worked) == (exam, "2024-03-01", False)
    row, worked = again(subject="P1", fps=2.0)
    assert (row["subject"], worked) == ("P3", True)


@pytest.mark.parametrize(("changes", "exams"), [({}, 1), ({"fps": 2.0}, 2)])
def test_a_renamed_recording_is_one_patients_exam(again, tmp_path, changes, exams):
    first, _ = again(subject="P1")
    for file in (tmp_path / "archive" / "a").rename(tmp_path / "archive" / "b").iterdir():
        file.rename(file.with_name(f"P2 {file.name}"))
    for _ in range(2):
        again(subject="P2", **changes)
        catalogue = list_exams(tmp_path / "out")
        (kept,) = catalogue.history("P2")
        assert (catalogue.history("P1"), len(catalogue.exams)) == ([], exams)
        assert (kept["id"] == first["exam_id"]) == (not changes)
        assert summary(tmp_path / "out")["b"]["exam_id"] == kept["id"]


def test_two_eyes_in_one_folder_are_two_recordings(tmp_path):
    (folder := tmp_path / "P1").mkdir()
    for eye in ("OD", "OS"):
        for number, jpeg in enumerate(simulated_jpegs()[:8], 1):
            (folder / f"{eye}_{number}.jpg").write_bytes(jpeg)
    found = label_by_pattern(find_recordings(tmp_path), "{subject}/{eye}", None)
    assert [(one.name, one.eye, len(one.series)) for one in found] == [
        ("P1/OD", "right", 8),
        ("P1/OS", "left", 8),
    ]


def test_erasing_reaches_a_batchs_summaries_and_what_a_kill_left(again, tmp_path):
    again(subject="Ann Lee")
    out = tmp_path / "out"
    shutil.copy(out / "summary.csv", out / "summary-kept-1.csv")
    shutil.copytree(out / "exams", out / ".unfinished" / "killed")
    assert len(erase_subject(out, "ann lee", "AB", "On request").erased) == 1
    assert not [file for file in out.rglob("*.*") if b"Ann Lee" in file.read_bytes() or file.suffix == ".jpg"]
    again(subject="P2")
    assert not (out / "summary-kept-2.csv").exists()

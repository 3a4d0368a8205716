"""The commands, on real processes."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from analysis.model import load_model
from benchmarks import kills
from benchmarks.processes import OWN_TERMINAL, Command, descendant, press_ctrl_c, still_running, wait_for
from station.cli.main import app
from station.cli.summaries import summary_lines
from station.exams.corrections import set_grade
from station.exams.stored import open_exam
from station.exams.verification import verify_exam
from station.settings import StationSettings, save_settings
from tests.mjpeg import MjpegServer
from tests.station.made_up import simulated_jpegs, write_exam, write_recording

TEARSCOPE = ("--instrument", "tearscope")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_recording(tmp_path_factory.mktemp("recordings") / "Zoë's eye")


def test_two_stations_at_once_give_the_same_results_paced_and_fast(
    recording, tmp_path, interblink, private_home
):
    save_settings(StationSettings(profiles={"tearscope": tmp_path / "not for recordings.npz"}))
    replay = ("replay", recording, *TEARSCOPE, "--subject", "Zoë", "--eye", "OS")
    with Command(*replay, out=tmp_path) as one, Command(*replay, "--fast", out=tmp_path) as other:
        paced, fast = one.summary(), other.summary()
        assert one.process.returncode == other.process.returncode == 0
    assert {key for key in paced if paced[key] != fast[key]} <= {"exam", "id", "latency_ms", "runs"}
    assert (paced["grade"], paced["complete"], paced["frames"], paced["eye"]) == (
        "colour_fringe",
        True,
        32,
        "left",
    )
    assert (len(paced["blinks"]), paced["model"]["trained_on"]) == (2, "simulation")
    assert json.loads(interblink("show", fast["exam"], "--json").stdout) == fast
    assert interblink("verify", tmp_path).stdout.count("intact") == 2
    logs = "".join(file.read_text() for file in (private_home / "logs").iterdir())
    assert fast["id"] in logs
    assert "Zo" not in logs


def test_with_no_display_the_demo_grades_each_instrument_in_the_terminal(interblink, tmp_path):
    if sys.platform == "linux":
        without_display = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
        done = interblink("demo", "--fast", "--out", tmp_path, env=without_display)
        assert "no display" in interblink(env=without_display).stderr
    else:
        done = interblink("demo", "--fast", "--out", tmp_path, "--headless")
    assert done.returncode == 0, done.stderr
    assert "Colour fringe (Guillon scale)" in done.stdout
    assert "Strong fringes (Doane scale)" in done.stdout
    assert done.stdout.count("trained on simulation") == 2


def test_record_grades_a_network_camera(tmp_path):
    with (
        MjpegServer(simulated_jpegs(fps=15, duration_s=4), fps=15, login="user:hush") as camera,
        Command(
            "record", camera.url, *TEARSCOPE, "--interblinks", 1, "--duration", 40, out=tmp_path
        ) as command,
    ):
        summary = command.summary()
    assert (summary["grade"], summary["ended"], command.process.returncode) == ("colour_fringe", "enough", 0)
    assert summary["recorded"]
    assert "hush" not in (command.exam / "manifest.json").read_text() + command.errors


def test_record_follows_a_folder_being_filled_until_ctrl_c(tmp_path):
    (filling := tmp_path / "filling").mkdir()
    (filling / "earlier.jpg").write_bytes(simulated_jpegs()[0])
    with Command("record", filling, *TEARSCOPE, out=tmp_path / "exams", **OWN_TERMINAL) as command:
        wait_for(command.records)
        for number, jpeg in enumerate(simulated_jpegs()[:16]):
            (filling / f"Image{number}.jpg").write_bytes(jpeg)
            time.sleep(0.25)
        wait_for(lambda: any(frame["frame"] >= 14 for frame in command.records("frame")))
        family = command.family()
        press_ctrl_c(command.process.pid)
        summary = command.summary()
    assert (summary["grade"], summary["complete"], command.process.returncode) == ("colour_fringe", True, 0)
    assert summary["frames"] in (15, 16)
    assert len(family) == 3
    assert not any(still_running(family))


def test_ctrl_c_keeps_a_replay_cut_short_though_analysis_hangs_and_its_results_come_later(
    recording, tmp_path, interblink
):
    with Command("replay", recording, *TEARSCOPE, "--fast", out=tmp_path, **OWN_TERMINAL) as command:
        wait_for(lambda: descendant(command.process, "analysis")).suspend()
        wait_for(lambda: len(command.records("frame")) >= 3)
        family = command.family()
        press_ctrl_c(command.process.pid)
        summary = command.summary()
    assert (summary["complete"], command.process.returncode) == (False, 1)
    assert summary["pending"] == len(summary["selected"]) >= 3
    assert not any(still_running(family))
    assert "Incomplete" in interblink("show", summary["exam"]).stdout
    later = json.loads(interblink("reanalyse", summary["exam"], "--json").stdout)
    assert (later["complete"], later["pending"], later["selected"][0]["grade"]) == (False, 0, "colour_fringe")


def test_exams_of_the_first_release_are_graded_again_by_this_starter(tmp_path, interblink):
    exams = [shutil.copytree(Path(__file__).parent / "exam-format-1", tmp_path / name) for name in "ab"]
    old = open_exam(exams[0]).summary()["model"]
    assert interblink("reanalyse", *exams, tmp_path / "absent", "--starter").returncode == 1
    first, second = map(
        json.loads, interblink("reanalyse", *exams, "--starter", "--json").stdout.splitlines()
    )
    for new in (first, second):
        assert old["sha256"] != new["model"]["sha256"] == load_model("tearscope").identity()["sha256"]
        assert (new["run"], new["grade"]) == (2, "colour_fringe")


@pytest.mark.parametrize(("seed", "victim"), list(enumerate(kills.VICTIMS)))
def test_a_kill_loses_nothing(tmp_path, seed, victim):
    assert kills.kill_once(kills.write_recording(tmp_path / "frames"), tmp_path / "exams", victim, seed) > 0


@pytest.mark.skipif(sys.platform != "linux", reason="this system cannot limit another process")
def test_a_write_that_the_system_refuses_stops_the_exam_clearly(recording, tmp_path):
    import resource

    with Command("replay", recording, *TEARSCOPE, out=tmp_path) as command:
        wait_for(lambda: command.records("result"))
        resource.prlimit(descendant(command.process, "capture").pid, resource.RLIMIT_FSIZE, (9000, 9000))
        summary = command.summary()
    assert (summary["complete"], command.process.returncode) == (False, 1)
    assert command.errors.splitlines()[-1].startswith("interblink: The exam was stopped")
    assert verify_exam(command.exam) == []


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        (["replay", "absent", *TEARSCOPE, "--headless"], 1, "absent"),
        (["replay", ".", *TEARSCOPE, "--headless"], 1, "holds no"),
        (["replay", ".", *TEARSCOPE, "--headless", "--model", "absent.npz"], 1, "absent.npz"),
        (["record", ".", *TEARSCOPE, "--headless", "--duration", "1e9"], 1, "3600"),
        (["replay", ".", *TEARSCOPE, "--eye", "both"], 2, "not an eye"),
        (["replay", ".", *TEARSCOPE, "--fps", "0"], 2, "above 0"),
        (["show", "."], 1, "not an exam"),
        (["verify", "absent"], 1, "does not exist"),
    ],
)
def test_bad_input_gets_one_clear_line(interblink, tmp_path, private_home, arguments, status, named):
    done = interblink(*arguments, "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (status, "")
    assert named in done.stderr.splitlines()[-1]
    assert status == 2 or len(done.stderr.splitlines()) == 1
    assert not (private_home / "exams").exists()


def test_stored_exams_are_shown_listed_and_verified_in_words(interblink, tmp_path):
    exam = write_exam(tmp_path, subject="P1")
    write_exam(tmp_path, "simulator", subject="P1")
    set_grade(exam, "amorphous", "CD", "Even \x1b[2Jfilm")
    shown = interblink("show", exam).stdout
    assert "Amorphous (Guillon scale)" in shown and "Overridden by CD on" in shown
    assert "where the model put wave first" in shown and "%" not in shown.partition("Spread")[0]
    assert "\x1b" not in shown
    assert len(interblink("exams", tmp_path).stdout.splitlines()) == 3
    assert json.loads(interblink("exams", tmp_path, "--subject", "p1", "--json").stdout)["exam"] == str(exam)
    (exam / "frames" / "000002.png").unlink()
    done = interblink("verify", exam)
    assert (done.returncode, "000002.png is missing" in done.stdout) == (1, True)


def test_only_analysis_loads_the_heavy_libraries():
    script = """if True:
        import sys, station.cli.main
        assert not {"numpy", "zmq"} & set(sys.modules)
        import station.cli.terminal, station.live.handle, station.live.session
        from station.exams.jobs import load_method
        load_method("tearscope")
        print(*{"numba", "sklearn", "scipy", "tkinter", "matplotlib"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-P", "-c", script], text=True).split() == []


def test_correct_fills_blanks_freely_and_wants_a_reason_for_the_rest(tmp_path):
    exam = write_exam(tmp_path, subject="P1")

    def correct(*options):
        return CliRunner().invoke(app, ["correct", str(exam), "--json", *options])

    assert json.loads(correct("--eye", "OS", "--note", "Drops").stdout)["eye"] == "left"
    assert [correct(*call).exit_code for call in ([], ["--void"], ["--subject", "P2", "--note", "x"])] == [
        2
    ] * 3
    changed = json.loads(correct("--subject", "P2", "--void", "--reason", "Mixed up").stdout)
    assert (changed["subject"], changed["eye"], changed["void"]["reason"]) == ("P2", "left", "Mixed up")
    assert [note["text"] for note in changed["notes"]] == ["Drops"]
    assert json.loads(correct("--restore", "--reason", "It was right").stdout)["void"] is None
    assert verify_exam(exam) == []


def test_no_model_is_implied_to_be_validated(tmp_path):
    exam = open_exam(write_exam(tmp_path)).summary()
    exam["model"] = exam["model"] | {"trained_on": "the site's own labels"}
    assert summary_lines(exam)[-1].endswith("do not rely on it. No model has been clinically validated.")

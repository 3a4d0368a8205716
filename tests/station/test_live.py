"""The display's handle and the analysis process, with real processes and sockets."""

import contextlib
import os
import select
import socket
import sys
import threading
import time
from dataclasses import replace

import cv2
import psutil
import pytest
import serial
import zmq

from analysis.grading import grade_frame
from analysis.model import load_model
from benchmarks.processes import descendant, descendants, still_running, wait_for
from station.exams.jobs import Job, load_method
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.requests import NoteRoom
from station.exams.running import take_exam
from station.exams.stored import open_exam
from station.live import events, messages, remote
from station.live.devices import Devices
from station.live.handle import LiveStation
from station.live.link import Child
from tests.mjpeg import MjpegServer
from tests.station.made_up import SIMULATION, simulated_jpegs


@pytest.fixture
def station():
    with contextlib.closing(LiveStation(preview_width=200)) as station:
        yield station


@pytest.fixture
def camera():
    with MjpegServer(simulated_jpegs(fps=15, duration_s=4)[24:], fps=15) as camera:  # the eye stays open
        yield camera


def until(station, kind, **facts):
    """Polls until such an event comes, and gives it. Other events of the same poll are dropped."""

    def arrived():
        for event in station.poll(0.02):
            assert kind is events.Failed or not isinstance(event, events.Failed), event
            if isinstance(event, kind) and facts.items() <= vars(event).items():
                return event
        return None

    return wait_for(arrived)


def recorded(station, kind, count):
    wait_for(
        lambda: station.poll(0.02) is None or (station.exam and len(station.exam.by_kind()[kind]) >= count)
    )


def test_a_visit_of_two_eyes_with_a_camera_that_fails_and_an_analysis_that_lags(station, camera, tmp_path):
    plan = ExamPlan(SourceChoice("live", camera.url), "tearscope", tmp_path, "P1", "right")
    station.open(replace(plan, foot_switch_port=str(tmp_path / "unplugged")))
    assert "foot switch" in until(station, events.Noticed, what="device").text
    assert until(station, events.Advised).advice["exposure"]["ok"]
    preview = until(station, events.Preview)
    assert (preview.image.shape, preview.size, station.state) == ((150, 200, 3), (512, 384), "open")
    assert not any(tmp_path.iterdir())

    plan = replace(plan, foot_switch_port=str(tmp_path / "unplugged"), temperature_c=21.5)
    station.start(plan)
    recorded(station, "result", 2)
    station.mark("Lash")
    for mode in ("freeze", "unplug"):
        camera.mode = mode
        until(station, events.Noticed, what="stalled")
        kept = len(station.exam.by_kind()["frame"])
        camera.mode = "run"
        until(station, events.Noticed, what="resumed")
        recorded(station, "frame", kept + 2)
    station.stop()
    right = until(station, events.Ended).exam
    assert right.records == open_exam(right.folder).records
    summary = right.summary()
    assert (summary["complete"], summary["marks"][0]["text"], summary["room"]["temperature_c"]) == (
        True,
        "Lash",
        21.5,
    )
    for stalled, resumed in zip(*[iter(right.by_kind()["notice"])] * 2, strict=True):
        gap_s = (stalled["last_frame_s"], resumed["time_s"])
        assert not any(gap_s[0] < frame["time_s"] < gap_s[1] for frame in summary["selected"])
        assert not any(
            blink["start_s"] < gap_s[1] and blink["end_s"] > gap_s[0] for blink in summary["blinks"]
        )

    analysis = descendant(psutil.Process(), "analysis")
    analysis.suspend()
    station.start(replace(plan, eye="left"))
    recorded(station, "frame", 6)
    assert until(station, events.Preview).time_s > 1
    assert not station.exam.by_kind()["result"]
    analysis.resume()
    station.stop()
    left = until(station, events.Ended).exam.summary()
    assert (left["eye"], left["pending"], left["selected"][0]["time_s"]) == ("left", 0, 0)

    station.start(plan)
    recorded(station, "frame", 1)
    family = [analysis, analysis.parent()]
    station.close()
    assert not any(still_running(family))
    assert open_exam(station.exam.folder).summary()["ended"] == "interrupted"


def test_a_camera_that_never_answers_can_be_given_up_for_another_source(station, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        plan = ExamPlan(
            SourceChoice("live", f"http://127.0.0.1:{silent.getsockname()[1]}/"), "tearscope", tmp_path
        )
        station.start(plan)
        wait_for(lambda: station.poll(0.02) or select.select([silent], [], [], 0)[0])
        station.stop()
        assert until(station, events.Ended).exam is None
        station.open(replace(plan, source=SourceChoice("recording", str(tmp_path / "absent"))))
        assert "absent" in until(station, events.Failed).text
    wait_for(lambda: station.poll(0.02) or station.state == "closed")
    assert station.state == "closed"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_pedal_is_told_and_the_room_is_requested_once_for_each_exam(tmp_path, monkeypatch):
    pedal, open_port = serial.serial_for_url("loop://"), serial.serial_for_url
    monkeypatch.setattr(
        serial, "serial_for_url", lambda port, *a, **k: pedal if port == "pedal" else open_port(port, *a, **k)
    )
    probe, port = os.openpty()
    plan = ExamPlan(
        SourceChoice("live"), "doane", tmp_path, foot_switch_port="pedal", room_probe_port=os.ttyname(port)
    )
    told = []
    with contextlib.closing(Devices(plan, told.append)) as devices:
        os.read(probe, 10)
        os.write(probe, b"45.0,71.6\r\n")
        room = [NoteRoom("room probe", {"temperature_c": 22.0, "humidity_percent": 45.0})]
        assert wait_for(lambda: list(devices.requests())) == room
        assert list(devices.requests()) == []
        devices.repeat_room()
        assert list(devices.requests()) == room
        time.sleep(0.2)  # the switch takes its first state for rest
        pedal.rts = not pedal.rts
        wait_for(lambda: list(devices.requests()) or events.Pedal() in told, patience_s=20)
        assert told.count(events.Pedal()) == 1
    os.close(probe)
    os.close(port)


def test_sockets_are_on_loopback_and_useless_without_the_key():
    child = Child(remote.MODULE)
    address = child.socket.getsockopt_string(zmq.LAST_ENDPOINT)
    plain, guessing = (zmq.Context.instance().socket(zmq.DEALER) for _ in range(2))
    guessing.curve_publickey, guessing.curve_secretkey = zmq.curve_keypair()
    guessing.curve_serverkey = zmq.curve_keypair()[0]
    try:
        for stranger in (plain, guessing):
            stranger.connect(address)
            stranger.send_json({"is": "stranger"})
        assert child.receive(60) == messages.Started()
        assert child.receive(0.3) is None
        assert address.startswith("tcp://127.0.0.1:")
        assert child.process.args == [sys.executable, "-P", "-m", remote.MODULE]
    finally:
        child.kill()
        plain.close(0)
        guessing.close(0)


def test_a_frame_that_hangs_or_kills_the_analysis_is_passed_over_and_the_next_is_graded(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(remote, "MOST_ATTEMPTS", 2)
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 4, "duration_s": 0.5})
    exam = take_exam(ExamPlan(choice, "tearscope", tmp_path, fast=True))
    fatal, sound = (Job.of(exam, frame) for frame in exam.by_kind()["frame"])
    harms = ["kill", "hang"]

    def harm_when_ready(message):
        if message == events.Ready() and harms:
            psutil.Process(analyser.child.process.pid).suspend()
            if harms.pop() == "kill":  # once the frame has been offered
                threading.Timer(0.5, analyser.child.process.kill).start()

    done = []
    analyser = remote.RemoteAnalyser(load_method("tearscope"), harm_when_ready, patience_s=2)
    with contextlib.closing(analyser):
        analyser.submit(fatal)
        analyser.submit(sound)
        wait_for(lambda: done.extend(analyser.collect(0.02)) or not analyser.waiting)
    assert [(job.number, outcome.facts["status"]) for job, outcome in done] == [
        (0, "ungradable"),
        (1, "graded"),
    ]


def test_a_new_analysis_process_goes_on_with_the_same_results(tmp_path):
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 4, "duration_s": 2.75})
    exam = take_exam(ExamPlan(choice, "tearscope", tmp_path, fast=True))
    *earlier, last = (Job.of(exam, frame) for frame in exam.by_kind()["frame"])
    done = []
    with contextlib.closing(remote.RemoteAnalyser(load_method("tearscope"), lambda event: None)) as analyser:
        for jobs in (earlier, [last]):
            for job in jobs:
                analyser.submit(job)
            wait_for(lambda: done.extend(analyser.collect(0.02)) or not analyser.waiting)
            analyser.child.process.kill()
    assert [job for job, _ in done] == [*earlier, last]
    stored = exam.summary()["selected"][-1]["probabilities"]
    alone = grade_frame(exam.picture(last.number), load_model("tearscope")).summary()["probabilities"]
    assert done[-1][1].facts["probabilities"] == stored != alone


@pytest.mark.skipif(cv2.getNumThreads() < 2, reason="one core needs no helpers")
def test_a_long_recording_gets_helpers_which_end_with_the_analysis(tmp_path):
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 4, "duration_s": 2.75})
    exam = take_exam(ExamPlan(choice, "tearscope", tmp_path, fast=True))
    with contextlib.closing(remote.RemoteAnalyser(load_method("tearscope"), lambda event: None)) as analyser:

        def helpers_after_the_exam():
            for frame in exam.by_kind()["frame"]:
                analyser.submit(Job.of(exam, frame))
            wait_for(lambda: analyser.collect(0.02) is None or not analyser.waiting)
            family = descendants(psutil.Process(analyser.child.process.pid))
            return [one for one in family if "--multiprocessing-fork" in one.cmdline()]

        assert not helpers_after_the_exam()
        exam.manifest["source"]["duration_s"] = 300
        helpers = wait_for(helpers_after_the_exam)
    wait_for(lambda: not list(still_running(helpers)))


def test_a_picture_does_not_wait_behind_clips(tmp_path):
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 10, "duration_s": 4})
    exam = take_exam(ExamPlan(choice, "tearscope", tmp_path, fast=True))
    clip = exam.by_kind()["clip"][-1]
    jobs = [Job.of(exam, record) for record in (clip, clip, exam.by_kind()["frame"][-1])]
    done = []
    with contextlib.closing(remote.RemoteAnalyser(load_method("tearscope"), lambda _: None)) as analyser:
        for job in jobs:
            analyser.submit(job)
        wait_for(lambda: done.extend(analyser.collect(0.02)) or not analyser.waiting)
    assert [job for job, _ in done] == [jobs[2], jobs[0], jobs[1]]
    assert done[0][1].facts["status"] == "graded"
    assert done[1][1].facts.items() <= exam.by_kind()["spread"][-1].items()


def test_an_analysis_that_cannot_start_is_given_up_with_a_remedy(monkeypatch):
    monkeypatch.setattr(remote, "MOST_FAILED_STARTS", 1)
    told = []
    with contextlib.closing(
        remote.RemoteAnalyser(replace(load_method("tearscope"), model=b"?"), told.append)
    ) as analyser:
        analyser.submit(Job(None, "picture", 0))
        wait_for(lambda: analyser.collect(0.02) or not analyser.waiting)
    assert "doctor" in told[-1].text


def test_dropping_an_interrupted_exams_jobs_is_not_told_as_a_fault(tmp_path):
    choice = SourceChoice("simulator", simulation=SIMULATION | {"fps": 4, "duration_s": 0.25})
    exam, told = take_exam(ExamPlan(choice, "tearscope", tmp_path, fast=True)), []
    with contextlib.closing(remote.RemoteAnalyser(load_method("tearscope"), told.append)) as analyser:
        wait_for(lambda: analyser.collect(0.02) or analyser.ready)
        analyser.submit(Job.of(exam, exam.by_kind()["frame"][0]))
        analyser.forget()
        assert (told, analyser.waiting, analyser.collect(0.02)) == ([events.Ready()], 0, [])

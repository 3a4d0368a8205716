import multiprocessing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from benchmarks.processes import wait_for
from station.exams import analyser as analysing
from station.exams.analyser import DirectAnalyser
from station.exams.jobs import Job, load_method
from station.exams.plan import ExamPlan, SourceChoice
from station.exams.running import take_exam
from station.worker import DIED, Worker


@pytest.fixture(scope="module")
def questions(tmp_path_factory):
    choice = SourceChoice("simulator", simulation={"fps": 4, "duration_s": 5})
    exam = take_exam(ExamPlan(choice, "tearscope", tmp_path_factory.mktemp("exams"), fast=True))
    questions = [Job.of(exam, frame).question() for frame in exam.by_kind()["frame"] if frame["selected"]]
    questions[5] = replace(questions[5], data=b"fails at once, and must not let the next ones overtake")
    return questions


def test_pictures_analysed_side_by_side_get_the_results_of_one_after_another(questions, monkeypatch):
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 4)
    analyser = DirectAnalyser(load_method("tearscope"))
    in_turn = [analyser.answer(question) for question in questions]
    assert list(analyser.answers(questions)) == in_turn
    assert in_turn[5].facts["status"] == "ungradable" and in_turn[-1].files["map"]
    assert analyser.answer(replace(questions[-1], moment=questions[0].moment)) != in_turn[-1]


def test_helpers_give_the_same_results_and_are_done_without_once_they_die(questions, monkeypatch):
    monkeypatch.setattr(cv2, "getNumThreads", lambda: 2)
    analyser, others = DirectAnalyser(load_method("tearscope")), set(multiprocessing.active_children())
    alone = list(analyser.answers(questions))
    analyser.hire_helpers(questions[0])
    with monkeypatch.context() as patch:
        patch.setattr(analysing, "find_film", None)  # in this process only
        wait_for(lambda: list(analyser.answers(questions[:5])) == alone[:5])
    assert list(analyser.answers(questions)) == alone  # the bad picture ends one helper
    (survivor,) = set(multiprocessing.active_children()) - others
    survivor.kill()
    assert list(analyser.answers(questions)) == alone


@pytest.mark.parametrize("shared_bytes", [0, 5000])
def test_a_workers_arrays_come_back_whole_whether_or_not_they_fit_its_shared_memory(shared_bytes):
    rng = np.random.default_rng(0)
    arrays = [
        rng.integers(9, size=7, dtype=np.uint8),
        rng.random((30, 30)),
        rng.random((9, 5)).T,
        np.empty(0),
    ]
    worker = Worker(tuple, shared_bytes)
    try:
        worker.give(arrays)
        np.testing.assert_equal(worker.take(), tuple(arrays))
        worker.give(None)
        with pytest.raises(DIED):
            worker.take()
    finally:
        worker.end()

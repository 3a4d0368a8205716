"""The analysis process. All that it keeps can be given again, so it can be killed at any time."""

import gc
import logging
from collections import deque
from concurrent.futures import Future
from dataclasses import asdict

from station.exams.jobs import Method, Outcome, Question, Role
from station.live import events, messages
from station.live.link import Parent
from station.log import start_log

_TICK_S = 0.003  # how soon a finished answer is sent
_BEHIND = 4  # pictures
_WORTH_HELP_S = 90.0  # of a recording: less is done before helpers would repay their loading


def serve(capture: Parent) -> None:
    capture.send(messages.Started())
    gc.disable()  # loading makes many objects that are never freed; looking through them costs a tenth more

    import cv2

    from analysis.guidance import guide
    from station.exams.analyser import DirectAnalyser

    begun: dict[Role, deque[Future[Outcome]]] = {"picture": deque(), "clip": deque()}
    while True:
        for role, outcomes in begun.items():
            while outcomes and outcomes[0].done():
                capture.send(messages.Answer(role, outcomes.popleft().result()))
        match message := capture.receive(_TICK_S if any(begun.values()) else 60):
            case Method():
                analyser = DirectAnalyser(message)
                cv2.setNumThreads(1)  # the analyser has taken the cores for its own threads
                gc.freeze()
                gc.enable()
                capture.send(events.Ready())
            case messages.WantAdvice(image):
                capture.send(events.Advised(asdict(guide(image.copy(), analyser.model))))
            case Question():
                begun[message.role].append(analyser.begin(message))
                left_s = (message.source.get("duration_s") or 0) - message.moment.time_s
                if message.role == "picture" and len(begun["picture"]) >= _BEHIND and left_s > _WORTH_HELP_S:
                    analyser.hire_helpers(message)


if __name__ == "__main__":
    start_log("analysis")
    try:
        serve(Parent(grace_s=0))
    except Exception:
        logging.getLogger("station").exception("The analysis process failed")

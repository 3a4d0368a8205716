"""Leading through a work-up: each test on both eyes, the least disturbing first."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from station.exams.corrections import Entry, enter_all
from station.exams.overview import read_overview
from station.exams.plan import ExamPlan
from station.exams.records import Test
from station.exams.stored import StoredExam
from station.exams.summary import Overview
from station.rulers import Ruler, fitting, load_rulers
from station.settings import WORK_UP_STEPS
from station.text import Eye, subject_key
from station.window.session.background import Background
from station.window.session.messages import Messages
from station.window.session.preferences import Preferences
from station.window.session.recording import Recording, Step

_TESTS: list[Test] = sorted(get_args(Test), key=WORK_UP_STEPS.index)


@dataclass(frozen=True)
class Task:
    test: Test
    eye: Eye
    exam: Overview | None = None  # its latest
    skipped: bool = False


class Visiting:
    """It also gives any exam of the window its millimetre scale."""

    def __init__(
        self, recording: Recording, preferences: Preferences, background: Background, messages: Messages
    ) -> None:
        self._recording, self._preferences = recording, preferences
        self._background, self._messages = background, messages
        self.tasks: list[Task] = []
        self.place = 0
        self.score: Entry | None = None  # of symptoms
        self.scored: Path | None = None  # the exam that keeps it: the visit's first
        self.all_rulers: list[Ruler] = []
        self.measure: Callable[[Path], object] = lambda _: None  # asks for the calliper, and then to `go_on`
        self.finished: Callable[[str, list[Path]], object] = lambda *_: None  # with the subject and the exams
        self._subject, self._folders = "", list[Path]()
        recording.questions[Step.GO_ON], recording.taken = self.go_on, self._taken

    @property
    def unsaved(self) -> bool:
        return self._recording.in_visit and self.score is not None and not self.scored

    @property
    def rulers(self) -> list[Ruler]:
        """Those that may give the next exam its scale."""
        recording = self._recording
        wanted = recording.plan and recording.plan.test != "break-up" and recording.of_patient
        if not (wanted and recording.opened and recording.size) or recording.lent:
            return []
        return fitting(self.all_rulers, recording.opened.source, recording.size)

    @property
    def ruler(self) -> Ruler | None:
        chosen = vars(self._preferences.now)[self._magnification]
        return next((one for one in self.rulers if one.magnification == chosen), None)

    @property
    def _magnification(self) -> str:
        frozen = self._recording.plan and self._recording.plan.test == "meniscus"
        return "meniscus_magnification" if frozen else "lipid_magnification"

    def set_magnification(self, value: float) -> None:
        now = self._preferences.now
        frozen = self._magnification == "meniscus_magnification"
        self._preferences.remember(
            replace(now, meniscus_magnification=value) if frozen else replace(now, lipid_magnification=value)
        )

    def read_rulers(self) -> None:
        self._background.run("reading", load_rulers, lambda found: setattr(self, "all_rulers", found))

    def begin(self, plan: ExamPlan, score: Entry | None) -> None:
        """For the subject of the visit under way, it goes on where that was."""
        if not (self._recording.in_visit and subject_key(plan.subject) == subject_key(self._subject)):
            tests = [test for test in _TESTS if test in self._preferences.now.work_up_steps]
            self.tasks = [Task(test, eye) for test in tests for eye in get_args(Eye)]
            self._subject, self._folders, self.place = plan.subject, [], 0
            self.score = self.scored = None
        if score and self.scored and score != self.score and (score.value is not None or self.score):
            folder, who = self.scored, plan.who
            self._background.run("writing", lambda: enter_all(folder, [score], who))
        self.score = score if score and score.value is not None else None
        self._recording.confirm(plan)
        self.go_to(self.place)
        if self.tasks[self.place].exam:
            self.go_on()

    def go_to(self, place: int) -> None:
        self.place, task = place, self.tasks[place]
        self._recording.lead(task.test, task.eye)

    @property
    def latest(self) -> int | None:
        """The task that was taken last."""
        places = {Path(task.exam["exam"]): at for at, task in enumerate(self.tasks) if task.exam}
        return next((places[folder] for folder in reversed(self._folders) if folder in places), None)

    def again(self) -> None:
        if self.latest is not None:
            self.go_to(self.latest)

    def go_on(self) -> None:
        """To the next task that is neither done nor skipped."""
        self._messages.clear()
        if not (task := self.tasks[self.place]).exam:
            self.tasks[self.place] = replace(task, skipped=True)
        left = [at for at, one in enumerate(self.tasks) if not (one.exam or one.skipped)]
        self.go_to(min(left, key=lambda at: (at < self.place, at))) if left else self.end()

    def end(self) -> None:
        lost = self.unsaved
        self._recording.end_visit()
        if self._folders:
            self.finished(self._subject, self._folders)
        if lost:
            self._messages.tell("No exam was kept, so neither was the symptom score.", warning=True)

    def refresh(self, then: Callable[[], object]) -> None:
        """After the current task's exam was changed."""
        tasks, place = self.tasks, self.place

        def show(exam: Overview) -> None:
            tasks[place] = replace(tasks[place], exam=exam)
            if self._is_at(tasks, place):
                then()

        if exam := tasks[place].exam:
            self._background.run("writing", lambda: read_overview(Path(exam["exam"])), show)

    def _is_at(self, tasks: list[Task], place: int) -> bool:
        return self._recording.step is Step.GO_ON and self.tasks is tasks and self.place == place

    def _taken(self, exam: StoredExam) -> None:
        recording, folder, tasks, place = self._recording, exam.folder, self.tasks, self.place
        in_visit, scoring, who = recording.in_visit, self.unsaved, exam.manifest["operator"]
        entries = [self.score] if self.score and scoring else []
        entries += [self.ruler.entry] if self.ruler else []
        if in_visit:
            self._folders.append(folder)
            tasks[place] = replace(tasks[place], exam=exam.summary())

        def saved(_: object) -> None:
            if in_visit and self.tasks is tasks:
                self.scored = self.scored or folder
            if (
                entries
                and recording.live.over
                and recording.live.exam
                and recording.live.exam.folder == folder
            ):
                recording.live.open(folder)
            if (
                in_visit
                and self._is_at(tasks, place)
                and (result := tasks[place].exam)
                and result["complete"]
            ):
                if result["test"] == "meniscus":
                    self.measure(folder)
                elif result["grade"] or result["break_up"]["tries"]:  # a failure stays on the screen
                    recording.ignore_late_press()
                    self.go_on()

        self._background.run("writing", lambda: entries and enter_all(folder, entries, who), saved)

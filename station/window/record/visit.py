"""Above the picture: a visit's tasks with their results, and the magnification."""

import tkinter as tk
from functools import partial
from pathlib import Path
from tkinter import ttk

from station.exams.findings import result_in_words
from station.window.review.subject import SubjectView
from station.window.session.visiting import Task
from station.window.view import View
from station.window.visit.calliper import measure_meniscus
from station.window.widgets.controls import Choice, Label, Watch, button, enable
from station.window.widgets.layout import pack, span
from station.window.widgets.theme import MUTED, px
from station.window.wording import capital

_MOST_TASKS = 6
_LONGEST = 21  # letters of a result


def _words(task: Task) -> str:
    result = result_in_words(task.exam) if task.exam else "Skipped" if task.skipped else " "
    result = capital(result.removeprefix(f"{task.test.capitalize()} "))
    cut = result if len(result) <= _LONGEST else f"{result[: _LONGEST - 1]}…"
    suggested = " *" if task.exam and task.exam["break_up"]["unconfirmed"] else ""
    return f"{task.test.capitalize()}, {task.eye}\n{cut}{suggested}"


class VisitStrip(ttk.Frame):
    """It takes no room outside a visit, unless a ruler has been photographed."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        span(self)
        self._view, self._session, self._drawn = view, view.session, Watch()
        self._visiting = visiting = view.session.visiting
        visiting.measure, visiting.finished = self._measure, self._finished
        self._row = row = ttk.Frame(self, padding=(px(12), px(6)))
        tip = "Go to this step, or take it again"
        self._tasks = [button(row, "", partial(visiting.go_to, at), tip, "Row") for at in range(_MOST_TASKS)]
        self._buttons = [
            view.button(row, "n", "Skip", visiting.go_on, "Go on to the next step"),
            view.button(row, "a", "Again", visiting.again, "Take the last step again"),
            view.button(row, "e", "End", visiting.end, "Skip the rest, and see the visit's results"),
        ]
        for column, one in enumerate((*self._tasks, *self._buttons)):
            one.grid(row=0, column=column, sticky="nsew", padx=px(2))
            one.configure(padding=(px(8), px(3)))
            row.columnconfigure(column, weight=int(one in self._tasks), uniform=str(one in self._tasks))
        self._scale: ttk.Frame | None = None

    def draw(self, panel: tk.Misc) -> None:
        """The magnification goes into `panel`."""
        visiting, recording, busy = self._visiting, self._session.recording, self._session.station.busy
        free = recording.in_visit and recording.confirmed and not busy
        rulers, ruler = visiting.rulers, visiting.ruler
        progress = [(id(task), task.skipped) for task in visiting.tasks]
        if not self._drawn.changed(
            recording.in_visit, free, recording.step, visiting.place, progress, rulers, ruler
        ):
            return
        span(self._row) if recording.in_visit else self._row.pack_forget()
        self.configure(height=1)
        for at, one in enumerate(self._tasks):
            one.grid() if at < len(visiting.tasks) else one.grid_remove()
            one.configure(text=_words(visiting.tasks[at]) if at < len(visiting.tasks) else "")
            one.state(["selected" if at == visiting.place else "!selected"])
        for one in (*self._tasks, *self._buttons):
            enable(one, free)
        enable(self._buttons[1], free and visiting.latest is not None)
        if self._scale:
            self._scale.destroy()
        self._scale = None
        if rulers and not (busy or recording.live.over):
            self._scale = span(ttk.Frame(panel), y=(8, 0))
            pack(Label(self._scale, "The microscope is at", "small", MUTED))
            titles = {str(one.magnification): one.title for one in rulers} | {"0": "Other"}
            tip, chosen = "Its ruler gives millimetres", str(ruler.magnification) if ruler else "0"
            choice = Choice(
                self._scale, titles, tip, chosen, lambda key: visiting.set_magnification(float(key))
            )
            for segment in span(choice).buttons.values():
                segment.configure(padding=(0, px(4)))

    def _measure(self, folder: Path) -> None:
        visiting = self._visiting
        again = partial(visiting.refresh, lambda: visiting.go_to(visiting.place))
        measure_meniscus(self._view.context, folder, partial(visiting.refresh, visiting.go_on), again=again)

    def _finished(self, subject: str, folders: list[Path]) -> None:
        self._view.context.show(SubjectView).open(subject, type(self._view), folders)

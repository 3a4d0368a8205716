"""Measuring the meniscus on a frozen frame."""

import contextlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk

import numpy as np

from calibration.errors import InputError
from station.exams.corrections import ReasonNeeded
from station.exams.measurements.meniscus import HEIGHT, PLACES, WHERE
from station.exams.measurements.scale import CORNEA, scale_in_words
from station.window.exam.subject import Identity
from station.window.form import Form
from station.window.session.background import Action, Latest
from station.window.session.measuring import Line, Measuring
from station.window.view import Context, Page
from station.window.visit.entering import REASON_TIP, saving
from station.window.widgets.calliper import Calliper
from station.window.widgets.controls import Choice, with_tip
from station.window.widgets.layout import fill, side_panel, span
from station.window.widgets.theme import MUTED, TEXT, WARNING, px
from station.window.wording import capital

_WIDTH = 264
_TITLES = {"centre": "Centre", "nasal": "Nasal", "temporal": "Temporal", CORNEA: "Cornea's width"}
_SCREEN_PX_PER_MM = 120  # with fewer, the mouse alone could put a height 0.01 mm out
_WIDEST_FIELD_MM = 24  # assumed until there is a scale
_NO_SCALE = "No scale yet. Drag across the cornea (4), or photograph a ruler later, under Calibrate."


def measure_meniscus(
    context: Context,
    folder: Path,
    then: Action = lambda: None,
    who: str = "",
    time_s: float | None = None,
    again: Action | None = None,
) -> None:
    """On the frame that has callipers, or is nearest `time_s`, or is sharpest. `again` takes a new one."""
    session, asking = context.session, context.front

    def show(work: Measuring) -> None:
        if context.front is asking and not session.station.busy:
            CalliperPage(context, work, then, who, again)

    read = partial(Measuring, folder, session.settings.meniscus_magnification, time_s)
    session.background.run("reading", read, show)


class CalliperPage(Page):
    hint = (
        "Drag: measure | Wheel: zoom | Z: whole picture | ↑ ↓: move the end | ← →: frame | 1 2 3: place"
        " | Delete: remove | Space: done"
    )

    def __init__(
        self, context: Context, work: Measuring, then: Action, who: str, again: Action | None
    ) -> None:
        super().__init__(context)
        self.work, self._then, self._saving = work, then, False
        self._save = saving(context, work.exam.folder, who)
        self._frames, self._wanted = Latest(self.session.background, "pictures"), work.frame
        panel, exam = side_panel(self, "left", _WIDTH), work.summary
        Identity(panel).show(exam["subject"], exam["eye"], exam["simulated"])
        panel.caption("Meniscus height", 0)
        self._height, self._published = panel.label(font="huge"), panel.remark()
        with_tip(self._published, HEIGHT.series.sources if HEIGHT.series else "")
        self._rows = {name: self._row(panel, name) for name in PLACES}
        panel.caption("Scale", 12)
        rulers = {one.title: one for one in work.rulers}
        tip = "The microscope's setting for this picture (M)"
        self._rulers = Choice(panel, {title: title for title in rulers}, tip, "", self._use)
        if rulers:
            span(self._rulers, y=2)
            self.shortcuts["m"] = lambda: (
                self._rulers.turn() if self._rulers.get() else self._use(min(rulers))
            )
            for one in self._rulers.buttons.values():
                one.configure(padding=(0, px(6)))
        self._rows[CORNEA], self._scale = self._row(panel, CORNEA), panel.remark()
        done = self.main_button(panel, "", partial(self._leave, then), "Save (Space or the foot switch)")
        done.configure(text="Done  (Space)")
        row = span(ttk.Frame(panel), "bottom")
        span(self.button(row, "Escape", "Cancel", self._close, "Keep nothing of this"), "left")
        if again:
            span(
                self.button(row, "a", "Freeze again", partial(self._leave, again), "A new picture"),
                "left",
                (4, 0),
            )
        self.picture = picture = fill(Calliper(self, self._lay))
        picture.overlays.append(self._prompt)
        self.shortcuts |= {"space": self.pedal, "Return": done.invoke, "Delete": self._remove}
        self.shortcuts |= {"z": lambda: picture.zoom_by(0)}
        self.shortcuts |= {"Up": lambda: picture.nudge(0, -1), "Down": lambda: picture.nudge(0, 1)}
        self.shortcuts |= {"Left": partial(self._step, -1), "Right": partial(self._step, 1)}
        self.session.on_closing.append(self._keep)
        context.open_form(self)
        picture.show(work.image)
        picture.focus_set()
        self._choose(PLACES[0])

    def pedal(self) -> None:
        if self.session.recording.is_new_press():
            self._leave(self._then)

    def destroy(self) -> None:
        self._frames.cancel()
        self.session.on_closing.remove(self._keep)
        super().destroy()

    def _row(self, panel: ttk.Frame, name: str) -> ttk.Button:
        key = str(list(_TITLES).index(name) + 1)
        tip = "From limbus to limbus, for an approximate scale" if name == CORNEA else "Measure there"
        return span(self.button(panel, key, "", partial(self._choose, name), tip, "Row"), y=1)

    def _choose(self, name: str) -> None:
        if (name == CORNEA) != (self.picture.active == CORNEA) and self.picture.active:
            self.picture.zoom_by(0)
        self.picture.active = name
        self._draw()

    def _use(self, title: str) -> None:
        self.work.use(ruler := next(one for one in self.work.rulers if one.title == title))
        if self.work.summary["test"] == "meniscus" and not self.session.settings.meniscus_magnification:
            settings = replace(self.session.settings, meniscus_magnification=ruler.magnification)
            self.session.preferences.remember(settings)
        self.picture.focus_set()  # or 1 would choose 16×, and not the centre
        self._draw()

    def _lay(self, line: Line) -> None:
        with contextlib.suppress(InputError):  # a cornea's line is too short at first
            self.work.lay(self.picture.active, line)
        self._draw()

    def _remove(self) -> None:
        self.work.remove(self.picture.active)
        self._draw()

    def _step(self, by: int) -> None:
        work = self.work
        place = min(max(work.frames.index(self._wanted) + by, 0), len(work.frames) - 1)
        self._wanted = frame = work.frames[place]

        def show(image: np.ndarray) -> None:
            work.frame, work.image = frame, image
            self.picture.show(image)
            self._draw()

        self._frames.run(lambda: work.exam.picture(frame), show)

    def _draw(self) -> None:
        work, picture, series, scale = self.work, self.picture, HEIGHT.series, self.work.scale
        assert series
        for number, (name, row) in enumerate(self._rows.items(), 1):
            row.configure(text=f"{number}   {_TITLES[name]}    {work.written(name)}")
            row.state(["selected" if name == picture.active else "!selected"])
        self._rulers.set(f"{scale['magnification']:g}×" if scale and scale["magnification"] else "")
        exact = scale and not scale["approximate"]
        self._scale.say(capital(scale_in_words(scale)) if scale else _NO_SCALE, MUTED if exact else WARNING)
        try:
            height, problem = work.height(PLACES[0]), ""
            for place in PLACES:
                work.height(place)
        except InputError as error:
            height, problem = None, capital(str(error))
        low = height is not None and series.flagged(height)
        self._height.say(capital(work.written(PLACES[0])) or "–", WARNING if low else TEXT)
        self._published.say(problem or series.published, WARNING if problem else MUTED)
        px_per_mm = scale["px_per_mm"] if scale else work.image.shape[1] / _WIDEST_FIELD_MM
        picture.least_zoom = 0 if picture.active == CORNEA else _SCREEN_PX_PER_MM / px_per_mm
        picture.show_lines({name: (line, work.written(name)) for name, line in work.lines.items()})
        picture.say("se", f"Frame {work.frames.index(work.frame) + 1} of {len(work.frames)}", MUTED, "small")
        self._prompt()

    def _prompt(self) -> None:
        if self.picture.active == CORNEA:
            laid = CORNEA in self.work.lines
            text = (
                "Then press 1 for the meniscus" if laid else "Drag across the cornea, from limbus to limbus"
            )
        elif self.picture.active and self.picture.too_coarse:
            text = f"Click the meniscus {WHERE[self.picture.active]} to zoom in"
        else:
            text = "Drag from the lid margin to the top of the meniscus"
        self.picture.say("nw", text, font="title")

    def _close(self) -> None:
        if self.context.form is self:
            self.context.close_form()

    def _keep(self) -> None:
        """The window is closing."""
        if not self._saving and (entries := self.work.entries):
            self.session.background.run("writing", lambda: self._save(entries, ""))

    def _leave(self, then: Action) -> None:
        def saved(_: object) -> None:
            self._close()
            then()

        def failed(error: BaseException) -> None:
            self._saving = False
            if not isinstance(error, ReasonNeeded):
                raise error
            form = Form(self.context, "Why is the meniscus measured again?")
            reason = form.entry("Reason", REASON_TIP)
            form.ask("Save", lambda: form.save(partial(self._save, entries, reason.get()), lambda _: then()))

        if not self._saving:
            self._saving, entries = True, self.work.entries
            self.session.background.run("writing", lambda: entries and self._save(entries, ""), saved, failed)

"""The forms that correct a stored exam. Each says whose exam it is, and records who acted and why."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import ttk
from typing import Literal

from analysis.scales import class_title
from calibration.errors import InputError
from station.exams import corrections
from station.exams.people import acting_person
from station.exams.records import SelectedFrame
from station.exams.summary import Summary
from station.text import checked_text, tidy_name
from station.window.exam.subject import ask_identity, subject_fields
from station.window.form import WIDTH, Form
from station.window.review import grading
from station.window.review.erasing import ask_erasure
from station.window.session.background import Action
from station.window.session.errands import Reanalysis
from station.window.session.playback import Playback
from station.window.view import Context
from station.window.widgets.pickers import MODELS, pick_file
from station.window.wording import exam_title

Work = Callable[[str, str], object]  # of who and why
ALSO_NAMED = "The model named this pattern too."


class Corrections:
    """`changed` is called once the exam on the disk is another."""

    def __init__(self, context: Context, exam: Summary, changed: Action, playback: Playback) -> None:
        self._playback = playback
        self._context, self._session, self._changed = context, context.session, changed
        self.exam, self._folder = exam, Path(exam["exam"])
        operator = self._session.reviewer or self._session.settings.operator
        self._operator = operator if exam["anonymous"] else acting_person(operator)

    def confirm(self) -> None:
        if not (grade := self.exam["grade"]) or grade != self.exam["computed_grade"]:
            self.override()
            return
        form = self._form(
            f"Confirm {class_title(grade).lower()}", "Your name goes on the report beside it.", grading.WIDTH
        )
        grading.keep_playing(form, self._playback)
        self._ask(form, "Confirm", lambda: partial(corrections.set_grade, self._folder, grade), why=None)

    def override(self) -> None:
        """Outside a trial, settling the model's own doubt needs no reason."""

        def change(grade: str | None, who: str, reason: str) -> None:
            settles = grade in self.exam["named"][1:] and not self.exam["anonymous"]
            corrections.set_grade(self._folder, grade, who, reason.strip() or (ALSO_NAMED if settles else ""))

        computed = class_title(self.exam["computed_grade"] or "no grade").lower()
        form = self._form("Change the grade", f"The model's answer, {computed}, is kept.", grading.WIDTH)
        chosen = grading.grade_field(form, self._playback, self.exam)
        self._ask(form, "Change", lambda: partial(change, chosen()))

    def exclude(self, frame: SelectedFrame | None) -> None:
        """Only a trial asks why. Doing it again puts the frame back."""

        def done(_: object) -> None:
            self._session.messages.tell("Excluded. X again puts it back." if excluded else "Put back.")
            self._changed()

        if not frame:
            raise InputError("No analysed frame is showing. Step to one with ← or →.")
        verb, excluded = ("Restore", False) if frame["excluded"] else ("Exclude", True)
        work = partial(corrections.exclude_frame, self._folder, frame["frame"], excluded=excluded)
        if self.exam["anonymous"]:
            form = self._form(f"{verb} the frame at {frame['time_s']:.2f} s", "The grade follows.")
            self._ask(form, verb, lambda: work)
        else:
            self._session.background.run("writing", partial(work, self._operator, ""), done)

    def enter(self, title: str, entry: corrections.Entry) -> None:
        """Only a trial asks why."""
        work = partial(corrections.enter_all, self._folder, [entry], strict=self.exam["anonymous"])
        if self.exam["anonymous"]:
            self._ask(self._form(title, "The old value stays in the history."), "Save", lambda: work)
        else:
            self._session.background.run("writing", partial(work, self._operator), lambda _: self._changed())

    def note(self) -> None:
        form = self._form("Add a note", "Drops, lenses or treatment. It goes on the report.")
        add = partial(corrections.add_note, self._folder)
        self._ask(form, "Add", lambda: lambda who, text: add(text, who), why="Note")

    def move(self) -> None:
        if self.exam["simulated"]:
            raise InputError("A simulated exam is nobody's, and cannot be moved to a subject.")
        form = self._form("Move to another subject or eye", "The old values stay in its history.")
        subject, eye = subject_fields(form, self.exam["subject"], self.exam["eye"])

        def work() -> Work:
            """What was left alone is not sent, or it would undo a correction made elsewhere meanwhile."""
            to_subject = None if subject() == self.exam["subject"] else subject()
            to_eye = None if eye.get() == (self.exam["eye"] or "") else eye.get()
            return partial(corrections.move_exam, self._folder, to_subject, to_eye)

        self._ask(form, "Move", work)

    def date(self) -> None:
        form = self._form("Set the date", "It decides the exam's visit, and its place in the trend.")
        date = form.entry("Date (2024-03-31)", "A time may follow it", (self.exam["recorded"] or "")[:10])
        self._ask(form, "Set", lambda: partial(corrections.set_date, self._folder, date.get()))

    def void(self) -> None:
        verb, void = ("Restore", False) if self.exam["void"] else ("Void", True)
        text = "It is kept, but leaves histories, reports and exports." if void else "It will count again."
        work = partial(corrections.void_exam, self._folder, void=void)
        self._ask(self._form(f"{verb} this exam", text), verb, lambda: work)

    def reanalyse(self) -> None:
        form, exam = self._form("Analyse again", "This makes a new run. Earlier ones are kept."), self.exam
        own = self._session.settings.models.get(exam["instrument"])
        models = {"same": "As last time", "starter": "Starter"} | ({"own": "The station's"} if own else {})
        tip = "The same model gives an interrupted exam its missing results"
        model = form.choice("Model", models | {"file": "From a file…"}, tip, "own" if own else "same")
        why, who = form.entry("Reason", "Optional. It is kept in the exam's history."), self._name(form)

        def answer() -> None:
            file = own
            if model.get() == "file" and not (file := pick_file(form, "Choose a model", MODELS)):
                return
            chosen: Path | Literal["same", "starter"] = "same" if model.get() == "same" else "starter"
            chosen = file if file and model.get() in ("own", "file") else chosen
            name, reason = tidy_name(who.get(), "name"), checked_text(why.get())
            form.close()
            request = Reanalysis(self._folder, name, reason, exam["instrument"], chosen)
            self._session.errands.send("Analysing again", request, self._changed)

        form.ask("Analyse", answer)

    def name_subject(self) -> None:
        if self.exam["trial"] or self.exam["simulated"]:
            raise InputError("A trial's or a simulated exam bears no name.")
        ask_identity(self._context, self._filed_subject())

    def erase(self, gone: Action) -> None:
        subject = self._filed_subject()
        ask_erasure(self._context, subject, self._operator, lambda: self._folder.exists() or gone())

    def _filed_subject(self) -> str:
        subject, folder = self.exam["subject"], self._session.settings.data_folder
        if not subject:
            raise InputError("This exam has no subject. Void it, or first move it to one.")
        if not self._folder.resolve().is_relative_to(folder.resolve()):
            raise InputError("This exam is outside the data folder. Choose its folder in Settings first.")
        return subject

    def _form(self, title: str, text: str, width: int = WIDTH) -> Form:
        return Form(self._context, title, f"{exam_title(self.exam)}\n{text}", width)

    def _name(self, form: Form) -> ttk.Entry:
        return form.entry("Your name", "Who goes on record. Settings can remember it.", self._operator)

    def _ask(self, form: Form, verb: str, work: Callable[[], Work], why: str | None = "Reason") -> None:
        """`work` reads the form, on the Tk thread; what it returns is run off it."""
        reason, who = form.entry(why, "It is kept in the exam's history") if why else None, self._name(form)

        def answer() -> None:
            self._session.reviewer = name = tidy_name(who.get(), "name")
            form.save(partial(work(), name, reason.get() if reason else ""), lambda _: self._changed())

        form.ask(verb, answer)

"""The station's window and the masked reader's, put together. Nothing beneath this knows of `trial`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from calibration.errors import InputError
from station.exams.plan import ExamPlan, SourceChoice
from station.places import settings_file
from station.settings import require_data_folder
from station.window.app import App
from station.window.form import Form
from station.window.session.background import Action
from station.window.session.messages import sentence
from station.window.tabs import Tabs
from station.window.widgets.pickers import pick_folder

if TYPE_CHECKING:
    from station.trials.reading import ReadingDesk
    from station.trials.trial import Site


def begin(app: App, plans: Sequence[ExamPlan] = (), site: "Site | None" = None) -> None:
    """Shows the trial site, the planned exams, the remembered camera, or else the choice of source."""
    session, tabs = app.session, Tabs(app.context)
    try:
        session.preferences.load()
    except (InputError, OSError) as error:
        _offer_fresh_settings(app, error, lambda: begin(app, plans, site))
        return
    recording = session.recording
    recording.come_forward = tabs.exam
    app.add_tab("Record", "Take an exam", lambda: tabs.exam() if recording.plan else tabs.sources())
    app.add_tab("Review", "Find, correct, compare and print stored exams", tabs.review)
    app.add_tab("Label", "Label pictures for the clinic's model", tabs.label)
    app.add_tab("Calibrate", "The daily check, or a new instrument profile", tabs.calibrate)
    app.add_tab("Settings", "Data folder, models, profiles and devices", tabs.settings)
    app.add_tab("Teach", "Train a model on this clinic's grades", tabs.teach)
    app.shortcuts["Control-t"] = lambda: _open_trial(app)  # no button, since most stations run no trial
    if site:
        _open_trial(app, site)
    elif plans:
        recording.use(plans[0], following=plans[1:])
    elif camera := session.settings.camera:
        recording.use(session.preferences.plan(SourceChoice("live", camera)))
    else:
        tabs.sources()
    if not site:  # now, and not once a patient is in the chair
        session.background.run("reading", lambda: require_data_folder(session.settings))


def begin_reading(app: App, desk: "ReadingDesk") -> None:
    """With no tab, since any other view could show a subject or a grade."""
    from station.window.trial.reading import ReadingView

    with contextlib.suppress(InputError):  # a reader needs only the palette
        app.session.preferences.load()
    app.context.show(ReadingView).open(desk)


def run_window(plans: Sequence[ExamPlan] = (), site: "Site | None" = None) -> Path | None:
    """Returns the folder of the last exam taken."""
    app = App()
    app.run(lambda: begin(app, plans, site))
    return app.session.last_exam


def run_reading(desk: "ReadingDesk") -> None:
    app = App()
    app.run(lambda: begin_reading(app, desk))


def _open_trial(app: App, site: "Site | None" = None) -> None:
    from station.trials.trial import open_trial  # late, as most stations run no trial
    from station.window.trial.visit import VisitView

    if not (site or app.locked) and (folder := pick_folder(app.root, "A trial site's folder")):
        site = open_trial(folder).site(None)
    if site:
        app.add_tab(VisitView.tab, "The trial's visits", lambda: app.context.show(VisitView))
        app.context.view(VisitView).open(site)


def _offer_fresh_settings(app: App, error: Exception, then: Action) -> None:
    """Going on with defaults unasked could file exams in another folder, graded by another model."""
    file, kept = settings_file(), settings_file().with_suffix(".old")
    text = f"{sentence(error)}\n\nStarting afresh keeps it as {kept.name}."
    form = Form(app.context, "The settings cannot be read", text)
    form.cancelled = app.root.quit
    form.ask("Start afresh", lambda: form.save(lambda: file.replace(kept), lambda _: then()), leave="Close")

"""Commands that list, show, check and correct stored exams."""

import json
from pathlib import Path
from typing import Annotated

import typer

from calibration.errors import InputError
from station.cli.exams import Eye, Operator
from station.cli.options import InstrumentName, JsonOption

commands = typer.Typer()

Exam = Annotated[Path, typer.Argument(metavar="EXAM", help="An exam's folder.")]


@commands.command()
def show(
    exam: Exam,
    run: Annotated[int | None, typer.Option(min=1, help="An earlier analysis. Default: the latest.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a stored exam's summary, finished or not."""
    from station.cli.summaries import print_summary
    from station.exams.stored import open_exam

    stored = open_exam(exam)
    if run and run not in (runs := [one["run"] for one in stored.summary()["runs"]]):
        raise InputError(f"This exam has no finished run {run}. It has: {', '.join(map(str, runs))}.")
    print_summary(stored.summary(run), as_json)


@commands.command()
def verify(
    folder: Annotated[Path, typer.Argument(metavar="EXAM", help="An exam, a folder of exams, or a trial.")],
    as_json: JsonOption = False,
) -> None:
    """Check stored files against their recorded hashes, and name what changed."""
    from station.exams.verification import verify_folder
    from station.trials.verification import is_trial, verify_trial

    sound = True
    for checked, faults in (verify_trial if is_trial(folder) else verify_folder)(folder):
        sound &= not faults
        in_words = "\n".join(faults) or f"{checked}: intact"
        typer.echo(
            json.dumps({"exam": str(checked), "intact": not faults, "faults": faults})
            if as_json
            else in_words
        )
    raise typer.Exit(0 if sound else 1)


@commands.command()
def correct(
    exam: Exam,
    subject: Annotated[str | None, typer.Option(metavar="ID", help="Whose eye it really is.")] = None,
    eye: Eye = None,
    void: Annotated[
        bool | None,
        typer.Option("--void/--restore", help="Leave it out of histories and outputs, or undo that."),
    ] = None,
    date: Annotated[str | None, typer.Option(metavar="2024-03-31", help="When it was really filmed.")] = None,
    note: Annotated[str, typer.Option(help="Add this note.")] = "",
    reason: Annotated[str, typer.Option(help="Why. Not needed for a note, or to fill in a blank.")] = "",
    operator: Operator = None,
    as_json: JsonOption = False,
) -> None:
    """Change an exam's subject, eye or date, void it, or add a note. Its audit trail keeps what was there."""
    from station.cli.summaries import print_summary
    from station.dates import DateReader
    from station.exams import corrections
    from station.exams.stored import open_exam
    from station.settings import load_settings
    from station.text import checked_text

    if (subject, eye, date, void) == (None,) * 4 and not note.strip():
        raise typer.BadParameter("Give --subject, --eye, --date, --void, --restore or --note.")
    who, note = operator or load_settings().operator, checked_text(note, what="note")
    date = date and DateReader().read(date.strip())  # a slip in either changes nothing
    try:
        if (subject, eye) != (None, None):
            corrections.move_exam(exam, subject, eye, who, reason)
        if date is not None:
            corrections.set_date(exam, date, who, reason)
        if void is not None:
            corrections.void_exam(exam, who, reason, void)
    except corrections.ReasonNeeded:
        raise typer.BadParameter("Say why with --reason.") from None
    if note:
        corrections.add_note(exam, note, who)
    print_summary(open_exam(exam).summary(), as_json)


@commands.command()
def reanalyse(
    exams: Annotated[list[Path], typer.Argument(metavar="EXAM...", help="Exams' folders.")],
    model: Annotated[Path | None, typer.Option(help="Default: the model that the exam last used.")] = None,
    starter: Annotated[bool, typer.Option("--starter", help="Use this version's starter model.")] = False,
    reason: Annotated[str, typer.Option(help="Why, for the audit trail.")] = "",
    operator: Operator = None,
    as_json: JsonOption = False,
) -> None:
    """Analyse stored exams again, each as a new run. An interrupted one gets its missing results."""
    from station.cli.summaries import print_summary
    from station.cli.terminal import status_line
    from station.exams import reanalysis
    from station.exams.jobs import load_method
    from station.exams.stored import open_exam
    from station.settings import load_settings

    if model and starter:
        raise typer.BadParameter("Give --model or --starter, not both.")
    who = operator or load_settings().operator
    instruments = [open_exam(exam).manifest["instrument"] for exam in exams]  # a wrong name changes none
    for exam, instrument in zip(exams, instruments, strict=True):
        method = load_method(instrument) if starter else model
        with status_line() as status:
            stored = reanalysis.reanalyse(
                exam, who, method, reason, lambda done, of: status(f"Analysed {done} of {of}")
            )
        print_summary(stored.summary(), as_json)


@commands.command()
def erase(
    subject: Annotated[str, typer.Argument(metavar="ID")],
    reason: Annotated[str, typer.Option(help="Why. It is kept, so it must not name the subject.")],
    folder: Annotated[Path | None, typer.Argument(exists=True, help="Default: the data folder.")] = None,
    operator: Operator = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a subject's exams, name, labels and batch rows for good, or finish doing so."""
    from station.exams.erasing import erase_subject
    from station.settings import load_settings, require_data_folder
    from station.trials.verification import is_trial

    settings = load_settings()
    folder = folder or require_data_folder(settings)
    if not yes:
        typer.confirm(f"Erase {subject} from {folder} for good?", abort=True, err=True)
    erasure = erase_subject(folder, subject, operator or settings.operator, reason)
    lines = [f"Still named in {exam}, which is now someone else's." for exam in erasure.still_named_in]
    lines += [f"Damaged, so not checked: {exam}" for exam in erasure.unreadable]
    typer.echo("\n".join([f"Exams erased: {len(erasure.erased)}.", *lines]))
    if erasure.erased and is_trial(folder):
        typer.echo("The trail's files keep the subject's id and typed reasons, which no output shows again.")
    raise typer.Exit(bool(lines))


@commands.command("subject")
def name_subject(
    subject: Annotated[str, typer.Argument(metavar="ID")],
    folder: Annotated[Path | None, typer.Argument(exists=True, help="Default: the data folder.")] = None,
    name: Annotated[str | None, typer.Option(help="As it should be printed. Blank removes it.")] = None,
    born: Annotated[str | None, typer.Option(metavar="DATE", help="Such as 1957-03-31.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show or set the name and birth date that head a subject's reports."""
    from station.exams.identity import read_identity, set_identity
    from station.exams.stored import is_exam
    from station.settings import load_settings, require_data_folder
    from station.trials.trail import holds_trial
    from station.trials.verification import is_trial

    folder = folder or require_data_folder(load_settings())
    above = (folder.resolve(), *folder.resolve().parents)
    if any(map(is_exam, above)):
        raise InputError("Give the folder that holds the subject's exams, and not one exam.")
    if any(map(holds_trial, above)) or (is_trial(folder) and folder != load_settings().data_folder):
        raise InputError("A trial's folder holds no names.")
    known = read_identity(folder, subject)
    if (name, born) != (None, None):
        given = (known.name if name is None else name, known.born if born is None else born)
        known = set_identity(folder, subject, *given)
    words = ", born ".join(filter(None, (known.name or "No name", known.born)))
    typer.echo(json.dumps({"subject": subject, **vars(known)}) if as_json else f"{subject}: {words}")


@commands.command()
def exams(
    folder: Annotated[Path | None, typer.Argument(help="Default: the data folder.")] = None,
    subject: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this subject's history: no void or simulated exam.")
    ] = None,
    instrument: Annotated[InstrumentName | None, typer.Option(case_sensitive=False)] = None,
    as_json: JsonOption = False,
) -> None:
    """List the exams under a folder, oldest first."""
    from station.cli.summaries import exam_table
    from station.exams.catalogue import list_data_folder, list_exams
    from station.settings import load_settings, require_data_folder

    if folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    catalogue = (
        list_exams(folder) if folder else list_data_folder(folder := require_data_folder(load_settings()))
    )
    listed = catalogue.exams if subject is None else catalogue.history(subject)
    listed = [exam for exam in listed if instrument in (None, exam["instrument"])]
    if not listed:
        whose = "" if subject is None else f" of {subject}, other than simulated or void ones,"
        typer.echo(f"No exams{whose} were found under {folder}.", err=True)
    else:
        typer.echo("\n".join(map(json.dumps, listed) if as_json else exam_table(listed)))
    for reason in catalogue.unreadable.values():
        typer.echo(reason, err=True)
    raise typer.Exit(1 if catalogue.unreadable else 0)

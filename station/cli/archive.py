"""`batch`: every recording under a folder."""

import json
import signal
from collections import Counter
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from station.cli.exams import Operator, RecordingProfile
from station.cli.options import InstrumentOption, JsonOption, ModelOption, TestName, TestOption

if TYPE_CHECKING:
    from station.archive.batch import Batch, Row
    from station.archive.recordings import Recording

commands = typer.Typer()

INTERRUPTED = "Interrupted. The same command goes on from here."


class DateOrder(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


@commands.command()
def batch(
    folder: Annotated[Path, typer.Argument(help="Holds videos and folders of frames, at any depth.")],
    instrument: InstrumentOption,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For summary.csv and the exams.")],
    test: TestOption = TestName.lipid,
    pattern: Annotated[
        str | None, typer.Option(help='What the paths say, as in "{subject}/{date}/{visit}_{eye}".')
    ] = None,
    table: Annotated[
        Path | None, typer.Option(help="A CSV file: recording, and any of subject, eye, visit, date, fps.")
    ] = None,
    dates: Annotated[
        DateOrder | None, typer.Option(case_sensitive=False, help="How to read a date such as 01/02/2024.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="List the matches and analyse nothing.")] = False,
    fps: Annotated[
        float | None,
        typer.Option(min=0.1, max=1000, metavar="N", help="The true rate. Default: as in replay."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=60, help="Recordings at once. Default: one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    model: ModelOption = None,
    profile: RecordingProfile = None,
    operator: Operator = None,
    as_json: JsonOption = False,
) -> None:
    """Analyse every recording under a folder. Run again, it does only what is left."""
    from station.archive.batch import Batch
    from station.archive.labelling import label_by_pattern, label_by_table
    from station.archive.recordings import find_recordings
    from station.settings import load_settings

    others: list[Path] = []
    recordings = [replace(recording, fps=fps) for recording in find_recordings(folder, out, others.append)]
    if pattern:
        recordings = label_by_pattern(recordings, pattern, dates)
    if table:
        recordings, remarks = label_by_table(recordings, table, folder, dates)
        for line in remarks:
            typer.echo(line, err=True)
    if preview:
        _preview(recordings, as_json)
        _list_passed_over([file.relative_to(folder.resolve()) for file in others])
        return
    if doubtful := sum(bool(recording.remark) for recording in recordings):
        typer.echo(f"Not fully identified: {doubtful} of {len(recordings)}. --preview says why.", err=True)
    settings, name = load_settings(), instrument.value
    model = model or settings.models.get(name)
    who = operator or settings.operator
    rows = _run(Batch(name, out, model, profile, who, jobs, scheduler, test.value), recordings)
    if as_json:
        for row in rows:
            typer.echo(json.dumps({key: None if value == "" else value for key, value in row.items()}))
    raise typer.Exit(any(row["status"] == "unreadable" for row in rows))


def _preview(recordings: list["Recording"], as_json: bool) -> None:
    from station.archive.batch import labels_row
    from station.text import aligned

    rows = [labels_row(recording) | {"fps": recording.fps or ""} for recording in recordings]
    if as_json:
        typer.echo("\n".join(json.dumps({key: value or None for key, value in row.items()}) for row in rows))
        return
    keys = ["recording", "subject", "eye", "visit", "date", "fps", "remark"]
    typer.echo("\n".join(aligned([keys, *([str(row[key]) for key in keys] for row in rows)])))


def _list_passed_over(files: list[Path]) -> None:
    """A line for each kind, so that videos of an unknown one stand out among a thousand notes."""
    from station.text import printable

    kinds: dict[str, list[Path]] = {}
    for file in sorted(files):
        kinds.setdefault(file.suffix.lower(), []).append(file)
    for first, *rest in kinds.values():
        more = f", and {len(rest)} more of its kind" if rest else ""
        typer.echo(printable(f"Passed over, as no recording: {first.as_posix()}{more}"), err=True)


def _run(batch: "Batch", recordings: list["Recording"]) -> list["Row"]:
    from rich import progress
    from rich.console import Console

    from station.archive.batch import run_batch
    from station.exams.grade_words import NOT_VALIDATED
    from station.exams.measurements.break_up import SUGGESTED
    from station.places import BATCH_SUMMARY
    from station.text import printable

    console, earlier = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True), 0
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    bar = progress.Progress("Analysing", *columns, console=console, transient=True, refresh_per_second=2)
    task = bar.add_task("", total=len(recordings))

    def say(text: str) -> None:
        console.print(printable(text))

    def finished(row: "Row", worked: bool) -> None:
        nonlocal earlier
        earlier += not worked
        bar.advance(task)
        if row["status"] == "unreadable" or (worked and not console.is_terminal):
            place = f"{bar.tasks[0].completed:.0f}/{len(recordings)}"
            result = row["grade"] or "{status}. {reason}".format(**row)
            say(f"{place} {row['recording']}: {result}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with bar:
            rows = run_batch(batch, recordings, finished, say)
    except KeyboardInterrupt:
        say(INTERRUPTED)
        raise typer.Exit(1) from None
    counts = ", ".join(
        f"{count} {status}" for status, count in Counter(row["status"] for row in rows).items()
    )
    say(f"Wrote {batch.out / BATCH_SUMMARY}: {counts}" + f" ({earlier} done earlier)" * bool(earlier) + ".")
    if any(row["break_up_unconfirmed"] for row in rows):
        say(SUGGESTED)
    for trained_on in {row["model_trained_on"] for row in rows if batch.test == "lipid"} - {""}:
        say(f"The model was trained on {trained_on}. {NOT_VALIDATED}")
    return rows

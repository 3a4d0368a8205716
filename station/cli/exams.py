"""Commands that take exams."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.errors import InputError
from station.cli.options import InstrumentOption, JsonOption, ModelOption, TestName, TestOption
from station.window.opening import no_window_because

if TYPE_CHECKING:
    from station.exams.plan import ExamPlan, Simulation

commands = typer.Typer()

DEMO_SIMULATIONS: dict[str, "Simulation"] = {
    "tearscope": {"seed": 1, "pattern": "colour_fringe", "duration_s": 8.0, "fps": 15.0},
    "doane": {"seed": 1, "pattern": "strong_fringes", "duration_s": 8.0, "fps": 15.0},
}


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < float("inf"):
        raise typer.BadParameter("must be a number above 0")
    return value


def _eye(text: str | None) -> str | None:
    from station.text import parse_eye

    try:
        return parse_eye(text)
    except InputError as error:
        raise typer.BadParameter(str(error)) from None


Headless = Annotated[bool, typer.Option("--headless", help="Use the terminal, not the window.")]
Fast = Annotated[
    bool, typer.Option("--fast", help="As fast as it can be analysed. The results are the same.")
]
Subject = Annotated[str, typer.Option("--subject", metavar="ID", help="Whose eye it is.")]
Eye = Annotated[str | None, typer.Option("--eye", metavar="left|right", callback=_eye, help="Also OS or OD.")]
Operator = Annotated[str | None, typer.Option("--operator", metavar="NAME", help="Who goes on record.")]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="Each exam gets a new folder here. Default: the data folder."),
]
RecordingProfile = Annotated[
    Path | None,
    typer.Option("--profile", help="The profile of the camera that filmed it, for thickness. Default: none."),
]


def _take(plans: list["ExamPlan"], headless: bool, as_json: bool) -> None:
    from station.cli.summaries import print_summary
    from station.cli.terminal import take_in_terminal

    if headless:
        for plan in plans:
            take_in_terminal(plan, as_json)
    elif (folder := open_window(*plans)) and as_json:
        from station.exams.stored import open_exam

        print_summary(open_exam(folder).summary(), as_json)


def open_window(*plans: "ExamPlan") -> Path | None:
    """Offers the planned exams in turn, and returns the folder of the last exam taken."""
    from station.log import start_log

    start_log("display")
    try:
        from station.window.start import run_window

        return run_window(plans)
    except Exception:
        if reason := no_window_because():  # asked only now, as it starts a Tk of its own
            raise InputError(
                f"The window cannot open: {reason}. `demo`, `record` and `replay` take --headless."
            ) from None
        raise


@commands.command()
def demo(
    headless: Headless = False, out: Out = None, fast: Fast = False, as_json: JsonOption = False
) -> None:
    """Take a simulated exam on each instrument."""
    from station.exams.plan import SourceChoice
    from station.settings import load_settings

    if not headless and (reason := no_window_because()):
        typer.echo(f"The demo runs in the terminal, because {reason}.", err=True)
        headless = True
    plans = [
        replace(
            load_settings().plan(SourceChoice("simulator", simulation=simulation), instrument, out), fast=fast
        )
        for instrument, simulation in DEMO_SIMULATIONS.items()
    ]
    _take(plans, headless, as_json)


@commands.command()
def record(
    source: Annotated[
        str,
        typer.Argument(help="A camera's number or name, a stream's URL, or a folder that is being filled."),
    ],
    instrument: InstrumentOption,
    test: TestOption = TestName.lipid,
    duration: Annotated[
        float | None, typer.Option(metavar="S", callback=_positive, help="Stop after this many seconds.")
    ] = None,
    interblinks: Annotated[
        int | None, typer.Option(min=1, help="Stop after this many good interblinks, or break-up tries.")
    ] = None,
    temperature: Annotated[float | None, typer.Option(help="The room's, in degrees Celsius.")] = None,
    humidity: Annotated[float | None, typer.Option(help="The room's, in percent.")] = None,
    headless: Headless = False,
    subject: Subject = "",
    eye: Eye = None,
    operator: Operator = None,
    out: Out = None,
    model: ModelOption = None,
    profile: Annotated[Path | None, typer.Option(help="From `calibrate`. Default: the station's.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Take a live exam. Ctrl-C ends it and keeps it."""
    from station.exams.plan import SourceChoice
    from station.settings import load_settings

    plan = load_settings().plan(SourceChoice("live", source), instrument.value, out, operator, model, profile)
    plan = replace(
        plan, duration_s=duration, good_interblinks=interblinks, test=test.value, subject=subject, eye=eye
    )
    _take([replace(plan, temperature_c=temperature, humidity_percent=humidity)], headless, as_json)


@commands.command()
def replay(
    path: Annotated[Path, typer.Argument(help="A folder of frames, or a video.")],
    instrument: InstrumentOption,
    test: TestOption = TestName.lipid,
    fps: Annotated[
        float | None,
        typer.Option(metavar="N", callback=_positive, help="The true rate. Default: 4, or a video's own."),
    ] = None,
    from_s: Annotated[
        float, typer.Option("--from", min=0, metavar="S", help="Begin this many seconds in.")
    ] = 0,
    date: Annotated[str | None, typer.Option(metavar="2024-03-31", help="When it was filmed.")] = None,
    fast: Fast = False,
    headless: Headless = False,
    subject: Subject = "",
    eye: Eye = None,
    operator: Operator = None,
    out: Out = None,
    model: ModelOption = None,
    profile: RecordingProfile = None,
    as_json: JsonOption = False,
) -> None:
    """Take an exam from a recording."""
    from station.exams.plan import SourceChoice
    from station.settings import load_settings

    if not path.exists():
        raise InputError(f"{path}: there is no such folder or video file.")
    source = SourceChoice("recording", str(path), fps, from_s=from_s)
    plan = load_settings().plan(source, instrument.value, out, operator, model, profile)
    _take(
        [replace(plan, fast=fast, subject=subject, eye=eye, recorded=date, test=test.value)],
        headless,
        as_json,
    )

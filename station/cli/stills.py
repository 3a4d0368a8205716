"""`grade`: still pictures, in one process."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analysis.scales import SCALES
from calibration.errors import InputError
from station.cli.options import InstrumentOption, JsonOption, ModelOption

if TYPE_CHECKING:
    from analysis.grading import GradingSummary

commands = typer.Typer()


@commands.command()
def grade(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Pictures to grade.")],
    instrument: InstrumentOption,
    out: Annotated[Path | None, typer.Option(help="A folder for each picture's region and map.")] = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Grade and map still pictures."""
    from analysis.grading import Grading, grade_frame
    from analysis.model import load_model
    from analysis.threads import side_by_side
    from calibration.pictures import png_bytes, read_picture
    from station.exams.grade_words import model_in_words

    def graded(file: str) -> tuple["GradingSummary", dict[str, bytes]]:
        try:
            grading = grade_frame(read_picture(Path(file)), grader)
        except InputError as error:
            grading = Grading("unreadable", str(error))
        if not (out and (film_map := grading.film_map)):
            return grading.summary(), {}
        pictures = {"roi": film_map.region_picture(), "map": film_map.picture(SCALES[instrument])}
        return grading.summary(), {kind: png_bytes(picture) for kind, picture in pictures.items()}

    grader = load_model(instrument, model)
    identity, unreadable = grader.identity(), False
    if out:
        out.mkdir(parents=True, exist_ok=True)
    for file, (summary, pngs) in zip(images, side_by_side(graded, images), strict=True):
        if summary["status"] == "unreadable":
            unreadable = True
            typer.echo(f"interblink: {summary['reason']}", err=True)
        saved = _save(pngs, out, Path(file).stem) if out else {}
        if as_json:
            result = {"file": file, **summary, "roi": None, "map": None, **saved, "model": identity}
            typer.echo(json.dumps(result))
        elif summary["status"] != "unreadable":
            typer.echo(f"{file}: {_sentence(summary, saved.get('map'))}")
    if not as_json:
        typer.echo(f"Model: {model_in_words(identity, instrument)}")
    raise typer.Exit(unreadable)


def _save(pngs: dict[str, bytes], out: Path, stem: str) -> dict[str, str]:
    """Writes over nothing: a name that is taken gets a number."""
    name, copies = stem[:100], 1
    while any((out / f"{name}-{kind}.png").exists() for kind in pngs):
        copies += 1
        name = f"{stem[:100]}-{copies}"
    paths = {kind: out / f"{name}-{kind}.png" for kind in pngs}
    for kind, png in pngs.items():
        paths[kind].write_bytes(png)
    return {kind: str(path) for kind, path in paths.items()}


def _sentence(result: "GradingSummary", saved: str | None) -> str:
    from station.exams.grade_words import headline

    if not result["grade"]:
        return f"ungradable. {result['reason']}"
    mapped = f"The map is in {saved}." if saved else None
    return " ".join(filter(None, (f"{headline(result)}.", result["advice"], mapped)))

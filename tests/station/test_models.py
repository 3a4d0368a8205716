import base64
import json
import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from skimage import data
from typer.testing import CliRunner

from analysis.grading import grade_frame
from analysis.labels.writing import save_reading
from analysis.learning.labelled_set import load_set
from analysis.model import load_model
from calibration.errors import InputError
from calibration.pictures import decode_picture, png_bytes, read_picture
from station.cli.main import app

MATERIALS = {"strong_fringes": data.brick, "fine_fringes": data.grass, "debris": data.gravel}
CROP_PX = 256


def patch(material, top, rng):
    """A crop of a photograph, tinted yellow-green, as a round patch on black."""
    left = rng.integers(0, 512 - CROP_PX)
    crop = MATERIALS[material]()[top : top + CROP_PX, left : left + CROP_PX] / 255
    grey = (150 + 150 * (crop - crop.mean())) * rng.uniform(0.85, 1.1)
    lit = cv2.GaussianBlur(cv2.circle(np.zeros(crop.shape), (128, 128), 126, 1, cv2.FILLED), (0, 0), 1)
    return (
        np.pad((grey * lit)[..., None] * (0.85, 1, 0.35), ((32, 32), (72, 72), (0, 0)))
        .clip(0, 255)
        .astype("u1")
    )


def write_set(folder, pictures):
    folder.mkdir()
    rows = ["image,label,subject"]
    for number, (picture, label, subject) in enumerate(pictures):
        (folder / f"{number}.png").write_bytes(png_bytes(picture))
        rows.append(f"{number}.png,{label},{subject}")
    (folder / "LABELS.csv").write_text("\n".join(rows) + "\n")
    return folder / "LABELS.csv"


def materials(folder, top, each):
    rng = np.random.default_rng(top)
    return write_set(
        folder,
        [(patch(name, top, rng), name, f"P{top}-{name}-{n}") for name in MATERIALS for n in range(each)],
    )


def run(command, labels, *options):
    arguments = [command, labels, "--instrument", "doane", *options]
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def site(tmp_path_factory, interblink):
    """Labels for the photographs' upper halves, a model of them, and the run that trained it."""
    folder = tmp_path_factory.mktemp("site")
    labels, model = materials(folder / "upper", 0, 6), folder / "site.npz"
    done = interblink(
        "train", labels, "--instrument", "doane", "--out", model, "--name", "Ward <3>", "--json"
    )
    assert done.returncode == 0, done.stderr
    return labels, model, done


def test_a_model_of_three_materials_grades_unseen_crops(site, tmp_path):
    labels = materials(tmp_path / "lower", CROP_PX, 7)
    scores = json.loads(run("evaluate", labels, "--model", site[1], "--json").stdout)
    assert scores["accuracy_with_refusals"] >= 0.95
    assert np.trace(scores["confusion"]) == 21
    assert scores["seen"] == {"subjects": 0, "pictures": 0}
    page = (tmp_path / "evaluation.html").read_text("utf-8")
    assert "Ward &lt;3&gt;" in page
    assert decode_picture(base64.b64decode(re.search('base64,([^"]+)', page)[1])).std() > 10


def test_labels_drawn_at_random_for_each_subject_give_chance(tmp_path):
    rng = np.random.default_rng(0)
    pictures = []
    for subject, label in enumerate(rng.permutation(list(MATERIALS) * 6)):
        # A subject's pictures are near twins, so any that leaked into training would be recognised.
        picture = patch(list(MATERIALS)[subject % 3], rng.integers(CROP_PX), rng)
        pictures += [(np.roll(picture, shift, axis=1), label, subject) for shift in (0, 1)]
    scores = json.loads(run("evaluate", write_set(tmp_path / "set", pictures), "--json").stdout)
    assert scores["refused"] < 9
    assert scores["accuracy"] < 0.6


def test_training_validates_warns_and_writes_a_card_that_names_nobody(site):
    _, path, done = site
    scores, model = json.loads(done.stdout), load_model("doane", path)
    assert scores["method"] == "5-fold cross-validation by subject"
    assert scores["model"] == model.identity()
    assert "Fitting models" in done.stderr
    assert "Too few subjects" in done.stderr
    assert model.card["trained_on"] == "the site's own labels"
    assert model.card["scores"]["accuracy"] == scores["accuracy"] >= 0.9
    assert model.card["data"]["subjects"] == len(model.card["subject_hashes"]) == 18
    assert not re.search(r"(?i)p0-|\.png|upper", json.dumps(model.card))
    assert path.with_name("site.npz.html").is_file()


def test_evaluating_says_which_subjects_and_pictures_the_model_has_seen(site, tmp_path):
    new = patch("debris", CROP_PX, np.random.default_rng(9))
    old = decode_picture((site[0].parent / "0.png").read_bytes())
    pictures = [
        (new, "debris", "p0-DEBRIS-1"),
        (old, "strong_fringes", "renamed"),
        (new[::-1], "debris", "new"),
    ]
    result = run("evaluate", write_set(tmp_path / "set", pictures), "--model", site[1])
    assert "has seen 2 of these 3 subjects in training, and 1 of the very pictures" in result.stderr
    assert re.search(r"Accuracy +100.0%", result.stdout)


def test_unusable_pictures_are_named_and_the_rest_are_trained_on(tmp_path):
    labels = materials(tmp_path / "set", 0, 1)
    (labels.parent / "simulation.json").write_text("{}")
    (labels.parent / "black.png").write_bytes(png_bytes(np.zeros((300, 400, 3), np.uint8)))
    shutil.copy(labels.parent / "0.png", labels.parent / "copy.png")
    with labels.open("a") as file:
        file.write("gone.png,debris,7\nblack.png,debris,8\ncopy.png,debris,9\nlater.png,,10\n")
    save_reading(labels, labels.parent / "2.png", "2", "B", "fine_fringes")
    result = run("train", labels, "--out", "models/new", "--texture", "haar", "--set", "seed-threshold=0,6")
    assert result.exit_code == 1
    reasons = dict(re.findall(r"Not using (\w+).png: (.*)", result.stderr))
    assert list(reasons) == ["2", "gone", "black", "copy", "later"]
    assert "do not agree" in reasons["2"]
    assert "copy of 0.png" in reasons["copy"]
    assert "Not validated" in result.stderr
    model = load_model("doane", tmp_path / "models/new")
    assert model.classes == ("strong_fringes", "fine_fringes")
    assert (model.descriptor, model.settings.seed_threshold) == (("lab", "haar:4"), 0.6)
    assert model.card["trained_on"] == "simulation"


def test_a_simulated_sets_own_pictures_stay_simulated_when_labelled_again(tmp_path):
    folder = materials(tmp_path / "pictures", 0, 1).parent
    assert not load_set(folder, "doane").simulated
    (tmp_path / "simulation.json").write_text("{}")
    assert load_set(folder, "doane").simulated


@pytest.mark.parametrize(("instrument", "grade"), [("doane", "fine_fringes"), ("tearscope", "colour_fringe")])
def test_a_stored_format_1_model_grades_as_it_did_when_trained(instrument, grade):
    """Never remake these files: a site's model must outlast every update."""
    folder = Path(__file__).parents[1] / "fixtures" / "models-1"
    model = load_model(instrument, folder / f"{instrument}.npz")
    grading = grade_frame(read_picture(folder / f"{instrument}.jpg"), model)
    assert grading.probabilities[grade] == pytest.approx(0.9, abs=0.04)
    assert grading.film_map.shares[grade] > 0.8


@pytest.mark.parametrize(
    ("instrument", "grade", "classes"), [("doane", "fine_fringes", 2), ("tearscope", "wave", 5)]
)
def test_a_stored_format_2_model_grades_as_it_did_when_trained(instrument, grade, classes):
    """Never remake these files. The Doane model was trained from nothing, and the other adapted."""
    folder = Path(__file__).parents[1] / "fixtures" / "models-2"
    model = load_model(instrument, folder / f"{instrument}.npz")
    grading = grade_frame(read_picture(folder / f"{instrument}.jpg"), model)
    assert len(grading.probabilities) == classes
    assert grading.probabilities[grade] == pytest.approx(0.99, abs=0.02)
    assert grading.film_map.shares[grade] > 0.95


def test_a_model_is_replaced_only_when_asked_and_the_same_seed_gives_the_same_file(tmp_path):
    labels = materials(tmp_path / "set", 0, 1)
    options = "--out", "site", "--no-validation"
    run("train", labels, *options)
    first = (tmp_path / "site").read_bytes()
    with pytest.raises(InputError, match="add --replace"):
        run("train", labels, *options, "--seed", 1)
    with pytest.raises(InputError, match="is not a model"):
        run("train", labels, "--out", labels, "--replace")
    assert run("train", labels, *options, "--replace").exit_code == 0
    assert (tmp_path / "site").read_bytes() == first


@pytest.mark.parametrize(
    "options",
    [
        ("--set", "colour=1"),
        ("--set", "window_px=wide"),
        ("--set", "window_px=7"),
        ("--starter", "--texture", "haar"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(options):
    assert run("evaluate", "missing.csv", *options).exit_code == 2


def test_masks_alone_from_several_readers_give_a_model_and_the_map_study(tmp_path):
    rng, labels = np.random.default_rng(0), tmp_path / "LABELS.csv"
    for subject in range(6):
        left, right = ("strong_fringes", "debris")[:: 1 if subject % 2 else -1]
        picture = np.hstack(
            [patch(left, 45 * subject, rng)[:, :170], patch(right, 45 * subject, rng)[:, 170:]]
        )
        image = tmp_path / f"{subject}.png"
        image.write_bytes(png_bytes(picture))
        mask = np.full(picture.shape[:2], 5 if right == "debris" else 1, np.uint8)
        mask[:, :170] = 6 - mask[0, -1]
        for reader, painted in {"A": mask, "B": mask, "C": 6 - mask}.items():
            save_reading(labels, image, str(subject), reader, None, painted)
    scores = json.loads(run("evaluate", labels, "--json", "--out", "maps.html").stdout)
    assert scores["maps"]["pictures"] == 6
    for maps in (scores["maps"], scores["maps"]["exhaustive"]):
        assert maps["classes"]["average"]["precision"] > 0.9
        assert maps["matched"] > 0.6  # bright mortar counts as glare, and stays unmapped
    assert scores["maps"]["sweep"][0]["coverage"] < scores["maps"]["sweep"][-1]["coverage"]
    assert scores["paint_agreement"]["debris"] == pytest.approx([1 / 3, 2 / 3, 0])
    assert (tmp_path / "maps.html").read_text("utf-8").count("<img") == 3

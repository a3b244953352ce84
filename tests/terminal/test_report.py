"""`village score --report`: what the zip holds, what it must never hold, and reading it again."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import SAMPLES, SAVED, truth
from PIL import Image
from tables import during_play
from zips import files_of, is_blank, pictures_of, sheets_of, words_of

import village
from village.formats import misreading_zip
from village.formats.input_entries import entries_of
from village.formats.version import RELEASE
from village.scanner import pipeline
from village.scanner.locate.find_sheets import by_markers
from village.sheet.layout import Box
from village.sheet.printed_layouts import LAYOUT_1, LAYOUT_2
from village.words import Text, VillageError

PHOTO = SAMPLES / "turn-numbers.jpg"
# This sheet was printed for Zoé, with her name in its code.
NAMED = SAVED / "layout-2" / "named.jpg"
DICE = (SAMPLES / "dice.txt").read_text().strip()
# No pen and no print on a simulated sheet has this colour.
MAGENTA = (255, 0, 255)


@pytest.fixture
def report(cli):
    def run(*arguments):
        done = cli("score", *arguments, "--report", "report.zip")
        assert "Nothing is sent by itself" in done.stderr, done.stderr
        return Path("report.zip").read_bytes()

    return run


def read_again(data):
    return village.score(data)["sheets"]


def shows_magenta(picture):
    red, green, blue = np.moveaxis(np.asarray(picture).astype(int), -1, 0)
    return bool((np.minimum(red, blue) - green > 170).any())


def test_a_report_shows_what_was_typed_read_and_corrected(cli):
    arguments = ("score", SAMPLES / "miscount-no-dice.jpg", "--rolls", DICE, "--set", "A1=lake", "--json")
    done = cli(*arguments, "--report", "report.zip")
    assert done.stdout == cli(*arguments).stdout
    assert all(told in done.stderr for told in (DICE, "a lake on A1", RELEASE, "A misread sheet"))

    data = Path("report.zip").read_bytes()
    (sheet,) = sheets_of(data)
    true_village = truth("miscount-no-dice")["village"]
    assert sheet["typed"] == [f"roll{turn}={roll}" for turn, roll in enumerate(DICE.split())]
    assert sheet["corrections"] == ["A1=lake"]
    assert sheet["read"]["village"] == true_village != sheet["corrected"]["village"]
    assert json.loads(files_of(data)["village-report.json"])["version"] == RELEASE
    assert len(data) < 400_000

    (again,) = read_again(data)
    assert (again["village"], again["rolls"]) == (true_village, truth("miscount-no-dice")["rolls"])


def test_a_correction_of_something_typed_is_kept_apart_from_it(report):
    scores = ("--scores", "Anna:1 1 5 7 4 5 11 12 12", "--set", "player=Anna")
    (sheet,) = sheets_of(report(PHOTO, *scores, "--set", "score2=3", "--set", "A1@2-4", "--set", "forgot=5"))
    assert {"score2=1", "A1@2-4", "forgot=5"} <= set(sheet["typed"]) and sheet["corrections"] == ["score2=3"]


def test_no_path_no_metadata_and_no_name_is_in_a_report(report, tmp_path):
    (tmp_path / "holidays").mkdir()
    exif = Image.Exif()
    exif[0x0110] = "Fairphone"
    exif.get_ifd(0x8825)[2] = (48.0, 51.0, 24.0)
    Image.open(NAMED).save(tmp_path / "holidays" / "grandma.jpg", exif=exif, comment="Fairphone", quality=95)
    shutil.copy(SAMPLES / "dice.txt", tmp_path / "holidays" / "sunday.txt")
    data = report(tmp_path / "holidays" / "grandma.jpg", "--rolls", "holidays/sunday.txt", "--set", "player=Élodie")

    for private in ("Zoé", "Élodie", "holidays", "grandma", "sunday", tmp_path.name, "sheet_id"):
        assert private not in words_of(data)
    assert not any(b"Fairphone" in file for file in files_of(data).values())
    assert {member.date_time[0] for member in zipfile.ZipFile(io.BytesIO(data)).infolist()} == {1980}
    (picture,) = pictures_of(data)
    assert [marker for marker, _ in picture.applist] == ["APP0"]
    assert is_blank(picture, LAYOUT_2.name_box) and is_blank(picture, LAYOUT_2.name_code)
    (again,) = read_again(data)
    assert (again["player"], again["village"]) == (None, truth("turn-numbers")["village"])


def test_a_handwritten_name_is_painted_over_even_where_it_leaves_its_box(report):
    (picture,) = pictures_of(report(SAVED / "layout-1" / "turn-numbers.jpg"))
    name_box = LAYOUT_1.name_box
    assert is_blank(picture, Box(12, -4, name_box.right + 1 - 12, name_box.bottom + 12))


def test_the_name_is_kept_on_request(report):
    data = report(NAMED, "--keep-name")
    assert sheets_of(data)[0]["player"] == "Zoé"
    assert entries_of(files_of(data)["sheet-1-photo-1.jpg"], "picture")[0].printed_name == "Zoé"


def test_nothing_around_our_sheet_is_in_its_picture(report):
    photo = cv2.imread(str(PHOTO))
    (sheet,), _ = by_markers(photo)
    for beside_mm in ((-3.5, 60), (133.5, 60), (65, 199.5), (65, -3.5), (-12, 100)):
        centre_px = np.rint(sheet.warp(np.array(beside_mm))).astype(int).tolist()
        cv2.circle(photo, centre_px, round(sheet.warp.px_per_mm), MAGENTA, -1)
    cv2.imwrite("photo.png", photo)
    assert not shows_magenta(*pictures_of(report("photo.png", "--keep-name")))
    assert shows_magenta(*pictures_of(report("photo.png", "--whole-photo")))


def test_only_the_grid_and_the_lists_of_another_board_are_in_its_picture(report):
    data = (SAMPLES / "other-board.jpg").read_bytes()
    (view, *_) = entries_of(data, "photo", keep_pictures=True)[0].content.views
    flat = Image.open(io.BytesIO(view.picture))
    sent = report(SAMPLES / "other-board.jpg", "--rolls", DICE, "--keep-name")
    (picture,) = pictures_of(sent)
    # The board's printed dice are above the grid, where a name might be as well.
    top_edge = (0, 0, flat.width, 8)
    assert flat.crop(top_edge).convert("L").getextrema()[0] < 100
    assert picture.crop(top_edge).convert("L").getextrema()[0] > 240
    assert read_again(sent)[0]["village"] == truth("other-board")["village"]


def test_only_the_corrected_sheet_of_a_table_is_reported_with_the_dice_that_it_borrowed(report):
    names = ("--set", "1:player=Maximilian", "--set", "2:player=Cleo")
    data = report(PHOTO, SAMPLES / "miscount-no-dice.jpg", *names, "--set", "Cleo:score4=9", "--keep-name")
    (sheet,) = sheets_of(data)
    assert len(pictures_of(data)) == 1 and "Maximilian" not in words_of(data)
    assert (sheet["player"], sheet["read"]["rolls"]) == ("Cleo", truth("turn-numbers")["rolls"])


def test_two_corrected_sheets_are_both_reported(report):
    data = report(PHOTO, SAMPLES / "written-scores.jpg", "--set", "1:total=68", "--set", "2:squares=0")
    villages = [(sheet["source_sheet"], sheet["village"]) for sheet in read_again(data)]
    assert villages == [(1, truth("turn-numbers")["village"]), (2, truth("written-scores")["village"])]


def test_every_photo_of_a_sheet_is_reported_but_not_a_strangers(report):
    _, photos = during_play(1)
    for name, photo in (("early.jpg", photos[4]), ("late.jpg", photos[-1])):
        Path(name).write_bytes(photo)
    data = report("early.jpg", SAMPLES / "written-scores.jpg", "late.jpg", "--same-sheet")
    (sheet,) = sheets_of(data)
    (again,) = read_again(data)
    assert len(pictures_of(data)) == 2 and "written-scores" not in words_of(data)
    assert again["village"] == sheet["read"]["village"] != truth("written-scores")["village"]


def test_our_sheet_is_cut_out_of_a_photo_that_was_refused(report, monkeypatch, tmp_path):
    def refuse(image, located, name, *_):
        raise VillageError(Text("error.and_poor", reason=Text("error.cut_off", name=name), advice="Hold still."))

    monkeypatch.setattr(pipeline, "classify_sheet", refuse)
    data = report(NAMED, "--rolls", DICE)
    (sheet,) = sheets_of(data)
    assert sheet["read"]["status"] == "error" and "Hold still." in sheet["read"]["message"]
    assert "named.jpg" not in words_of(data) and len(sheet["typed"]) == 10
    assert is_blank(*pictures_of(data), LAYOUT_2.name_code)


def test_a_photo_with_no_sheet_is_reported_only_on_request(cli, report):
    room = np.random.default_rng(1).integers(90, 250, (6, 8, 3), np.uint8)
    cv2.imwrite("kitchen.jpg", cv2.resize(room, (800, 600), interpolation=cv2.INTER_CUBIC))
    done = cli("score", "kitchen.jpg", "--report", "report.zip")
    assert (done.exit_code, "--whole-photo" in done.stderr, Path("report.zip").exists()) == (2, True, False)
    data = report("kitchen.jpg", "--whole-photo")
    assert pictures_of(data)[0].size == (800, 600) and "kitchen" not in words_of(data)
    assert "whole photo" in words_of(data) and read_again(data)[0]["status"] == "error"


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([PHOTO, SAMPLES / "written-scores.jpg"], "none is corrected"),
        ([SAMPLES / "turn-numbers.json"], "is not a photo"),
        ([SAMPLES / "dice.txt"], "is not a photo"),
        (["missing.jpg"], "is not a photo"),
        ([SAMPLES / "blank" / "a4-2-en-named.pdf", "--whole-photo"], "No report was written"),
    ],
)
def test_without_one_misread_photo_there_is_no_report(cli, inputs, cause):
    done = cli("score", *inputs, "--report", "report.zip")
    assert (done.exit_code, cause in done.stderr, Path("report.zip").exists()) == (2, True, False), done.stderr


@pytest.mark.parametrize("option", ["--keep-name", "--whole-photo"])
def test_an_option_of_the_report_needs_the_report(cli, option):
    done = cli("score", PHOTO, option)
    assert (done.exit_code, "Add --report" in done.stderr) == (2, True)


def test_a_report_replaces_an_earlier_report_but_no_other_zip(cli, report):
    assert report(PHOTO) != report(PHOTO, "--set", "B4=lake")
    with zipfile.ZipFile("mine.zip", "w") as archive:
        archive.writestr("notes.txt", "mine")
    assert cli("score", PHOTO, "--report", "mine.zip").exit_code == 2
    assert files_of(Path("mine.zip").read_bytes()) == {"notes.txt": b"mine"}


def zipped_again(folder="", **changes):
    """The first report that we wrote, with some keys of its index changed."""
    files = files_of((SAVED.with_name("misread") / "simulated-sums.zip").read_bytes())
    files["village-report.json"] = json.dumps(json.loads(files["village-report.json"]) | changes)
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, data in reversed(files.items()):
            archive.writestr(folder + name, data)
    return zipped.getvalue()


def test_a_report_that_was_unpacked_and_zipped_again_is_the_same():
    (sheet,) = misreading_zip.report_from_zip(zipped_again("village-report/"), "report.zip").sheets
    assert misreading_zip.as_corrections(sheet.given.corrections) == ["score4=3"]
    assert (sheet.read["total"], sheet.corrected["total"]) == (27, 28)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"format": "one"}, "damaged"),
        ({"misread": []}, "damaged"),
        ({"misread": [{"photos": [{"picture": "../gone.jpg", "scan": None}]}]}, "damaged"),
        ({"misread": [{"photos": [], "typed": ["B9=castle"]}]}, "damaged"),
    ],
)
def test_a_report_that_cannot_be_read_says_why(changes, cause):
    (sheet,) = read_again(zipped_again(**changes))
    assert sheet["status"] == "error" and cause in sheet["message"]


def test_a_report_with_a_newer_scan_is_not_called_damaged(monkeypatch):
    monkeypatch.setattr(misreading_zip, "SCAN_FORMAT", 4)
    assert "format 5" in read_again(zipped_again())[0]["message"]


def test_a_report_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(misreading_zip, "MAX_UNPACKED_BYTES", 100_000)
    assert "limit" in read_again(zipped_again())[0]["message"]

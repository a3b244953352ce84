"""The work that the scanner saves, counted in calls and never in seconds."""

import cv2
import numpy as np
import pytest
from conftest import SAMPLES

from training.benchmarks.timed_steps import Step, time_photo
from training.simulator import boards
from training.simulator.camera import photograph
from training.simulator.player import Player
from training.simulator.printer import print_page
from training.simulator.ruled_boards import ruled_board
from village.scanner import pipeline
from village.scanner.locate import align
from village.scanner.locate.find_sheets import by_markers
from village.scanner.observer import Observer, ScanStage
from village.sheet.pages import Paper, plan_page

PX_PER_MM = 5


@pytest.fixture
def sheet():
    """A blank sheet that lies flat, and its true warp."""
    page = print_page(plan_page(Paper.A4, 1), np.random.default_rng(0), PX_PER_MM).image
    (located,), _ = by_markers(page)
    return page, located.warp


@pytest.fixture
def looks(sheet, monkeypatch):
    """The reach of each search for landmarks."""
    reaches_mm, match = [], align._match_landmarks

    def noted(lines, template, reach_mm, landmarks_mm):
        reaches_mm.append(reach_mm)
        return match(lines, template, reach_mm, landmarks_mm)

    monkeypatch.setattr(align, "_match_landmarks", noted)
    return reaches_mm


def error_mm(warp, true_px):
    return np.abs(warp(align.NODES_MM) - true_px).max() / warp.px_per_mm


def test_a_flat_sheet_takes_one_look_even_if_a_landmark_is_hidden(sheet, looks):
    page, truth = sheet
    true_px = truth(align.NODES_MM)
    cv2.circle(page, true_px[2, 2].round().astype(int).tolist(), round(14 * truth.px_per_mm), (255, 255, 255), -1)
    (located,), _ = by_markers(page)
    assert len(looks) == 1
    assert error_mm(located.warp, true_px) < 0.2


@pytest.mark.parametrize("bulge_mm", [1.5, 3.5])
def test_a_bulge_between_the_markers_is_followed(sheet, looks, bulge_mm):
    page, truth = sheet
    nodes_px = truth(align.NODES_MM)
    pixels = np.dstack(np.meshgrid(np.arange(page.shape[1]), np.arange(page.shape[0])))

    def shift_px(points_px):
        distances_mm = np.linalg.norm(points_px - nodes_px[2, 3], axis=-1, keepdims=True) / truth.px_per_mm
        return np.exp(-((distances_mm / 45) ** 2)) * (0, bulge_mm * truth.px_per_mm)

    bulging = cv2.remap(page, (pixels - shift_px(pixels)).astype(np.float32), None, cv2.INTER_LINEAR)
    (located,), _ = by_markers(bulging)
    assert len(looks) > 1
    assert error_mm(located.warp, nodes_px + shift_px(nodes_px)) < 0.4


def test_a_doubtful_grid_is_read_in_full_only_once():
    class Counting(Observer):
        sightings = scans = 0

        def picture(self, stage, draw):
            self.sightings += stage is ScanStage.LOCATED

        def scanned(self, scan, pictures):
            self.scans += 1

    rng = np.random.default_rng(0)
    player = Player({}, rng, messy=False)
    board = ruled_board(player, rng, 100, (5, 6))
    for cell in range(30):
        boards.fill_with_text(board, player, rng, cell)
    counts = Counting()
    (scan,) = pipeline.scan_file(photograph(board.paper.image, rng).jpeg, "grid.jpg", observer=counts)
    assert scan.objection and counts.sightings > 1
    assert counts.scans == 1


def test_the_speed_benchmark_meets_each_of_its_steps():
    photo = time_photo(str(SAMPLES / "turn-numbers.jpg"))
    assert photo.status == "scored"
    assert set(photo.step_seconds) == set(Step)

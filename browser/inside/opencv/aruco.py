"""`cv2.aruco`. Its objects are plain Python until a detection, so they hold nothing that must be freed."""

from __future__ import annotations

from dataclasses import dataclass
from types import SimpleNamespace

from browser.inside.opencv.mats import Arena, Array, array_of
from browser.inside.scanner_part import cv

DetectorParameters = SimpleNamespace


@dataclass(frozen=True)
class Dictionary:
    codes: Array
    marker_size: int
    correction_bits: int

    @staticmethod
    def getByteListFromBits(bits: Array) -> Array:
        with Arena() as arena:
            # The binding of this static method wants an instance, which it does not use.
            unused = arena.own(cv.aruco_Dictionary.new())
            return array_of(arena.own(cv.aruco_Dictionary.getByteListFromBits(unused, arena.mat(bits))))


@dataclass(frozen=True)
class ArucoDetector:
    dictionary: Dictionary
    settings: DetectorParameters

    def detectMarkers(self, image: Array) -> tuple[tuple[Array, ...], Array | None, None]:
        """Without the candidates that were rejected."""
        with Arena() as arena:
            codes, *sizes = vars(self.dictionary).values()
            dictionary = arena.own(cv.aruco_Dictionary.new(arena.mat(codes), *sizes))
            settings = arena.own(cv.aruco_DetectorParameters.new())
            for name, value in vars(self.settings).items():
                # JavaScript would take any name without a word.
                getattr(settings, name)
                setattr(settings, name, value)
            # OpenCV's defaults. They serve only a refinement that is not asked for.
            refining = arena.own(cv.aruco_RefineParameters.new(10, 3, True))
            detector = arena.own(cv.aruco_ArucoDetector.new(dictionary, settings, refining))
            detector.detectMarkers(arena.mat(image), corners := arena.vector([]), ids := arena.empty())
            return arena.arrays(corners), None if ids.empty() else array_of(ids), None

"""A network's convolution, by the loop in `browser/convolve.wat`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from browser.inside.opencv.mats import Array
from browser.inside.scanner_part import convolver

# The loop computes this many channels, of this many pixels, at a time.
BLOCK_CHANNELS = 8
BLOCK_PIXELS = 4
# WebAssembly's memory grows by pages of this size.
PAGE_BYTES = 65536
# A vector is read fastest from an address that is a multiple of this.
VECTOR_BYTES = 16


class Convolution:
    """One layer. `weights` has the shape (output channels, input channels, height, width), as in ONNX."""

    def __init__(
        self, weights: Array, biases: Array, pads: Sequence[int], strides: Sequence[int], dilations: Sequence[int]
    ) -> None:
        self._channel_count, _, *self._kernel_sides = weights.shape
        self._pads = pads
        self._strides = strides
        self._dilations = dilations
        # Each output channel gets a row with its bias and then its weights, in the order of the taps.
        rows = np.column_stack([biases, weights.transpose(0, 2, 3, 1).reshape(len(weights), -1)])
        rows = np.pad(rows, ((0, -len(rows) % BLOCK_CHANNELS), (0, 0)))
        self._blocks = np.ascontiguousarray(rows.reshape(-1, BLOCK_CHANNELS, rows.shape[1]).transpose(0, 2, 1))

    def __call__(self, pictures: Array) -> Array:
        """Both the argument and the result have the shape (count, channels, height, width)."""
        padded = self._padded(pictures)
        count, height, width, depth = padded.shape
        picture_bytes, row_bytes, pixel_bytes, float_bytes = padded.strides
        kernel_height, kernel_width = self._kernel_sides
        tap_rows = np.arange(kernel_height) * self._dilations[0]
        tap_columns = np.arange(kernel_width) * self._dilations[1]
        window_rows = np.arange(0, height - tap_rows[-1], self._strides[0])
        window_columns = np.arange(0, width - tap_columns[-1], self._strides[1])
        taps = _all_sums(tap_rows * row_bytes, tap_columns * pixel_bytes, np.arange(depth) * float_bytes)
        windows = _all_sums(np.arange(count) * picture_bytes, window_rows * row_bytes, window_columns * pixel_bytes)
        by_pixel = _run_loop(padded, windows, taps, self._blocks)[:, : self._channel_count]
        return by_pixel.reshape(count, len(window_rows), len(window_columns), -1).transpose(0, 3, 1, 2)

    def _padded(self, pictures: Array) -> Array:
        """Return the pictures within a border of zeros, in the shape (count, height, width, channels)."""
        count, depth, height, width = pictures.shape
        top, left, bottom, right = self._pads
        padded = np.zeros((count, top + height + bottom, left + width + right, depth), np.float32)
        padded[:, top : top + height, left : left + width] = pictures.transpose(0, 2, 3, 1)
        return padded


def _all_sums(first: Array, second: Array, third: Array) -> Array:
    """Return each sum of one number from each array. The third array's number changes fastest."""
    return np.asarray(first[:, None, None] + second[:, None] + third, np.int32).reshape(-1)


def _run_loop(padded: Array, windows: Array, taps: Array, blocks: Array) -> Array:
    """Return a row of channels for each window."""
    all_windows = np.concatenate([windows, np.zeros(-len(windows) % BLOCK_PIXELS, np.int32)])
    output = np.empty((len(all_windows), len(blocks) * BLOCK_CHANNELS), np.float32)
    arguments = (padded, all_windows, taps, blocks)
    addresses = [0]
    for array in arguments:
        addresses.append(addresses[-1] + array.nbytes + -array.nbytes % VECTOR_BYTES)

    memory = convolver.memory
    missing_bytes = addresses[-1] + output.nbytes - memory.buffer.byteLength
    if missing_bytes > 0:
        memory.grow(missing_bytes // PAGE_BYTES + 1)
    for array, address in zip(arguments, addresses, strict=False):
        convolver.bytesAt(address, array.nbytes).assign(array.reshape(-1).view(np.uint8))
    convolver.convolve(*addresses, len(all_windows), len(taps), output.shape[1])
    convolver.bytesAt(addresses[-1], output.nbytes).assign_to(output.reshape(-1).view(np.uint8))
    return output[: len(windows)]

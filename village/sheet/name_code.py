"""The code that holds a player's name on a printed sheet.

The code is a block of small black and white squares, called *modules*. We do not use a QR code,
because a QR code spends room on patterns by which a reader finds it. The sheet's markers already
say where our code is. Its room can then go to the name and to correcting errors, and the scanner
need not search the whole photo for it.

A name becomes modules in these steps, and `scanner/recognise/printed_name.py` undoes them.

1. The name's bytes are padded to one of four sizes, and a CRC-32 is added. This is the *message*.
2. A convolutional code makes two *coded bits* from each bit of the message. The extra bits let the
   scanner correct errors.
3. The coded bits are spread evenly over the 520 `DATA_MODULES`. A short name has fewer coded bits
   than that, so some are repeated. A long name has more, so some are left out. A shorter name
   therefore survives more damage.
4. The modules are shuffled, so that a pencil stroke damages bits that are far apart in the message.
   About half of them are inverted, so that every part of the code is about half black.

Printed sheets must stay readable for ever, so nothing that decides a module may change.
"""

from __future__ import annotations

import hashlib
import unicodedata
import zlib
from functools import cache
from typing import NamedTuple

# The code is this many modules wide.
CODE_COLUMNS = 40
# The code is this many modules high.
CODE_ROWS = 16
# A name is padded with zeros to the first of these sizes that holds it. In this file, the *size* of
# a name is always one of these four numbers.
NAME_SIZES_BYTES = (13, 23, 35, 51)
# This is enough for 51 letters without accents, or for 25 letters of nearly any alphabet.
MAX_NAME_BYTES = NAME_SIZES_BYTES[-1]
# A damaged code has about one chance in four thousand million of passing a checksum of this size.
CHECKSUM_BYTES = 4
# A name is stored in UTF-8, unless it is shorter in UTF-16, as a Chinese name may be. A name in
# UTF-16 begins with this byte, which never occurs in UTF-8.
UTF_16_MARK = b"\xff"
# Each pair of coded bits depends on one bit of the message, and on this many bits before that bit.
MEMORY_BITS = 6
# Each of these masks makes one coded bit of a pair. A mask picks some of the latest seven bits of
# the message, of which the newest is in the lowest place. The coded bit is 1 if an odd number of
# the picked bits are 1. These are the masks of the well-known code with constraint length 7.
GENERATORS = (0o171, 0o133)

# The next three slices divide the list that `shuffled_modules` returns.
#
# These modules are the *pilots*, which always hold the bit 0. The scanner knows how they should
# look, so it uses them to find the code's exact place and to measure the photo's blur.
PILOTS = slice(0, 96)
# These modules repeat two bits, which give the index of the name's size in `NAME_SIZES_BYTES`.
SIZE_MODULES = slice(96, 120)
# These modules hold the coded bits.
DATA_MODULES = slice(120, CODE_COLUMNS * CODE_ROWS)


class Module(NamedTuple):
    """One small square of the code."""

    column: int
    row: int
    # An ordinary module is black for the bit 1. An inverted module is black for the bit 0.
    is_inverted: bool


@cache
def shuffled_modules() -> tuple[Module, ...]:
    """Return every module, in an order that looks random but is the same in every release."""
    # A hash of each module's place decides both the order and which modules are inverted.
    by_digest = {}
    for row in range(CODE_ROWS):
        for column in range(CODE_COLUMNS):
            digest = hashlib.sha256(f"{column},{row}".encode()).digest()
            by_digest[digest] = Module(column, row, is_inverted=bool(digest[-1] & 1))
    return tuple(by_digest[digest] for digest in sorted(by_digest))


def fits(name: str) -> bool:
    """Return whether a name is short enough for a code."""
    return len(_name_bytes(name)) <= MAX_NAME_BYTES


def size_for(name: str) -> int:
    """Return the first of the `NAME_SIZES_BYTES` that holds a name. The name must fit."""
    return min(size for size in NAME_SIZES_BYTES if size >= len(_name_bytes(name)))


def black_modules(name: str) -> list[Module]:
    """Return the modules that are black in the code of a name. The name must fit."""
    size = size_for(name)
    padded_name = _name_bytes(name).ljust(size, b"\0")
    coded_bits = _coded_bits(padded_name + _checksum(padded_name))

    bits = [0] * PILOTS.stop
    bits += size_bits(size)
    bits += [coded_bits[index] for index in coded_bit_of_each_module(size)]
    modules = zip(shuffled_modules(), bits, strict=True)
    return [module for module, bit in modules if bit != module.is_inverted]


def size_bits(size: int) -> list[int]:
    """Return the bits of the `SIZE_MODULES` for one of the `NAME_SIZES_BYTES`."""
    two_bits = list(divmod(NAME_SIZES_BYTES.index(size), 2))
    module_count = SIZE_MODULES.stop - SIZE_MODULES.start
    return two_bits * (module_count // 2)


def coded_bit_count(size: int) -> int:
    """Return the number of coded bits for a name of this size."""
    message_bits = 8 * (size + CHECKSUM_BYTES)
    return len(GENERATORS) * (message_bits + MEMORY_BITS)


def coded_bit_of_each_module(size: int) -> list[int]:
    """Return, for each of the `DATA_MODULES`, the index of the coded bit that it holds."""
    module_count = DATA_MODULES.stop - DATA_MODULES.start
    bit_count = coded_bit_count(size)
    return [module * bit_count // module_count for module in range(module_count)]


def coded_pair(recent_bits: int) -> list[int]:
    """Return the two coded bits for the newest bit of a message.

    `recent_bits` is the message so far as a binary number, with the newest bit in the lowest place.
    Only its lowest seven bits matter.
    """
    return [(recent_bits & generator).bit_count() % 2 for generator in GENERATORS]


def name_in(message: bytes) -> str | None:
    """Return the name in a message, or `None` if the checksum is wrong or the name is empty."""
    padded_name = message[:-CHECKSUM_BYTES]
    if message[-CHECKSUM_BYTES:] != _checksum(padded_name):
        return None
    if padded_name.startswith(UTF_16_MARK):
        name = padded_name.removeprefix(UTF_16_MARK).decode("utf-16-be", "replace")
    else:
        name = padded_name.decode("utf-8", "replace")
    return name.rstrip("\0") or None


def _name_bytes(name: str) -> bytes:
    composed = unicodedata.normalize("NFC", name)
    in_utf_8 = composed.encode("utf-8", "replace")
    in_utf_16 = UTF_16_MARK + composed.encode("utf-16-be", "replace")
    return min(in_utf_8, in_utf_16, key=len)


def _checksum(padded_name: bytes) -> bytes:
    return zlib.crc32(padded_name).to_bytes(CHECKSUM_BYTES)


def _coded_bits(message: bytes) -> list[int]:
    """Return the message in the convolutional code.

    Zeros follow the message, so that its last bits affect as many coded bits as the others do.
    """
    message_bits = "".join(f"{byte:08b}" for byte in message) + "0" * MEMORY_BITS
    coded_bits = []
    bits_so_far = 0
    for bit in message_bits:
        bits_so_far = 2 * bits_so_far + int(bit)
        coded_bits += coded_pair(bits_so_far)
    return coded_bits

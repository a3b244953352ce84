"""The type of a NumPy array.

Each function's docstring says what shape and what kind of numbers it takes.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

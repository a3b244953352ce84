"""What our own code takes from the libraries, found by reading it.

The build runs these statements twice: with the whole libraries, to see which of their modules we use, and with the
site's archives, to check that those modules are all there.
"""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator, Mapping


def module_at(path: str) -> str:
    """Return the name of a file's module. For example, "numpy/ma/__init__.pyc" gives "numpy.ma"."""
    return path.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def needs_of(files: Mapping[str, bytes], libraries: Collection[str]) -> list[str]:
    """Return statements that import each of our modules, and all that they take from `libraries`, even in functions."""
    statements = set()
    for path, source in files.items():
        if not path.endswith(".py"):
            continue
        statements.add(f"import {module_at(path)}")
        for used_module, statement in _uses(ast.parse(source)):
            if used_module.partition(".")[0] in libraries and used_module != "__future__":
                statements.add(statement)
    return sorted(statements)


def _uses(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Yield each module that the code uses, with a statement that makes the same use of it."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                for alias in names:
                    yield alias.name, f"import {alias.name}"
            case ast.ImportFrom(module=str(module), level=0):
                yield module, ast.unparse(node)
            # NumPy imports some of its parts, such as `np.random`, only when they are first named.
            case ast.Attribute(value=ast.Name(id="np"), attr=name):
                yield "numpy", f"from numpy import {name}"

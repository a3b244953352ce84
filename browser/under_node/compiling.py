"""Choosing the library modules that the site uses, and compiling them and our own code.

A phone would otherwise take seconds at every start to compile the modules and the templates. The build ships each
library file that gets a compiled copy here, and each extension module that is listed in `extensions.json`.
"""

from __future__ import annotations

import ast
import json
import py_compile
import sys
import tomllib
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path

BUILD = Path("/build")
LISTS = tomllib.loads(Path(__file__).with_name("modules.toml").read_text(encoding="utf-8"))
OWN_PACKAGES = ("village", "browser")
# This is Python's optimisation level 2, which drops docstrings and `assert` statements.
WITHOUT_DOCSTRINGS = 2


async def main() -> None:
    _compile_templates()
    from browser.inside import stand_ins

    stand_ins.install()
    for statement in json.loads((BUILD / "needs.json").read_bytes()):
        exec(statement, {})
    files = _files_by_module()
    roots = {name for name in files if name in sys.modules or _is_within(name, [*OWN_PACKAGES, *LISTS["also_used"]])}
    used = {name: files[name] for name in sorted(_with_all_they_import(roots, files))}
    for path in used.values():
        if path.suffix == ".py":
            mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile(str(path), f"{path}c", doraise=True, optimize=WITHOUT_DOCSTRINGS, invalidation_mode=mode)
    extensions = [path.as_posix() for path in used.values() if path.suffix == ".so"]
    (BUILD / "extensions.json").write_text(json.dumps(extensions))


def _compile_templates() -> None:
    from browser.inside.compiled_templates import COMPILED_TEMPLATES, templates
    from village.words import Lang

    COMPILED_TEMPLATES.mkdir()
    for name in templates(Lang.EN).list_templates():
        templates(Lang.EN).get_template(name)


def _files_by_module() -> dict[str, Path]:
    files = {}
    for folder in (Path("/library"), Path("/app")):
        for path in folder.rglob("*"):
            if path.suffix in (".py", ".so"):
                name = path.relative_to(folder).as_posix().partition(".")[0]
                files[name.removesuffix("/__init__").replace("/", ".")] = path
    return files


def _is_within(module: str, packages: list[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def _with_all_they_import(roots: set[str], files: dict[str, Path]) -> set[str]:
    used: set[str] = set()
    waiting = list(roots)
    while waiting:
        module = waiting.pop()
        if module in used or module not in files or _is_within(module, LISTS["never_used"]):
            continue
        used.add(module)
        parent = module.rpartition(".")[0]
        waiting.append(parent)
        path = files[module]
        if path.suffix == ".py":
            package = module if path.name == "__init__.py" else parent
            waiting += _imported_in(ast.parse(path.read_bytes()), package)
    return used


def _imported_in(node: ast.AST, package: str) -> Iterator[str]:
    """Yield the name of everything that is imported anywhere within `node`. Not each name is that of a module."""
    match node:
        case ast.Import(names=names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            source = resolve_name("." * level + (module or ""), package)
            yield source
            yield from (f"{source}.{alias.name}" for alias in names)
        case _:
            for child in ast.iter_child_nodes(node):
                if not isinstance(child, ast.expr):
                    yield from _imported_in(child, package)

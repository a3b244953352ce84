"""Compiling modules and templates when the site is built, which would otherwise take a phone seconds at every start."""

from __future__ import annotations

import py_compile
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache

import village
from village.reports.template_environment import environment
from village.words import Lang

TEMPLATES = (Path(__file__).with_name("templates"), Path(village.__file__).with_name("web") / "templates")
COMPILED_TEMPLATES = Path(__file__).with_name("compiled")
WITHOUT_DOCSTRINGS = 2


def templates(lang: Lang) -> Environment:
    made = environment(lang, *TEMPLATES)
    made.bytecode_cache = FileSystemBytecodeCache(str(COMPILED_TEMPLATES))
    return made


def precompile(*folders: str) -> None:
    COMPILED_TEMPLATES.mkdir()
    for name in templates(Lang.EN).list_templates():
        templates(Lang.EN).get_template(name)
    for folder in folders:
        for source in sorted(Path(folder).rglob("*.py")):
            mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
            py_compile.compile(
                str(source), f"{source}c", doraise=True, optimize=WITHOUT_DOCSTRINGS, invalidation_mode=mode
            )

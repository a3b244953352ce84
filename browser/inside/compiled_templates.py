"""The site's templates. The build compiles them, which would otherwise take a phone seconds at every start."""

from __future__ import annotations

from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache

import village
from village.reports.template_environment import environment
from village.words import Lang

TEMPLATES = (Path(__file__).with_name("templates"), Path(village.__file__).with_name("web") / "templates")
COMPILED_TEMPLATES = Path(__file__).with_name("compiled")


def templates(lang: Lang) -> Environment:
    made = environment(lang, *TEMPLATES)
    made.bytecode_cache = FileSystemBytecodeCache(str(COMPILED_TEMPLATES))
    return made

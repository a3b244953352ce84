import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import village
from village.words import Lang, Text, catalogue, day_in_words

PACKAGE = Path(village.__file__).parent
TOPICS = sorted(path.stem for path in (PACKAGE / "words").glob("*.toml"))


@pytest.mark.parametrize("topic", TOPICS)
def test_every_message_is_in_both_languages_with_the_same_values(topic):
    for name, wordings in catalogue(topic).items():
        on_page = wordings.get("page", wordings)
        for texts in (wordings, on_page, wordings.get("one", wordings), on_page.get("one", on_page)):
            english, *others = ({field for _, field, _, _ in Formatter().parse(texts[lang]) if field} for lang in Lang)
            assert others == [english] * len(others), name


@pytest.mark.parametrize(
    ("count", "english", "french"), [(0, "rolls", "lancer"), (1, "roll", "lancer"), (2, "rolls", "lancers")]
)
def test_a_count_takes_the_singular_where_its_language_does(count, english, french):
    text = Text("error.roll_count", count=count)
    assert f"{count} {english}." in text.say(Lang.EN) and f"{count} {french}." in text.say(Lang.FR)


def test_every_key_in_the_code_and_the_templates_has_words():
    keys = [
        key
        for path in PACKAGE.rglob("*.py")
        for key in re.findall(rf'"((?:{"|".join(TOPICS)})\.\w+)"', path.read_text("utf-8"))
    ]
    for path in PACKAGE.rglob("*.html"):
        keys += [
            key if "." in key else f"page.{key}"
            for key in re.findall(r"""\bt\(["']([\w.]+)["'][,)]""", path.read_text("utf-8"))
        ]
    keys = [key for key in keys if not key.endswith((".html", "_"))]
    assert len(keys) > 150
    assert [key for key in keys if key.split(".")[1] not in catalogue(key.split(".")[0])] == []


def test_the_sites_words_are_in_both_languages_and_its_code_uses_no_others():
    folder = PACKAGE.with_name("browser")
    own = tomllib.loads((folder / "inside" / "words.toml").read_text("utf-8"))
    for name, texts in own.items():
        english, *others = (set(re.findall(r"\{\w+\}", texts[lang])) for lang in Lang)
        assert others == [english] * len(others), name
    code = "".join(path.read_text("utf-8") for kind in ("py", "html") for path in folder.rglob(f"*.{kind}"))
    used = {name for name in re.findall(r"""(?:"page\.|\bt\(["']|\bsay\(")(\w+)["']""", code) if name[-1] != "_"}
    assert len(used) > 20 and used <= own.keys() | catalogue("page").keys()


@pytest.mark.parametrize(("name", "said"), [("Élodie", "d’Élodie"), ("anna", "d’anna"), ("Yann", "de Yann")])
def test_french_drops_the_e_of_de_before_a_name_that_starts_with_a_vowel(name, said):
    assert said in Text("error.cannot_append", name=name).say(Lang.FR)


def test_a_french_date_starts_with_the_day():
    assert [day_in_words("2026-12-31", lang) for lang in Lang] == ["2026-12-31", "31/12/2026"]

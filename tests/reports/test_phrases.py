import pytest
from conftest import truth


@pytest.mark.parametrize(("lang", "words"), [("en", "we took your word"), ("fr", "on vous croit sur parole")])
def test_every_report_says_that_some_turns_are_taken_on_trust(cli, record, tmp_path, lang, words):
    path = record(truth("written-scores"))
    text = cli("score", path, "--html", "t.html", "--csv", "t.csv", "--lang", lang).stdout
    reports = [text, *((tmp_path / name).read_text(encoding="utf-8") for name in ("t.html", "t.csv"))]
    assert [words in report for report in reports] == [True] * 3
    assert words in cli("score", path, "--json", "--lang", lang).stdout
    assert words not in cli("score", record(truth("turn-numbers")), "--lang", lang).stdout

import pytest
from conftest import truth


@pytest.mark.parametrize(("lang", "words"), [("en", "Your count is possible"), ("fr", "Votre compte est possible")])
def test_every_report_says_that_an_audited_count_is_possible(cli, record, tmp_path, lang, words):
    path = record(truth("written-scores"))
    text = cli("score", path, "--html", "t.html", "--csv", "t.csv", "--lang", lang).stdout
    reports = [text, *((tmp_path / name).read_text(encoding="utf-8") for name in ("t.html", "t.csv"))]
    assert [words in report for report in reports] == [True] * 3
    assert words in cli("score", path, "--json", "--lang", lang).stdout
    assert words not in cli("score", record(truth("turn-numbers")), "--lang", lang).stdout

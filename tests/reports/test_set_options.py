import shlex
import sys

import pytest

from village.reports.text.set_options import set_option, sheet_prefix


@pytest.mark.parametrize("answer", ["B4@3", "roll0=?", "week1.pdf#3:B4=lake", "a b.jpg:player=O'Neil $(true); *"])
def test_a_posix_shell_gives_the_answer_back_whole(monkeypatch, answer):
    monkeypatch.setattr(sys, "platform", "linux")
    assert shlex.split(set_option(answer), comments=True) == ["--set", answer]


@pytest.mark.parametrize(
    ("answer", "option"),
    [
        ("B4=lake", "--set B4=lake"),
        ("Anna B:B4@3", '--set "Anna B:B4@3"'),
        ('1:player=a" & %b% $c', '--set "1:player=a & b c"'),
    ],
)
def test_windows_gets_double_quotes_and_nothing_that_acts_inside_them(monkeypatch, answer, option):
    monkeypatch.setattr(sys, "platform", "win32")
    assert set_option(answer) == option


def test_a_sheet_with_a_risky_name_is_called_by_its_number():
    assert [sheet_prefix(name, 3) for name in ("Zoé B.", "100%.jpg", "name=x")] == ["Zoé B.:", "3:", "3:"]

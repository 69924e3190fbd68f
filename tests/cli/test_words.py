"""What is said of a game without cards does not speak of them."""

import html
import re

import pytest

from cutcard.cli import main
from helpers import cutcard, write

# "Hand in" is what students do, and flags keep their names.
CARD_WORDS = re.compile(
    r"(?i).*(?<![-\w])(hands?(?! in\b)|cards?|chips?|bet(s|ting)?|shuffl\w+|decks?|dealer|stakes?)\b.*"
)
COMMANDS = [
    "run league.yaml --dry-run",
    "grade league.yaml --gradebook gradebook.csv --jobs 1",
    "standings league.yaml",
    "explain league.yaml forgetful",
    "explain league.yaml hasty",
    "report league.yaml --anonymous",
    "run league.yaml --jobs 1",  # which now warns that the report gave the deals away
    "replay league.yaml",
    "check league.yaml --jobs 1",
    "play league.yaml hasty forgetful --html play.html",
    "compare league.yaml hasty looks_ahead --max-deals 2 --jobs 1",
    "kit league.yaml kit",
]


def text_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        text = html.unescape(re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", "\n", text))
    return text


@pytest.mark.slow
def test_a_game_without_cards(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    main(["init", "new-game", "."])
    # Without `wins`, scores go by the default scoring, whose name is `chips`.
    plugin = (tmp_path / "plugin.py").read_text().replace('default_scoring = "wins"', "")
    league = (tmp_path / "league.yaml").read_text().replace("grading:", "deals: 2\ngrading:")
    league = re.sub("seed: .*", "seed: short", league)
    league += "    - {name: Score, points: 5, test: score, zero_at: 0, full_at: 1}\n"
    write(tmp_path, {"plugin.py": plugin, "league.yaml": league})

    for command in COMMANDS:
        assert main(command.split()) == command.startswith("check"), command
        with pytest.raises(SystemExit):
            main([command.split()[0], "--help"])
    said = "".join(capsys.readouterr())
    practice = cutcard("grade", "practice.yaml", "--jobs", 1, cwd="kit").stdout
    assert " of the 60 points that can be tried here" in practice
    assert "also counts:\n    Matches perfect (40 points)" in practice
    id_ = re.search(r"feedback for (\S+)", practice)[1]
    assert "can be tried here" in cutcard("explain", "practice.yaml", id_, cwd="kit").stdout

    results = tmp_path / "results"
    pages = [*results.rglob("*.html"), *results.rglob("feedback/*.txt")]
    pages += [tmp_path / "play.html", *(tmp_path / "kit").rglob("*.md")]
    assert len(pages) > 10
    texts = [said, practice, *map(text_of, pages)]
    assert {found[0] for text in texts for found in CARD_WORDS.finditer(text)} == set()

"""Check the keys in which a course states its own rules."""

from __future__ import annotations

from collections.abc import Iterator

from cutcard.core import Game
from cutcard.core.notes import Note
from cutcard.core.text import suggest
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Terms
from cutcard.programs.game_files import handout_of
from cutcard.programs.importing import plugin_file

from .league_file import LeagueKeys

_FEW_MOVES = 20


def check_course_rules(keys: LeagueKeys, game: Game | None) -> None:
    for key, names in keys.imports:
        for name in names or ():
            if not all(map(str.isidentifier, name.split("."))):
                advice = "give the name that `import` takes, such as sklearn"
                keys.node["imports"][key].complain(f"{name} is not a module's name; {advice}")
            elif key == "allow" and "." in name:
                advice = f"allow {name.partition('.')[0]}, and deny the parts that you do not want"
                keys.node["imports"][key].complain(f"{name} is part of a package; {advice}")
    if game and keys.limits.questions and (known := _questions_of(game)):
        for name in keys.limits.questions.keys() - known:
            message = f"{game.name} has no such question; {suggest(name, known)}"
            keys.node["limits"]["questions"][name].complain(message)


def doubtful_rules(terms: Terms, game: Game) -> Iterator[Note]:
    """Rules that will not do what the teacher must have meant."""
    move, match = terms.limits.move, terms.limits.match
    if (moves := int(match / move)) < _FEW_MOVES and move != match:
        wording = (
            "a match's {match:duration} allow only {moves:count full move} of {move:duration}; "
            "if players may think for that long, raise `limits.match`"
        )
        yield Note.of("few_full_moves", wording, match=match, moves=moves, move=move)
    if terms.max_substitutions is not None and not terms.forgiven:
        wording = "`max_substitutions` has no effect without a key such as `on_timeout: substitute`"
        yield Note.of("idle_max_substitutions", wording)
    if terms.substitute and not kind_of(game).knows_legal_answers:
        wording = (
            "`on_invalid_move: substitute` has no effect, since {game}'s own engine judges "
            "the moves. Have `run` forgive them"
        )
        yield Note.of("idle_substitute", wording, game=game.name)
    for name, limit in terms.limits.questions.items():
        if limit > match:
            wording = "{name} may take {limit:duration}, which is more than `limits.match` allows"
            yield Note.of("question_outlasts_match", wording, name=name, limit=limit)


def _questions_of(game: Game) -> set[str]:
    """Every name that could be one of the game's questions. Empty if there is no way to tell."""
    plugin, handout = plugin_file(type(game)), handout_of(game)
    files = (plugin.sources if plugin else {}) | (handout.files if handout else {})
    return kind_of(game).questions(files)

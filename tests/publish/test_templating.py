"""Users' text stays text, in a page and in a terminal."""

from types import SimpleNamespace

from cutcard.publish.templating import environment, render

SITES_OWN = ("movement", "places_gained", "score", "signed", "tick")


def test_what_a_text_template_gives_a_page_is_escaped():
    player = SimpleNamespace(
        expulsions=[],
        tally=SimpleNamespace(substituted=1, substitutions=True),
        substitutions=lambda: [("m1", {"raised <img> & co": [1, 2], "slow": [5]}, 1200)],
    )
    templates = environment()
    templates.filters |= dict.fromkeys(SITES_OWN, str)
    page = templates.get_template("parts.html").module.troubles(player, "It")
    said = "Match m1: rounds 1, 2 (raised &lt;img&gt; &amp; co); round 5 (slow); and 1,200 more"
    assert f">{said}</pre>" in page


def test_text_is_not_escaped_but_cannot_control_a_terminal():
    text = render("check_class.txt", table="<a> \x1b[2J", causes=[], verdicts=[], near=[])
    assert text.startswith("<a> \\x1b[2J\n")

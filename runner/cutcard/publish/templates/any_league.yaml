{# A league with a rubric, for any game. Students are marked against a built-in player. #}
{% set rival = game.filler or game.builtins|first|default(none) %}
game: {{ game.name }}
contestants:
  - players/*.py
{% for name in game.builtins %}
  - builtin:{{ name }}
{% endfor %}
{% if rival and game.max_seats > 1 %}
opponents: [builtin:{{ rival }}]
{% elif not rival and game.min_seats > 1 %}
schedule: round_robin  # for marks, list `opponents` in place of these two lines
deals: 5
{% endif %}
grading:
  criteria:
    - {name: No faults, points: 20, test: no_faults}
{% if rival and game.min_seats == game.max_seats == 2 and game.default_scoring == "wins" %}
    - {name: Beats {{ rival }}, points: 80, test: win_rate, against: builtin:{{ rival }}, zero_at: 50%, full_at: 90%}
{% elif rival %}
    - {name: Beats {{ rival }}, points: 80, test: beats, player: builtin:{{ rival }}}
{% endif %}

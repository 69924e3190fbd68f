# The lines that settle an urgent note, by its code. mark.py fills them in with `str.format`.
# An urgent note of any other code is settled by accepting the mark as it stands.

- codes: [lateness_assumed, lateness_unknown, late_write_up, moodle_draft, time_ambiguous]
  do: |-
    contestants:
      - {{id: {entrant}, days_late: {days}}}

- codes: [clocks_may_have_changed]
  do: |-
    grading:
      timezone: YOUR_ZONE

- codes:
    - group_or_id
    - name_used_twice
    - name_unmatched
    - roster_without_names
    - team_ambiguous
    - not_on_roster
  do: |-
    contestants:
      - {{id: {entrant}, belongs_to: THEIR_ID}}

- codes: [several_players, chosen_player_gone, passed_over, picked]
  do: |-
    contestants:
      - {{id: {entrant}, player: THE_CLASS}}

- codes: [unreadable]
  do: |-
    contestants:
      - {{id: {entrant}, path: THE_MENDED_WORK, replaces: true}}

- codes: [module_missing, signalled, kept_waiting, rival_expelled]
  do: cutcard grade {league} --again {again}

- codes: [no_match_counts]
  do: |-
    grading:
      overrides:
        {student}: {{points: THE_MARK, reason: WHY}}

- codes: [game_failed, build_cut_short, build_in_doubt]
  do: cutcard grade {league}

# These must be settled in another file, which the note names.
- codes:
    - team_unknown
    - ends_out_of_order
    - no_manual_mark
    - manual_mark_lacking
    - mark_may_be_astray
    - team_mates_differ
    - nothing_to_add_to
    - may_be_its_work
    - uses_changed_copy
    - worst_too_high
  do: null

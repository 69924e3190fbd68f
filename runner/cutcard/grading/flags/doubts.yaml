# The wording of each doubt in matches.py, by its code. All of them hold a mark.

# What was guessed in reading the work. The codes are those of `Guess`.
guesses:
  starter: it was marked on the unchanged starter, though it has other work too
  passed_over: it has another player, which may be the one that was meant
  half_run: some lines of its notebook were left out, and its player may need them
  build_in_doubt: its build failed, perhaps because of the build line or this machine
  build_cut_short: its build was cut short, perhaps by this machine

# If the player made no fault, these repairs did no harm.
guesses_if_it_faulted:
  dropped_lines: some lines of its notebook could not be run here
  changed_copy: it changed one of the handout's files, and the handout's own was used
  picked: it has several files that could be its player, and the likeliest played

others:
  unsteady_notebook: its notebook loaded in only some of its matches
  uses_changed_copy: >-
    its player uses {files:5}, which it changed, and the handout's own was used;
    say in the game's `editable` which files students fill in, or give it []
  signalled: a signal ended it in {matches:count match}
  module_missing: >-
    it imports a module that was neither handed in nor installed here;
    if the course allows that one, install it
  not_forgiven: >-
    it was expelled for a fault that the league forgives;
    make the plugin catch `NoAnswer`, and play a move
  worst_too_high: >-
    its expulsion scored more than some play did; lower the game's `worst`

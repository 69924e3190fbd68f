"""Python runs this as it starts, if the player may have several processes or lacks `native/`."""

import os

from cutcard.sdk import _own_clock
from cutcard.sdk._libraries import expect_processes, expect_saved_files

if "LD_PRELOAD" not in os.environ:
    _own_clock.replace_clocks()
    _own_clock.join_the_match()
expect_processes()
expect_saved_files(os.environ["HOME"])

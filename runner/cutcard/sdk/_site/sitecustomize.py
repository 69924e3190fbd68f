"""Python runs this as it starts, in a player that may have several processes."""

from cutcard.sdk._processes import expect_processes

expect_processes()

"""Read a league file into a `League`."""

from cutcard.compat import older_modules

__path__.append(older_modules(__name__))

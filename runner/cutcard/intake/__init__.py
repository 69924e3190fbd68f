"""Read what people hand in: archives, source files and sheets."""

from cutcard.compat import older_modules

__path__.append(older_modules(__name__))

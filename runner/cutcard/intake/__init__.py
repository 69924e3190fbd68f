"""Read what people hand in: downloads, archives and sheets."""

from cutcard.compat import older_modules

__path__.append(older_modules(__name__))

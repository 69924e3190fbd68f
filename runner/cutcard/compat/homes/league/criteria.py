"""An older home of these names, which plugins may import them from."""

from cutcard.rubric import Evidence, Mark, RubricTest

__all__ = ["Evidence", "Mark", "RubricTest"]

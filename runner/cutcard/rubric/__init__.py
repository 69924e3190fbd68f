"""What a mark is given for."""

from .criterion import Evidence, Mark, RubricTest

__all__ = ["Evidence", "Mark", "RubricTest"]

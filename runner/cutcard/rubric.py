"""What a plugin imports to add a test for rubrics."""

from cutcard.grading.rubric.criterion import Evidence, Mark, RubricTest

__all__ = ["Evidence", "Mark", "RubricTest"]

"""The old names of `teachers_tests`."""

from .teachers_tests import TeachersTests, files_of

__all__ = ["Exams", "files_of"]


class Exams(TeachersTests):
    @property
    def warnings(self) -> list[str]:
        return [note.text for note in self.notes]

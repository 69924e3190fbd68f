"""The platforms, and how to tell whose a download or a gradebook is."""

from collections.abc import Sequence

from cutcard.course.class_list import Work
from cutcard.course.roster import Roster

from .blackboard import Blackboard, BlackboardBook
from .book import Book
from .brightspace import Brightspace, BrightspaceBook
from .canvas import Canvas, CanvasBook
from .gradescope import Gradescope
from .moodle import Moodle, Worksheet
from .platform import Enrolled, Part, Platform, named

# Canvas is last, so that it loses a tie: its pattern is the loosest.
PLATFORMS: tuple[Platform, ...] = (Moodle(), Blackboard(), Gradescope(), Brightspace(), Canvas())
_BOOKS = (BrightspaceBook, CanvasBook, Worksheet, BlackboardBook)


def recognise(
    parts: Sequence[Part], enrolled: Enrolled = lambda _: ()
) -> tuple[str | None, list[Work], list[Part]]:
    """The platform if there is one, its students' work, and the parts that it did not name."""
    readings = []
    for platform in PLATFORMS:
        own = [part for part in platform.renamed(parts) if part.name not in platform.own_files]
        readings.append((platform, own, named(own, platform.pattern)))
    # By majority, since a student can name a file anything.
    for platform, own, uploads in sorted(readings, key=lambda each: -len(each[2])):
        fits = uploads and 2 * len(uploads) >= len(own)
        if fits and (work := list(platform.work(uploads, enrolled))):
            taken = {part.name for _, part in uploads}
            return platform.name, work, [part for part in own if part.name not in taken]
    return None, [], list(parts)


def book_of(roster: Roster) -> Book:
    return next((kind for kind in _BOOKS if kind.recognises(roster)), Book)(roster)

"""Try a notebook once before any match, so that every match loads the same parts of it."""

import os
import site
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from pydantic import BaseModel, ValidationError

from cutcard.cache import code_version
from cutcard.match import protocol
from cutcard.match.spec import Program
from cutcard.sandbox.process import Launch
from cutcard.sdk._notebook import CELL_MARK

from .builder import Builder
from .intake.files import Guess, Submission, Unreadable


class Report(BaseModel):
    text: str = ""  # of the notebook as it will play; none if that is whole
    left_out: list[str] = []
    is_sure: bool  # that none of that can have defined or trained the player


def rehearsed(program: Program, submission: Submission, builder: Builder) -> Program:
    own, terms = submission.files, builder.terms
    for given in program.arguments[3:] if program.python else ():
        file = f"{os.path.splitext(given)[0]}.py"  # an entry may be named as a notebook
        if not own.get(file, b"").startswith(CELL_MARK.encode()):
            continue
        modules = " ".join(PurePosixPath(x).stem for x in own if x.endswith(".py") and x != file)
        # Installing a library changes what fails.
        installed = [os.stat(x).st_mtime for x in site.getsitepackages() if os.path.isdir(x)]
        stamp = [code_version(), installed, terms.limits.start, terms.limits.caps, terms.preload]
        rehearse = partial(_rehearse, builder, program.digest, file, modules)
        said = builder.snapshots.cache.memo(["rehearsal", program.digest, file], rehearse, stamp)
        report = Report.model_validate_json(said)
        if not report.is_sure:
            submission.tidied(Guess.HALF_RUN, "could not run all that {file} may need", file=file)
        if report.left_out:
            wording = "left out {parts:8}, since {file} fails or takes too long when it runs whole"
            submission.repaired(Guess.DROPPED_LINES, wording, parts=report.left_out, file=file)
            files = builder.snapshots.get(program.digest) or {}
            digest = builder.snapshots.add(files | {file: report.text.encode(errors="replace")})
            program = replace(program, digest=digest, choice=f"{program.choice} {report.left_out}")
    return program


def _rehearse(builder: Builder, digest: str, file: str, modules: str) -> bytes:
    """Run it whole, or else without what fails, or else only its definitions."""
    terms, is_slow, files = builder.terms, False, builder.snapshots.folder / digest
    greeting = protocol.start(builder.game.name, terms, rules={}, seat=1, seed=0)
    for how in ("whole", "apart", "definitions"):
        arguments = (how, modules, "cutcard.sdk:Player", "", "", file)
        launch = Launch(files, arguments, terms.limits.caps, python=True, preload=terms.preload)
        launch = replace(launch, main="cutcard.sdk._rehearsal")
        if how == "apart" and is_slow:
            continue
        try:
            with builder.sandbox() as sandbox:
                said = builder.finish(sandbox, launch, file, terms.limits.start, greeting)
            return Report.model_validate_json(said).model_dump_json().encode()
        except (Unreadable, ValidationError) as error:  # the host's report of an error is invalid
            is_slow = isinstance(error, Unreadable)
    return b'{"is_sure": false}'

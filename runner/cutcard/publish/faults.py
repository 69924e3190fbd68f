"""Words for a player's faults."""

import json
from pathlib import Path

from cutcard.core.faults import Fault
from cutcard.league.scoring.standings import MatchFault

# The rule that each kind of fault breaks. YAML would slow every start.
RULES: dict[str, str] = json.loads(Path(__file__).with_name("rules.json").read_bytes())


def when(fault: Fault | MatchFault) -> str:
    if fault.at_start:
        return "at the start"
    return f"in round {fault.round}" if fault.round else "before the first round"

from __future__ import annotations
import random
from typing import Any
from cutcard.sdk import OpenSpielPlayer
class Random(OpenSpielPlayer):
    def step(self, view: Any) -> int:
        return int(random.choice(view.legal_actions))

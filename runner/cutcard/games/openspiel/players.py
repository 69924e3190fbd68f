"""The built-in players. Their effort is a count, not a time, so that their matches repeat."""

import random
from typing import Any

from cutcard.sdk import OpenSpielPlayer

_STEPS = 10_000  # about how many actions a search may try for one move
_MOST_SIMULATIONS = 200


class Random(OpenSpielPlayer):
    def step(self, view: Any) -> int:
        return int(random.choice(view.legal_actions))


class Mcts(OpenSpielPlayer):
    name = "MCTS"

    def initialize(self) -> None:
        import pyspiel  # now, while the limit for starting applies

        self._pyspiel = pyspiel

    def step(self, view: Any) -> int:
        state = view.state
        game, seed = state.get_game(), random.getrandbits(31)
        length = max(game.max_game_length(), 1)
        simulations = max(min(_STEPS // min(length, 1000), _MOST_SIMULATIONS), 2)
        if game.get_type().dynamics == self._pyspiel.GameType.Dynamics.SIMULTANEOUS:
            return self._by_rollouts(state, view.legal_actions, simulations)
        evaluator = self._pyspiel.RandomRolloutEvaluator(1, seed)
        bot = self._pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 50, True, seed, False)
        return int(bot.step(state))

    def _by_rollouts(self, state: Any, legal: list[int], simulations: int) -> int:
        """OpenSpiel's search takes turns, so a simultaneous move gets a tree of one level."""
        tried = random.sample(legal, min(len(legal), simulations))

        def worth(action: int) -> float:
            rollouts = range(simulations // len(tried))
            return sum(self._rollout(state.clone(), action) for _ in rollouts)

        return max(tried, key=worth)

    def _rollout(self, state: Any, first: int | None) -> float:
        for _ in range(100):
            if state.is_terminal():
                break
            if state.is_chance_node():
                actions, chances = zip(*state.chance_outcomes(), strict=True)
                state.apply_action(random.choices(actions, chances)[0])
            elif state.is_simultaneous_node():
                joint = [random.choice(state.legal_actions(n) or [0]) for n in range(self.seats)]
                if first is not None:
                    joint[self.seat - 1] = first
                state.apply_actions(joint)
            else:
                state.apply_action(
                    first if first is not None else random.choice(state.legal_actions())
                )
            first = None
        return float(state.returns()[self.seat - 1])

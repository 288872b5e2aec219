"""Any game as a PettingZoo environment, and a policy trained there as a bot."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from channelkit.compiler import compile_game
from channelkit.kit.features import Layout, features, places
from channelkit.kit.playout import Playout, Setup, deals_of, random_playout
from channelkit.plugins import GameClass, load_game
from channelkit.rules import IntSchema, Player, TupleSchema
from channelkit.seat import MAX_LISTED_MOVES, Bot, Seat, seat_of

Observation: TypeAlias = dict[str, Any]
Policy: TypeAlias = Callable[[Observation], Any]

AGENTS = ("player_0", "player_1")  # A and B
MAX_ACTIONS = 2**14
SAMPLED_POSITIONS = 400
SAMPLED_MATCHES = 60


class GameEnv(AECEnv):  # type: ignore[misc]
    """Agents choose; their Seats make the forced moves. An illegal action counts as a timeout.

    The reward, at the end, is an agent's gain as a fraction of the larger stake. A game that deals
    a group plays one of its games in each episode.
    """

    def __init__(
        self,
        game: GameClass | str | Path,
        terms: Mapping[str, object] | None = None,
        stake: int = 100,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self.rules = compile_game(game if isinstance(game, type) else load_game(game))
        self.metadata = {
            "name": self.rules.game.name,
            "render_modes": ["ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = list(AGENTS)
        self._deals = deals_of(self.rules, self.rules.parse_terms(terms or {}), stake)
        self._random = Random()
        self._measure()
        limit = np.finfo(np.float32).max
        self._observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-limit, limit, (len(self.layout.paths),), np.float32),
                action_mask=spaces.Box(0, 1, (self._actions,), np.int8),
            )
            for agent in AGENTS
        }
        self._action_spaces = {agent: spaces.Discrete(self._actions) for agent in AGENTS}

    def _measure(self) -> None:
        """The types give the spaces if they can. A Seat's own views and choices are sampled."""
        seat, move = seat_of(self.rules.game), self.rules.move
        plain_view = seat.view is Seat.view
        plain_choices = seat.choices is Seat.choices and move.count <= MAX_LISTED_MOVES
        self._moves = {each: at for at, each in enumerate(move.values())} if plain_choices else {}
        self._actions = len(self._moves)
        known = [IntSchema.between(0, 1, Player), *[self.rules.state.schema] * plain_view]
        seen = list(places(TupleSchema(tuple(known))))
        for playout in () if plain_view and plain_choices else self._samples():
            seen += features((playout.seats[0].me, playout.seats[0].view(playout.state)), ())
            seen += features((playout.seats[1].me, playout.seats[1].view(playout.state)), ())
            if not playout.over:
                self._actions = max(self._actions, min(len(playout.choices()), MAX_ACTIONS))
        self._actions = max(self._actions, 1)
        self.layout = Layout(seen)

    def _samples(self) -> Iterator[Playout]:
        """Seeded, so that an environment made elsewhere has the same spaces."""
        positions = 0
        for seed in range(SAMPLED_MATCHES):
            setup = Setup(self.rules, self._deals[seed % len(self._deals)], seed)
            for playout in random_playout(setup, SAMPLED_POSITIONS // 2):
                positions += 1
                yield playout
            if positions > SAMPLED_POSITIONS:
                return

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._random.seed(seed)
        deal = self._random.choice(self._deals)
        self._playout = Playout(Setup(self.rules, deal, self._random.getrandbits(64)))
        self.agents = list(AGENTS)
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}
        self.agent_selection = AGENTS[0]
        self._carry_on()

    def observe(self, agent: str) -> Observation:
        seat = self._playout.seats[AGENTS.index(agent)]
        choices = self._choices if agent == self.agent_selection else ()
        return self._observation(seat.me, seat.view(self._playout.state), choices)

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
        elif (place := self._place(action, self._choices)) is None:
            self._finish()
        else:
            self._playout.choose(self._choices[place])
            self._carry_on()

    def render(self) -> str:
        return str(self.rules.state.to_json(self._playout.state))

    def close(self) -> None:
        """There is nothing to release."""

    def bot(self, policy: Policy) -> type[Bot]:
        """A bot for real channels that asks `policy(observation)` for each action."""
        env = self

        class Trained(Bot):
            def choose(self, view: Any, choices: Sequence[Any]) -> Any:
                place = env._place(policy(env._observation(self.me, view, choices)), choices)
                # With money at stake, any legal move is better than a timeout.
                return super().choose(view, choices) if place is None else choices[place]

        return Trained

    def _observation(self, me: Player, view: object, choices: Sequence[Any]) -> Observation:
        mask = np.zeros(self._actions, np.int8)
        mask[[self._moves[move] for move in choices] if self._moves else slice(len(choices))] = 1
        vector = np.array(self.layout.vector((me, view)), np.float32)
        return {"observation": vector, "action_mask": mask}

    def _place(self, action: Any, choices: Sequence[Any]) -> int | None:
        """Where in `choices` the action is, if it is legal."""
        if not self._moves:
            return int(action) if 0 <= action < len(choices) else None
        return next((at for at, move in enumerate(choices) if self._moves[move] == action), None)

    def _carry_on(self) -> None:
        self._playout.play_forced()
        if self._playout.over:
            self._finish()
        else:
            self.agent_selection = AGENTS[self._playout.turn]
            self._choices = self._playout.choices()

    def _finish(self) -> None:
        stakes = self._playout.deal.stakes
        self._choices = ()
        for player, agent in enumerate(AGENTS):
            self.rewards[agent] = (self._playout.share(player) - stakes[player]) / max(*stakes, 1)
            self.terminations[agent] = True
        self._accumulate_rewards()

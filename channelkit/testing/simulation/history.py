"""Every state that the rules bear out, rebuilt from the wire without the protocol's own code."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from channelkit.backend import OVER, ChannelState, ChannelTerms, GameState, MoveRecord, run_move
from channelkit.errors import IllegalMove
from channelkit.program import Program
from channelkit.protocol import messages as wire


class Node(NamedTuple):
    """A tree, not a list, since a cheat may sign two passes with one number."""

    state: ChannelState
    parent: "Node | None"
    moves: list[MoveRecord]
    offers: dict[int, wire.Propose]

    def lineage(self) -> Iterator[ChannelState]:
        node: Node | None = self
        while node:
            yield node.state
            node = node.parent


class History:
    def __init__(self, terms: ChannelTerms, program: Program) -> None:
        self._channel = terms.id
        self._program = program
        self._nodes: defaultdict[int, list[Node]] = defaultdict(list)
        self._nodes[0].append(Node(terms.first_state, None, [], {}))

    def find(self, state: ChannelState) -> list[Node]:
        return [node for node in self._nodes[state.sequence] if node.state == state]

    def add(self, message: wire.Pass, sender: int) -> Node | None:
        """None unless the pass follows by the rules from some state that does."""
        if message.sequence % 2 == sender:
            return None
        found = [
            node
            for parent in self._nodes[message.sequence - 1]
            if (node := self._apply(parent, message, sender))
        ]
        known = self._nodes[message.sequence]
        known += [node for node in found if not any(_same(node, each) for each in known)]
        return found[0] if found else None

    def after(self, before: GameState, move: bytes) -> GameState:
        return run_move(self._program, self._channel, before, move)

    def _apply(self, parent: Node, message: wire.Pass, sender: int) -> Node | None:
        games = {game.setup.number: game for game in parent.state.games}
        (a, b), offers, moves = parent.state.balances, dict(parent.offers), []
        try:
            for action in message.actions:
                if isinstance(action, wire.Propose):
                    offers[action.number] = action
                elif isinstance(action, wire.Cancel):
                    del offers[action.number]
                elif isinstance(action, wire.Accept):
                    offer = offers.pop(action.number)
                    a, b = a - offer.stakes[0], b - offer.stakes[1]
                    games |= {game.setup.number: game for game in offer.games}
                else:
                    game = before = games[action.game]
                    if game.turn != sender:
                        return None
                    if isinstance(action, wire.Move):
                        game = games[action.game] = self.after(before, action.move)
                        moves.append(MoveRecord(before, action.move, game))
                    if game.turn == OVER or isinstance(action, wire.Resign):
                        a, b = a + game.shares[0], b + game.shares[1]
                        del games[action.game]
        except (KeyError, IllegalMove):
            return None
        state = ChannelState(message.sequence, (a, b), tuple(games.values()))
        if min(a, b) < 0 or state.hash() != message.state_hash:
            return None
        return Node(state, parent, moves, offers)


def _same(one: Node, other: Node) -> bool:
    return one.parent is other.parent and (one.state, one.offers) == (other.state, other.offers)

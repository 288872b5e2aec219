"""Space Poker's public rules."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Annotated, TypeAlias

from channelkit.hidden import Chain, linked_seed, next_link, roll
from channelkit.rules import (
    Array,
    Bytes32,
    Deal,
    Game,
    MaxSize,
    Player,
    Range,
    Record,
    Size,
    Step,
    Uint64,
    UsageError,
    drawn,
    replace,
    replaced,
    require,
    split,
    turn_of,
)
from channelkit_games.spacepoker.ranking import strength_of, tally_of

Rank: TypeAlias = Annotated[int, Range(2, 14)]
MAX_UNITS = 1_000


class Street(IntEnum):
    """Numbered by how many links both players have shown."""

    DEALING = 0
    PREFLOP = 1
    FLOP = 2
    TURN = 3
    RIVER = 4
    SHOWDOWN = 5


class Terms(Record):
    unit: Uint64 = 0  # 0 stands for a tenth of the stake


class Hole(Record):
    cards: tuple[Rank, Rank]
    boost: bool


class State(Record):
    chains: Annotated[Array[Chain], Size(2)]
    first_links: Annotated[Array[Bytes32], Size(2)]  # each deals the opponent's hole
    matched: Uint64  # what each player stands to lose
    bet: Uint64 | None = None  # unmatched; None until the street is opened
    board: Annotated[Array[Rank], MaxSize(5)] = ()
    holes: tuple[Hole, Hole] | None = None


class Commit(Record):
    digest: Bytes32


class Show(Record):
    """Shows the first link or the last."""

    link: Bytes32


class Bet(Record):
    """Checks, bets or raises. Whoever opens after the flop adds the link that they owe."""

    amount: Uint64
    link: Bytes32 | None = None


class Call(Record):
    link: Bytes32  # for the next street


class Fold(Record):
    pass


Move: TypeAlias = Commit | Show | Bet | Call | Fold


def street_of(state: State) -> int:
    return min(state.chains[0].shown, state.chains[1].shown)


def owes_link(state: State, player: Player) -> bool:
    return state.chains[player].shown < state.chains[player.other].shown


def hole_of(last_link: Bytes32, opponents_first: Bytes32) -> Hole:
    draw = roll(linked_seed(last_link, opponents_first), 13 * 13 * 3)
    return Hole((draw % 13 + 2, draw // 13 % 13 + 2), draw // 169 == 0)


def hand_strength(hole: Hole, board: Array[Rank]) -> int:
    tally = tally_of(hole.cards[0]) + tally_of(hole.cards[1])
    for rank in board:
        tally += tally_of(rank)
    return strength_of(tally, hole.boost)


class SpacePoker(Game[State, Move]):
    """Heads-up hold'em with no suits and an endless deck."""

    terms: Terms

    @classmethod
    def group(cls, terms: Terms, stake: int) -> Sequence[Deal]:
        unit = terms.unit or stake // 10
        if not 0 < unit <= stake <= unit * MAX_UNITS or stake % (terms.unit or 10):
            raise UsageError(
                f"the stake must be 1 to {MAX_UNITS:,} whole bet units; change the stake"
                f" ({stake:,}) or the term unit, which by default is a tenth of it"
            )
        return [Deal(Terms(unit), (stake, stake))]

    @property
    def max_moves(self) -> int:
        # Dealing, an opening and a call on each street, the last link, and a raise for each unit.
        return 4 + 2 * 4 + 1 + self.stakes[0] // self.terms.unit

    def start(self) -> Step[State]:
        blank = Chain(bytes(32), 0)
        return self.ask(Player.A, State((blank, blank), (blank.head, blank.head), self.terms.unit))

    def ask(self, player: Player, state: State) -> Step[State]:
        return turn_of(player, state, timeout_share=self.stakes[player] - state.matched)

    def lost_by(self, player: Player, state: State) -> Step[State]:
        return split(player, self.stakes[player] - state.matched, state)

    def play(self, state: State, move: Move, player: Player) -> Step[State]:
        require(
            isinstance(move, Commit) == (self.move_number < 2), "each player commits once first"
        )
        match move:
            case Commit():
                chains = replaced(state.chains, player, Chain(move.digest, 0))
                return self.ask(player.other, replace(state, chains=chains))
            case Show():
                return self.show(state, move.link, player)
            case Bet():
                return self.ask(player.other, self.after_bet(state, move, player))
            case Call():
                require(state.bet is not None, "there is nothing to call")
                called = replace(state, matched=self.to_match(state), bet=None)
                return self.ask(player.other, self.with_link(called, move.link, player))
            case Fold():
                require(state.bet is not None, "there is nothing to fold to")
                return self.lost_by(player, state)

    def to_match(self, state: State) -> int:
        return state.matched if state.bet is None else state.matched + state.bet

    def after_bet(self, state: State, move: Bet, player: Player) -> State:
        require(street_of(state) != Street.DEALING, "the cards have not been dealt")
        if move.link is not None:
            require(owes_link(state, player), "no link is owed")
            state = self.with_link(state, move.link, player)
        require(not owes_link(state, player), "show your link for this street")
        require(street_of(state) != Street.SHOWDOWN, "the betting is over")
        require(move.amount % self.terms.unit == 0, "bet a whole number of units")
        require(move.amount > 0 or state.bet is None, "a raise is at least one unit")
        matched = self.to_match(state)
        require(matched + move.amount <= self.stakes[player], "nobody bets past the stake")
        return replace(state, matched=matched, bet=move.amount)

    def show(self, state: State, link: Bytes32, player: Player) -> Step[State]:
        at_showdown = street_of(state) == Street.RIVER and owes_link(state, player)
        require(street_of(state) == Street.DEALING or at_showdown, "bet, call or fold instead")
        state = self.with_link(state, link, player)
        if state.holes is not None:
            a = hand_strength(state.holes[Player.A], state.board)
            b = hand_strength(state.holes[Player.B], state.board)
            return drawn(state) if a == b else self.lost_by(Player.A if a < b else Player.B, state)
        state = replace(state, first_links=replaced(state.first_links, player, link))
        if player == Player.A:
            return self.ask(Player.B, state)
        return self.ask(Player(roll(linked_seed(state.first_links[Player.A], link), 2)), state)

    def with_link(self, state: State, link: Bytes32, player: Player) -> State:
        """Adds `player`'s next link. The second link of a street deals its cards."""
        chains = replaced(state.chains, player, next_link(self, player, state.chains[player], link))
        state = replace(state, chains=chains)
        street, a, b = street_of(state), chains[Player.A].head, chains[Player.B].head
        if owes_link(state, player.other) or street < Street.FLOP:
            return state
        if street == Street.SHOWDOWN:
            holes = hole_of(a, state.first_links[Player.B]), hole_of(b, state.first_links[Player.A])
            return replace(state, holes=holes)
        draw = roll(linked_seed(a, b), 13**3)
        if street == Street.FLOP:
            return replace(state, board=(draw % 13 + 2, draw // 13 % 13 + 2, draw // 169 + 2))
        return replace(state, board=(*state.board, draw % 13 + 2))

"""A player who misbehaves on purpose, to show that it does not pay."""

from typing import Any

from msgspec.structs import replace

from channelkit.backend import OVER, MoveRecord, SignedState
from channelkit.backend.submissions import Withdraw
from channelkit.errors import IllegalMove, UnknownName
from channelkit.play.participant import Participant
from channelkit.play.table import Table
from channelkit.plugins import GameClass
from channelkit.protocol.record import Playing
from channelkit.seat import Seat, seat_of


def cheat_kinds(game: GameClass) -> list[str]:
    return sorted({"ghost", "stale", "bad-move", *seat_of(game).cheats})


class Cheater(Participant):
    """Strikes at its first chance once the pot is locked. After a lie it falls silent."""

    _pot_is_locked = False
    _has_lied = False

    def seat_class(self, game: GameClass) -> type[Seat[Any, Any]]:
        kind, honest = self.options.cheat, seat_of(game)
        assert kind is not None
        if kind not in cheat_kinds(game):
            raise UnknownName(f"{game.name} cheat", kind, cheat_kinds(game))
        return honest.cheats.get(kind, honest)

    def advance(self) -> None:
        record, context = self.record, self.session.context
        if self.silent:
            self.session.flush()
            context.frames.clear()
        else:
            self._act()
        if self.silent:
            context.submissions = [each for each in context.submissions if each[0] == Withdraw()]
        elif self._has_lied and (record.refereed or not record.unsent):
            self.silent = True
            context.submissions.clear()

    def _act(self) -> None:
        record, kind = self.record, self.options.cheat
        if not self._pot_is_locked:
            self.session.flush()
            we_signed = record.top.sequence % 2 != self.me
            self._pot_is_locked = record.refereed or (we_signed and bool(record.top.games))
            if not self._pot_is_locked:
                return
            if kind == "stale" and not record.refereed:
                record.held = SignedState(record.terms.first_state, None)
                record.violated = True  # so that it hears no newer pass
                self.session.dispute()
        if kind == "ghost" and any(table.my_turn for table in self.tables.values()):
            self.silent = True
        else:
            super().advance()

    def play(self, table: Table, playing: Playing, move: bytes) -> None:
        own_kind = self.options.cheat in table.seat.cheats
        if self.options.cheat == "bad-move" and not own_kind:
            move += b"\xff"
        before = playing.game
        try:
            after = true = self.session.judge(playing, move).after
            if own_kind:
                codec = table.match.deal.rules.state
                after = replace(
                    true, state=codec.encode(table.seat.claim(codec.decode(true.state)))
                )
            self._has_lied |= after != true
        except IllegalMove:
            share_a = 0 if self.me else before.setup.pot
            after = replace(before, moves=before.moves + 1, turn=OVER, share_a=share_a)
            self._has_lied = True
        self.session.play(MoveRecord(before, move, after))

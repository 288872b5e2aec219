"""Space Poker in the terminal."""

from typing import Any

from rich.text import Text

from channelkit import Player, Table
from channelkit.ui import Palette, Screen, button
from channelkit_games import card_art as art
from channelkit_games.cards import category_of
from channelkit_games.spacepoker.ranking import Category
from channelkit_games.spacepoker.rules import Bet, Call, Fold, Hole, SpacePoker, hand_strength
from channelkit_games.spacepoker.seat import Choice, View

WIDTH = 72


def face(rank: int, boost: bool = False) -> art.Picture:
    paper = Palette.ACCENT if boost else art.PAPER
    return art.card(art.RANK_NAMES[rank], "✦" if boost else "·", art.BLACK, paper)


class SpacePokerScreen(Screen):
    game: SpacePoker
    keys = "c check, call · f fold · b bet, raise · ←→ amount"

    def __init__(self, table: Table, opponent: str) -> None:
        super().__init__(table, opponent)
        self.size = 0  # which of the possible bets is selected
        self.deeds = {Player.A: "", Player.B: ""}
        self.opened = False

    def draw(self, width: int, height: int) -> Text:
        view: View = self.table.view
        board = [*map(face, view.board), *[art.card_back()] * (5 - len(view.board))]
        money = f"{view.street.name.capitalize()} · {view.matched:,} in from each"
        if view.bet and not self.table.over:
            money += f" · {view.bet:,} to call"
        return art.centred(
            [
                self.title(self.me.other, view.opponent, view),
                *self.hole(view.opponent),
                Text(),
                *art.side_by_side(board),
                Text(money, f"bold {Palette.ACCENT}"),
                Text(),
                *self.hole(view.hole),
                self.title(self.me, view.hole, view),
                Text(),
                self.buttons(view) if self.can_choose else Text(),
            ],
            WIDTH,
        )

    def hole(self, hole: Hole | None) -> art.Picture:
        faces = [face(rank, hole.boost) for rank in hole.cards] if hole else [art.card_back()] * 2
        return art.side_by_side(faces)

    def title(self, player: Player, hole: Hole | None, view: View) -> Text:
        name, colour = (
            ("You", Palette.ME) if player == self.me else (self.opponent, Palette.OPPONENT)
        )
        notes = [self.deeds[player]]
        if hole:
            category = Category(category_of(hand_strength(hole, view.board)))
            notes.insert(0, art.category_name(category.name) + ", boosted" * hole.boost)
        return Text.assemble((name, f"bold {colour}"), *(f" · {note}" for note in notes if note))

    def buttons(self, view: View) -> Text:
        plain = f"Call {view.bet:,}" if view.bet else "Check"
        row = [button("Fold", "f")] * (view.bet is not None) + [button(plain, "c")]
        if bet := self.selected():
            label = f"{'Bet' if bet.verb == 'bet' else 'Raise by'} {bet.amount:,}"
            row.append(
                Text().join(
                    [button("◂", "left"), button(label, "b", active=True), button("▸", "right")]
                )
            )
        return Text("   ").join(row)

    def bets(self) -> list[Choice]:
        return [choice for choice in self.table.choices if choice.amount]

    def selected(self) -> Choice | None:
        return next(iter(self.bets()[self.size :]), None)

    def press(self, key: str) -> None:
        steps = {"left": -1, "right": 1, "down": -5, "up": 5}
        if key in steps:
            self.size = max(0, min(self.size + steps[key], len(self.bets()) - 1))
        elif key.lower() == "c":
            self.table.choose(Choice("check" if self.table.view.bet is None else "call"))
        elif key.lower() == "f":
            self.table.choose(Choice("fold"))
        elif key.lower() in ("b", "r") and (bet := self.selected()):
            self.table.choose(bet)

    def click(self, target: Any) -> None:
        self.press(target)

    def moved(self, mover: Player, move: Any, state: Any) -> None:
        self.size = 0
        match move:
            case Bet(amount) if amount:
                self.deeds[mover] = f"{'raised by' if self.opened else 'bet'} {amount:,}"
            case Bet():
                self.deeds[mover] = "checked"
            case Call():
                self.deeds = {mover: "called", mover.other: ""}
            case Fold():
                self.deeds[mover] = "folded"
        self.opened = state.bet is not None

"""What the command line stores with a channel, so that `resume` can carry its match on."""

from pathlib import Path
from typing import Any, Self

from msgspec import Struct, convert, to_builtins

from channelkit.compiler import compile_game
from channelkit.play.dealing import Deal
from channelkit.plugins import installed
from channelkit.runtime.channel import Channel
from channelkit.runtime.client import Client
from channelkit.runtime.sitting import conduct


class Plan(Struct, frozen=True, kw_only=True):
    game: str
    """Whatever `load_game` takes, from any working folder."""
    stake: int
    terms: bytes
    move_timeout: int
    proposer: bool
    bot: str | None
    opponent: str = "the opponent"
    """What to call the other player."""
    is_opponent: bool = False
    """This seat is the bot that `play` provides."""
    record: str | None = None

    @classmethod
    def of(cls, deal: Deal, game: str | None, **rest: Any) -> Self:
        typed, rules = (game or "").strip(), deal.rules.game
        if typed.lower().endswith(".py"):
            name = str(Path(typed).expanduser().absolute())
        elif deal.name in installed("games"):
            name = deal.name
        else:
            name = f"{rules.__module__}:{rules.__qualname__}"
        terms = deal.rules.terms.encode(deal.terms)
        return cls(game=name, stake=deal.stake, terms=terms, move_timeout=deal.move_timeout, **rest)

    @classmethod
    def read(cls, notes: dict[str, Any]) -> Self | None:
        return convert(notes["plan"], cls) if "plan" in notes else None

    @property
    def notes(self) -> dict[str, Any]:
        return {"plan": to_builtins(self)}

    def deal(self, client: Client) -> Deal:
        game = client.catalog.add(self.game)
        terms = compile_game(game, client.backend.lacks).terms.decode(self.terms)
        return client.deal(game, stake=self.stake, terms=terms, move_timeout=self.move_timeout)

    def start(self, client: Client, channel: Channel, deal: Deal) -> Channel:
        async def run() -> None:
            await conduct(channel, deal, proposer=self.proposer, bot=self.bot)

        client.tasks.start_soon(run)
        return channel

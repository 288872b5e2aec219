"""A hub's lobby in the browser. Only this process talks to the hub, never the page."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_type_hints

import anyio
from anyio.abc import TaskGroup
from msgspec import NODEFAULT, Struct
from msgspec.structs import fields

from channelkit.backend import Backend
from channelkit.errors import ChannelkitError, Declined, UnknownName, UsageError
from channelkit.hub import HubClient, Manner, Offer, Search
from channelkit.play.dealing import Deal
from channelkit.plugins import GameClass
from channelkit.runtime.opening import ChannelOffer
from channelkit.runtime.sitting import Sitting
from channelkit.tasks import background_tasks
from channelkit.ui.plain import plain
from channelkit.ui.presenter import Line, outcome
from channelkit.ui.terms import offer_rows
from channelkit.ui.web.match import Leave, show_match
from channelkit.ui.web.server import Announce, open_site, say, until_left
from channelkit.ui.web.site import Scene, Site
from channelkit.ui.web.watch import show_watching


class Start(Struct, tag="start"):
    how: Literal["match", "offer", "code"]
    game: str
    preset: str
    stake: str
    terms: dict[str, str]
    spectators: bool


class Join(Struct, tag="join"):
    code: str
    spectators: bool


class Watch(Struct, tag="watch"):
    id: str


class Say(Struct, tag="say"):
    text: str


class Accept(Struct, tag="accept"):
    pass


class Cancel(Struct, tag="cancel"):
    pass


Command = Start | Join | Watch | Say | Accept | Cancel | Leave


@dataclass
class Errand:
    """The one thing that the player has under way."""

    text: str
    code: str | None = None
    terms: Sequence[tuple[str, str]] = ()
    question: anyio.Event | None = None
    """Set it to accept the terms."""
    committed: bool = False
    """Money may have moved, so cancelling would leave a channel undefended."""
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)


class LobbyScene(Scene):
    script = "/static/lobby.js"
    commands = Command

    def __init__(
        self,
        site: Site,
        tasks: TaskGroup,
        hub: HubClient,
        backend: type[Backend],
        games: Sequence[GameClass],
        manner: Manner,
    ) -> None:
        self.left = anyio.Event()
        self._site = site
        self._tasks = tasks
        self._hub = hub
        self._backend = backend
        self._games = {game.name: game for game in games}
        self._forms = [_form_of(game) for game in games]
        self._manner = replace(manner, on_funding=self._funding, on_terms=self._show_terms)
        self._errand: Errand | None = None
        self._note: Line | None = None

    @property
    def committed(self) -> bool:
        return self._errand is not None and self._errand.committed

    def snapshot(self) -> dict[str, Any]:
        hub, errand = self._hub, self._errand
        return {
            "who": f"You are {hub.me.label} at {hub.address}, staking on {self._backend.name}.",
            "status": plain(Line("online", "good") if hub.connected else Line("offline", "alert")),
            "games": self._forms,
            "note": plain(self._note),
            "errand": errand
            and {
                "text": "Funding the channel…" if errand.committed else errand.text,
                "code": errand.code,
                "terms": errand.terms,
                "asking": errand.question is not None,
                "committed": errand.committed,
            },
            "offers": [self._offer(each) for each in hub.offers.values() if each.code],
            "matches": [
                {
                    "id": each.id,
                    "game": each.game,
                    "names": [player.label for player in each.players],
                    "playable": each.watchable and each.game in self._games,
                }
                for each in hub.matches.values()
            ],
            "leaders": [
                each.model_dump(exclude={"player"})
                | {"name": each.player.label, "mine": each.player.key == hub.me.key}
                for each in hub.leaderboard
            ],
            "chat": [{"name": line.sender.label, "text": line.text} for line in hub.chat],
        }

    def _offer(self, offer: Offer) -> dict[str, Any]:
        terms = (f"{name}={value}" for name, value in offer.terms.items())
        return {
            "code": offer.code,
            "host": offer.host.label + " (a bot)" * offer.bot,
            "game": offer.game,
            "stake": plain(offer.stake),
            "terms": " · ".join([f"on {offer.backend}", *terms]),
            "playable": offer.game in self._games,
        }

    def handle(self, command: Command) -> None:
        hub, errand = self._hub, self._errand
        match command:
            case Say(text):
                self._tasks.start_soon(self._noting, lambda: hub.say(text))
            case Accept():
                if errand and errand.question:
                    errand.question.set()
            case Cancel() | Leave() if self.committed:
                raise UsageError("too late: the channel is being funded")
            case Cancel() | Leave():
                if errand:
                    errand.scope.cancel()
                if isinstance(command, Leave):
                    self.left.set()
            case _ if errand:
                raise UsageError("cancel what is under way first")
            case Start():
                self._start(command, self._deal(command))
            case Join(code, spectators):
                manner = replace(self._manner, spectators=spectators, approve=self._approve)
                self._begin("Asking the host for the terms…", self._play, hub.join(code, manner))
            case Watch(match):
                self._begin("Fetching the match…", show_watching, self._site, hub.watch(match))

    def _deal(self, form: Start) -> Deal:
        if (game := self._games.get(form.game)) is None:
            raise UnknownName("game", form.game, self._games)
        try:
            stake = int(form.stake)
        except ValueError:
            raise UsageError("the stake is a whole number, in digits alone") from None
        return Deal(self._backend, game, stake, {**game.presets.get(form.preset, {}), **form.terms})

    def _start(self, form: Start, deal: Deal) -> None:
        hub, manner = self._hub, replace(self._manner, spectators=form.spectators)
        if form.how == "match":
            finding = hub.find(deal, manner, progress=self._searching)
            self._begin("Looking for an opponent…", self._play, finding)
        else:
            listed = form.how == "offer"
            hosting = hub.host(deal, manner, listed=listed, announce=self._posted)
            waiting = (
                "Your offer is in the lobby." if listed else "Give this code to your opponent."
            )
            self._begin(f"{waiting} The match starts when somebody joins.", self._play, hosting)

    def _begin(self, text: str, work: Callable[..., Awaitable[None]], *arguments: Any) -> None:
        errand = self._errand = Errand(text)
        self._note = None

        async def run() -> None:
            with errand.scope:
                await self._noting(lambda: work(*arguments))
            self._errand = None
            self._site.show(self)

        self._tasks.start_soon(run)

    async def _noting(self, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except ChannelkitError as error:
            self._note = Line(str(error), "bad")
            self._site.changed()

    async def _play(self, meeting: AbstractAsyncContextManager[Sitting]) -> None:
        async with AsyncExitStack() as stack:
            try:
                sitting = await stack.enter_async_context(meeting)
            except anyio.get_cancelled_exc_class():
                if self.committed:
                    self._site.announce("A deposit may have been made; run `channelkit resume`.")
                raise
            self._update(committed=True)
            await show_match(self._site, sitting, "Lobby")
            self._note = outcome(sitting.channel)
            self._update(text="Reporting the result…", code=None, terms=(), committed=False)
            self._site.show(self)

    # What the hub's client tells us on the way to a match

    def _update(self, **changes: Any) -> None:
        assert self._errand
        self._errand = replace(self._errand, **changes)
        self._site.changed()

    def _posted(self, code: str) -> None:
        self._update(code=code)

    def _searching(self, search: Search) -> None:
        others = f" Offers of this game on other terms: {search.others}." if search.others else ""
        self._update(text=f"{search.text} {search.seconds} s so far.{others}")

    def _show_terms(self, offer: ChannelOffer, backend: Backend) -> None:
        self._update(terms=offer_rows(offer, backend))

    def _funding(self, under_way: bool) -> None:
        self._update(committed=under_way)

    async def _approve(self, shown: ChannelOffer, offer: Offer, backend: Backend) -> bool:
        if offer.game not in self._games:
            raise Declined(f"this lobby does not play {offer.game}")
        question = anyio.Event()
        text = f"{offer.host.label} offers these terms."
        self._update(text=text, terms=offer_rows(shown, backend), question=question)
        await question.wait()
        self._update(question=None)
        return True

    async def follow(self) -> None:
        while True:
            await self._hub.changed()
            self._site.changed()


def _form_of(game: GameClass) -> dict[str, Any]:
    """What the form for a new match needs: each term's default, and the presets."""
    declared = get_type_hints(game)["terms"]
    terms = fields(declared) if declared is not Any else ()
    usual = {each.name: None if each.default is NODEFAULT else each.default for each in terms}
    return {"name": game.name, "terms": plain(usual), "presets": plain(game.presets)}


async def run_lobby(
    hub: HubClient,
    backend: type[Backend],
    games: Sequence[GameClass],
    manner: Manner,
    announce: Announce = say,
) -> None:
    """Serve the lobby until the person quits, or closes the page with nothing at stake."""
    async with open_site(announce) as site, background_tasks() as tasks:
        lobby = LobbyScene(site, tasks, hub, backend, games, manner)
        tasks.start_soon(lobby.follow)
        site.show(lobby)
        await until_left(site, lobby.left, needed=lambda: lobby.committed)

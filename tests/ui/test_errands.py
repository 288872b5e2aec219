from contextlib import suppress

import anyio
import pytest

from channelkit import UsageError, load_backend
from channelkit.errors import ChannelkitError
from channelkit.hub import Manner, open_hub
from channelkit.tasks import background_tasks
from channelkit.ui import open_site
from channelkit.ui.web.lobby import Cancel, LobbyScene, Start
from channelkit.ui.web.match import Leave, MatchScene
from channelkit_games.duel import Duel
from tests.waiting import until

pytestmark = pytest.mark.anyio


async def test_an_offer_cannot_be_withdrawn_once_money_may_move(hub, tmp_path):
    refusals = []

    class Impatient(LobbyScene):
        def _funding(self, under_way):
            super()._funding(under_way)
            for command in (Cancel(), Leave()) if under_way else ():
                with pytest.raises(UsageError, match="being funded") as refusal:
                    self.handle(command)
                refusals.append(refusal)

    async with (
        open_hub(hub.url, home=tmp_path / "host") as host,
        open_hub(hub.url, home=tmp_path / "guest") as guest,
        open_site(lambda text: None) as site,
        background_tasks() as tasks,
    ):
        lobby = Impatient(site, tasks, host, load_backend("local"), [Duel], Manner())
        lobby.handle(Start("offer", "duel", "quick", " 100 ", {}, spectators=False))
        await until(lambda: guest.offers)
        async with guest.join(*guest.offers.values(), Manner()):
            await until(lambda: isinstance(site.scene, MatchScene))
    assert len(refusals) == 2


@pytest.mark.parametrize("while_funding", [True, False])
async def test_a_lobby_stopped_with_money_at_stake_says_how_to_resume(hub, tmp_path, while_funding):
    said, stopping = [], anyio.CancelScope()

    class Interrupted(LobbyScene):
        def _funding(self, under_way):
            super()._funding(under_way)
            if under_way and while_funding:
                stopping.cancel()

    async def join(guest):
        await until(lambda: guest.offers)
        with suppress(ChannelkitError):
            async with guest.join(*guest.offers.values(), Manner()):
                await anyio.sleep_forever()

    async with (
        open_hub(hub.url, home=tmp_path / "host") as host,
        open_hub(hub.url, home=tmp_path / "guest") as guest,
        open_site(said.append) as site,
        background_tasks() as others,
    ):
        others.start_soon(join, guest)
        with stopping:
            async with background_tasks() as tasks:
                lobby = Interrupted(site, tasks, host, load_backend("local"), [Duel], Manner())
                lobby.handle(Start("offer", "duel", "quick", "100", {}, spectators=False))
                await until(lambda: isinstance(site.scene, MatchScene))
    assert sum("`channelkit resume`" in line for line in said) == 1

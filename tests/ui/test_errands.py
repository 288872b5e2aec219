import pytest

from channelkit import UsageError, load_backend
from channelkit.hub import Manner, open_hub
from channelkit.tasks import background_tasks
from channelkit.ui import open_site
from channelkit.ui.web.lobby import Cancel, LobbyScene, Start
from channelkit.ui.web.match import Leave, MatchScene
from channelkit_games.duel import Duel
from tests.ui.sittings import until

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

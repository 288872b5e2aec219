import anyio
import pytest
from typer.testing import CliRunner

from channelkit.backend import parse_settings
from channelkit.errors import UsageError
from channelkit_backends.sui.cli import app
from channelkit_backends.sui.objects import SUI
from channelkit_backends.sui.settings import SuiSettings


def test_a_node_elsewhere_needs_tls():
    with pytest.raises(UsageError, match="use https"):
        parse_settings(SuiSettings, {"url": "http://node.example", "network": "testnet"}, "sui")


def test_values_may_be_typed_loosely():
    typed = {"url": " HTTPS://Node.Example ", "network": "x", "coin": " 0X02::sui::SUI "}
    settings = parse_settings(SuiSettings, typed, "sui")
    assert (settings.host, settings.url.port, settings.coin) == ("node.example", 443, SUI)


@pytest.mark.anyio
async def test_the_commands_publish_and_check(node, settings, tmp_path, monkeypatch):
    async def run(command):
        done = await anyio.to_thread.run_sync(CliRunner().invoke, app, [command])
        assert done.exit_code == 0, done.exception
        return done.stdout

    monkeypatch.setenv("CHANNELKIT_HOME", str(tmp_path))
    config = f'[sui]\nurl = "{node.url}"\nnetwork = "Testnet"\naccounts.default = "bot.key"\n'
    (tmp_path / "config.toml").write_text(config)
    (tmp_path / "config.toml").write_text(config + await run("publish"))
    package, account = (await run("check")).splitlines()
    assert package.endswith("as shipped, and not upgradable")
    assert account.startswith("default 0x")
    assert account.endswith(" MIST")

"""`channelkit sui`: set up the package and the accounts of a network."""

import anyio
import typer

from channelkit import UsageError, configured_settings, data_folder
from channelkit.backend import Settings
from channelkit_backends.sui.backend import SuiBackend, require_extra
from channelkit_backends.sui.objects import to_text

app = typer.Typer(help="Set up a Sui network.")


@app.command()
def publish(account: str = typer.Option("default", help="The account that pays.")) -> None:
    """Publish the package, which can never be upgraded, and print the line for config.toml."""
    require_extra()
    typer.echo(f'registry = "{anyio.run(_publish, account)}"')


@app.command()
def check() -> None:
    """Check the network and the package, and show each account's address and balance."""
    anyio.run(_check)


async def _publish(account: str) -> str:
    from channelkit_backends.sui import deployment
    from channelkit_backends.sui.network import open_network

    async with open_network(_settings(), data_folder()) as network:
        return to_text(await deployment.publish(network, account))


async def _check() -> None:
    async with SuiBackend.open(_settings(), data_folder()) as backend:
        typer.echo(f"package {to_text(backend.registry.package)}: as shipped, and not upgradable")
        for name in (backend.settings or {})["accounts"]:
            account = await backend.account(name)
            held = f"{await account.balance():,} {backend.unit}"
            typer.echo(f"{name} {backend.address(account.payout)}: {held}")


def _settings() -> Settings:
    if settings := configured_settings(data_folder(), "sui"):
        return settings
    raise UsageError(f"{data_folder() / 'config.toml'} has no [sui] table")

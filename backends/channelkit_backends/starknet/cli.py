"""`channelkit starknet`. `--help` imports this, so starknet-py is imported only when needed."""

import json
from collections.abc import Awaitable, Callable
from typing import Annotated

import anyio
import msgspec
from typer import Option, Typer

from channelkit import ChannelkitError, UsageError, data_folder, load_game
from channelkit.commands import Catalog, flags, print_table
from channelkit.compiler import compile_game
from channelkit_backends.starknet import matchmaking
from channelkit_backends.starknet.backend import StarknetBackend
from channelkit_backends.starknet.devnet import open_devnet
from channelkit_backends.starknet.lobby import Listing, Lobby
from channelkit_backends.starknet.settings import parse_address

app = Typer(help="Deploy the Starknet contract, and meet opponents through it.")
app.command()(matchmaking.offer)
app.command()(matchmaking.take)


@app.command()
def devnet(
    port: Annotated[int, Option(min=0, max=65535, help="0 is any free one.")] = 5050,
) -> None:
    """Run a devnet with the contract on this machine, and print the settings that reach it."""
    from channelkit_backends.starknet.classes import shipped
    from channelkit_backends.starknet.connection import open_connection

    async def run() -> None:
        async with open_devnet(port) as url:
            async with open_connection({"url": url}, data_folder(), private=True) as connection:
                assert connection.faucet
                contract = await connection.faucet.deploy(shipped())
            print(f'[starknet]\nurl = "{url}"\ncontract = "{contract:#x}"', flush=True)
            await anyio.sleep_forever()

    anyio.run(run)


@app.command()
def deploy(
    account: flags.Account = None,
    compiled_class_hash: Annotated[
        str | None, Option(help="The hash that the network expects, if its compiler differs.")
    ] = None,
) -> None:
    """Declare and deploy the contract, unless someone already has, and print its address."""
    from channelkit_backends.starknet import deployment
    from channelkit_backends.starknet.classes import shipped
    from channelkit_backends.starknet.connection import open_connection

    compiled = shipped()
    if compiled_class_hash:
        expected = hex(_number("--compiled-class-hash", compiled_class_hash))
        compiled = msgspec.structs.replace(compiled, compiled_class_hash=expected)

    async def run() -> None:
        async with open_connection(matchmaking.network_settings(), data_folder()) as connection:
            wallet = await connection.wallet(account or "default")
            print(hex(await deployment.deploy(wallet, compiled)))

    anyio.run(run)


@app.command()
def offers(as_json: flags.Json = False) -> None:
    """List the offers that can be taken."""

    async def show(backend: StarknetBackend, lobby: Lobby) -> None:
        rows = [_describe(listing) for listing in await lobby.listings()]
        if as_json:
            print(json.dumps(rows))
        elif rows:
            print_table(rows)
        else:
            print("There are no open offers.")

    _in_lobby(show)


@app.command()
def withdraw(account: flags.Account = None) -> None:
    """Withdraw all of your open offers, and get their stakes back."""

    async def run(backend: StarknetBackend, lobby: Lobby) -> None:
        maker = await backend.account(account or "default")
        found = await lobby.open_offers(maker)
        for offer in found:
            await lobby.withdraw(maker, offer)
            print(f"Offer {offer:#x} is withdrawn.")
        if not found:
            print("You have no open offers.")

    _in_lobby(run)


@app.command()
def wins(
    game: flags.Game,
    address: Annotated[str | None, Option(help="By default, your own account's.")] = None,
    account: flags.Account = None,
    as_json: flags.Json = False,
) -> None:
    """Show an account's wins at a game, as the contract has recorded them."""
    name, program = _program(game)
    given = _number("--address", address) if address else None

    async def show(backend: StarknetBackend, lobby: Lobby) -> None:
        player = given or (await backend.account(account or "default")).wallet.address
        count, trophy = await lobby.standing(player, program)
        row = {"account": hex(player), "game": name, "wins": count, "trophy": trophy or None}
        if as_json:
            print(json.dumps(row))
        else:
            print_table([row | {"trophy": trophy or "none"}])

    _in_lobby(show)


@app.command()
def trophy(game: flags.Game, account: flags.Account = None) -> None:
    """Claim your trophy for a game that you have won."""
    name, program = _program(game)

    async def claim(backend: StarknetBackend, lobby: Lobby) -> None:
        number = await lobby.claim_trophy(await backend.account(account or "default"), program)
        print(f"Trophy {number}, for {name}, is yours.")

    _in_lobby(claim)


def _in_lobby(action: Callable[[StarknetBackend, Lobby], Awaitable[None]]) -> None:
    async def run() -> None:
        async with StarknetBackend.open(matchmaking.network_settings(), data_folder()) as backend:
            await action(backend, Lobby(backend.connection))

    anyio.run(run)


def _program(game: str) -> tuple[str, bytes]:
    rules = compile_game(load_game(game), StarknetBackend.lacks)
    return rules.game.name, StarknetBackend.commitment(rules.program)


def _number(flag: str, typed: str) -> int:
    try:
        return parse_address(typed)
    except ValueError:
        raise UsageError(f"{flag} must be a number in the form 0x04ab...") from None


def _describe(listing: Listing) -> dict[str, object]:
    offer, details = listing
    return {
        "game": details.game,
        "stake": details.stake,
        "terms": _terms(listing),
        "maker": hex(offer.maker),
        "id": hex(offer.id),
    }


def _terms(listing: Listing) -> object:
    """A name from the chain only ever picks an installed game, never a file."""
    try:
        if game := Catalog().find(listing.details.game):
            rules = compile_game(game, StarknetBackend.lacks)
            if StarknetBackend.commitment(rules.program) == listing.offer.program:
                return rules.terms.to_json(rules.terms.decode(listing.details.terms))
    except ChannelkitError:
        return "(unreadable)"
    return "(not a game that is installed here)"

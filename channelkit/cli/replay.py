"""`channelkit replay`: verify a transcript and show the match."""

import json
from pathlib import Path
from typing import Annotated, Any, Final

import anyio
from typer import Argument

from channelkit.cli import flags
from channelkit.errors import UsageError
from channelkit.play.passes import ReplayedGame
from channelkit.play.replay import Replay
from channelkit.play.report import match_report
from channelkit.plugins import Catalog, load_game

MAX_TRANSCRIPT_BYTES: Final = 2 * 1024**3


def replay(
    file: Annotated[Path, Argument(help="A transcript written with --record.")],
    game: flags.GameFile = None,
    ui: flags.Ui = "terminal",
    as_json: flags.Json = False,
) -> None:
    """Verify every signature and move of a transcript, and show the match."""
    try:
        if file.stat().st_size > MAX_TRANSCRIPT_BYTES:
            raise UsageError(f"{file} is over the limit of 2 GiB")
        data = file.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    verified = Replay(data, Catalog(*[load_game(game)] if game else []))
    if flags.read_ui(ui) == "web":
        from channelkit.ui import run_web_replay

        anyio.run(run_web_replay, verified)
    elif as_json:
        print(json.dumps(_report(verified)))
    else:
        for number, each in verified.games.items():
            _show(number, each)
        print(_summary(verified))


def _report(verified: Replay) -> dict[str, Any]:
    games = list(verified.games.values())
    ends = [(each.deal, each.last) for each in games]
    name = games[0].deal.name if games else None
    report = match_report(name, verified.terms, verified.recorder, verified.settlement, ends)
    return {**report, "verified": True}


def _show(number: int, game: ReplayedGame) -> None:
    rules = game.deal.rules
    print(f"Game {number}: {game.deal.name}, stakes {list(game.first.setup.stakes)}")
    for index, step in enumerate(game.moves, 1):
        where = " (on chain)" * step.on_chain
        print(f"{index:5} {step.mover.name.lower()}{where} {_brief(rules.move.to_json(step.move))}")
    print(f"State: {_brief(rules.state.to_json(rules.state.decode(game.last.state)))}")


def _brief(value: Any) -> str:
    """Hashes, salts and proofs are cut short, as they tell a reader nothing."""
    if isinstance(value, dict):
        return " ".join(f"{key}={_bracketed(each)}" for key, each in value.items())
    if isinstance(value, list):
        return ",".join(map(_bracketed, value))
    text = str(value)
    return f"{text[:8]}.." if isinstance(value, str) and len(text) >= 32 else text


def _bracketed(value: Any) -> str:
    return f"({_brief(value)})" if isinstance(value, dict | list) else _brief(value)


def _summary(verified: Replay) -> str:
    settlement = verified.settlement
    if settlement is None:
        return "Verified as far as it goes: the channel had not settled."
    summary = f"Verified. Payouts {list(settlement.payouts)} ({settlement.ended.value})."
    if settlement.ended.value != "cooperative":
        summary += " What happened on chain is the recorder's account; the chain has the last word."
    return summary

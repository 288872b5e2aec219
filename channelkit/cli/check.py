"""`channelkit check`: test a game, and price it on each backend."""

import json
from typing import Annotated

from typer import Exit, Option

from channelkit import kit
from channelkit.cli import flags
from channelkit.cli.tables import print_table
from channelkit.compiler import compile_game
from channelkit.plugins import load_game


def check(
    game: flags.Game,
    term: flags.Terms = None,
    preset: flags.Preset = None,
    stake: Annotated[int | None, Option(show_default="small, odd and huge ones")] = None,
    matches: Annotated[int, Option(min=1, help="The most matches to play.")] = 300,
    seconds: Annotated[float, Option(min=0, help="Start no match after this long.")] = 5,
    seed: Annotated[int, Option(help="Another seed plays other matches.")] = 0,
    as_json: flags.Json = False,
) -> None:
    """Play random and hostile matches to find faults, and show a game's worst-case costs."""
    loaded = load_game(game)
    terms = flags.read_terms(loaded, preset, term)
    report = kit.check(
        loaded, terms=terms, stake=stake, matches=matches, seconds=seconds, seed=seed
    )
    program = compile_game(loaded).program
    quotes = list(kit.quotes(loaded, terms, stake))
    if as_json:
        findings = [vars(each) | {"fault": each.fault.name.lower()} for each in report.findings]
        costs = [quote._asdict() for quote in quotes]
        extra = {"passed": report.passed, "program": program.id.hex(), "costs": costs}
        print(json.dumps(vars(report) | {"findings": findings} | extra))
    else:
        print(
            f"{report}\n\nProgram {program.id.hex()[:16]}: {len(program.code):,} bytes. A move runs"
            f" at most {program.worst_case():,} instructions and hashes at most"
            f" {program.worst_case(program.sha256_blocks):,} blocks.\n"
        )
        print_table(list(map(_row, quotes)))
    if not report.passed:
        raise Exit(1)


def _row(quote: kit.Quote) -> dict[str, str]:
    costs = ("-", "-") if quote.refusal else (f"{quote.move:,}", f"{quote.dispute:,}")
    return {
        "backend": quote.backend,
        "worst move": costs[0],
        "worst dispute": costs[1],
        "unit": quote.refusal or quote.unit,
    }

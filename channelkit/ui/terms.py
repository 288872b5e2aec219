"""A channel's terms and worst case, in words: what a person reads before any money moves."""

from channelkit.backend import Backend
from channelkit.runtime.opening import ChannelOffer


def offer_rows(offer: ChannelOffer, backend: Backend) -> list[tuple[str, str]]:
    """Each row is a heading and its text. The offer must name a match."""
    deal, worst, me = offer.deal, offer.worst_case, offer.seat
    assert deal and worst
    given = deal.rules.terms.to_json(deal.terms)
    terms = ", ".join(f"{key}={value}" for key, value in given.items())
    stakes = f"you {offer.deposits[me]}, the opponent {offer.deposits[me.other]} {backend.unit}"
    clocks = (
        f"{_span(deal.move_timeout)} a move, {_span(offer.dispute_timeout)} to answer a dispute"
    )
    fees = f"{offer.worst_fees} {backend.fee_unit} in fees"
    rows = [
        ("Game", f"{deal.name} ({terms})" if terms else deal.name),
        ("Backend", f"{backend.name}: {backend.summary}"),
        ("Stakes", f"{stakes}; you are seat {me.name.lower()}"),
        ("Clocks", f"{clocks}; stay online until you are paid"),
        ("Worst case", f"dragged out on chain, {_span(worst.seconds)} and {fees}"),
    ]
    if deal.unchecked:
        unchecked = ", ".join(deal.unchecked)
        rows.append(("Note", f"{unchecked} is checked by the players, not the chain"))
    if "remote" in (backend.settings or {}):
        rows.append(("Trust", "the money is play money, on a ledger that its keeper could rewrite"))
    return rows


def _span(seconds: int) -> str:
    for size, name in ((86_400, "days"), (3_600, "hours"), (60, "minutes")):
        if seconds >= 100 * size:
            return f"{seconds // size} {name}"
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {name}"
    return f"{seconds} seconds"

"""A channel's terms and worst case, in words."""

from channelkit.backend import Backend
from channelkit.runtime.opening import ChannelOffer


def describe_terms(offer: ChannelOffer, backend: Backend) -> str:
    deal, worst, me = offer.deal, offer.worst_case, offer.seat
    assert deal and worst
    terms = ", ".join(
        f"{key}={value}" for key, value in deal.rules.terms.to_json(deal.terms).items()
    )
    lines = [
        f"Game:       {deal.name}" + (f" ({terms})" if terms else ""),
        f"Backend:    {backend.name}: {backend.summary}",
        f"Stakes:     you {offer.deposits[me]}, the opponent {offer.deposits[me.other]} "
        f"{backend.unit}; you are seat {me.name.lower()}",
        f"Clocks:     {_span(deal.move_timeout)} a move, {_span(offer.dispute_timeout)} to answer "
        "a dispute; stay online until you are paid",
        f"Worst case: dragged out on chain, {_span(worst.seconds)} and {offer.worst_fees} "
        f"{backend.fee_unit} in fees",
    ]
    if deal.unchecked:
        lines.append(
            f"Note:       {', '.join(deal.unchecked)} is checked by the players, not the chain"
        )
    return "\n".join(lines)


def describe_offer(offer: ChannelOffer, backend: Backend) -> str:
    borrowed = "remote" in (backend.settings or {})
    trust = "\nTrust:      the money is play money, on a ledger that its keeper could rewrite"
    return describe_terms(offer, backend) + trust * borrowed


def _span(seconds: int) -> str:
    for size, name in ((86_400, "days"), (3_600, "hours"), (60, "minutes")):
        if seconds >= 2 * size:
            return (
                f"{seconds / size:.3g} {name}"
                if seconds < 100 * size
                else f"{seconds // size} {name}"
            )
    return f"{seconds} seconds"

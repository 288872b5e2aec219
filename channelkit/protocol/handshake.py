"""Agreeing on a channel's terms. The host offers, and the guest joins or refuses."""

from channelkit.backend import MAX_AMOUNT, PROTOCOL_VERSION, Backend, ChannelTerms, Party
from channelkit.errors import Declined, UsageError, Violation, printable
from channelkit.protocol.messages import Join, Offer


def check_deposits(deposits: tuple[int, int]) -> None:
    if min(deposits) < 0 or not 1 <= sum(deposits) <= MAX_AMOUNT:
        raise UsageError(f"the two deposits must add up to between 1 and {MAX_AMOUNT}")


def check_offer(message: Offer, backend: Backend) -> None:
    if message.version != PROTOCOL_VERSION:
        raise Declined(f"the host speaks protocol {message.version}, and we {PROTOCOL_VERSION}")
    if message.domain != backend.domain:
        raise Declined(
            f"the host uses another chain, contract or asset "
            f"({printable(message.domain.backend)}; we use {backend.name})"
        )
    _check_party(message.party, backend)
    try:
        check_deposits((message.party.deposit, message.guest_deposit))
        backend.limits.dispute_timeout.check("the dispute timeout", message.dispute_timeout)
    except UsageError as error:
        raise Declined(str(error)) from None


def check_join(message: Join, offer: Offer, backend: Backend, now: int) -> None:
    _check_party(message.party, backend)
    if message.party.deposit != offer.guest_deposit:
        raise Violation("the guest changed its deposit")
    allowed = backend.limits.funding_timeout
    if not allowed.least <= message.funding_deadline - now <= allowed.most:
        raise Declined(f"funding must be due in {allowed.least} to {allowed.most} seconds")


def agreed_terms(offer: Offer, join: Join) -> ChannelTerms:
    host, guest = offer.party, join.party
    if host.payout == guest.payout:
        raise Declined("both players use the same account; the payout addresses must differ")
    if host.key == guest.key:
        raise Violation("the peer copied our key")
    parties = (guest, host) if offer.seat else (host, guest)
    return ChannelTerms(offer.domain, parties, offer.dispute_timeout, join.funding_deadline)


def _check_party(party: Party, backend: Backend) -> None:
    try:
        backend.scheme.verifier(party.key)
        backend.address(party.payout)
    except ValueError as error:
        raise Violation(f"the peer's key or address is not valid: {error}") from None

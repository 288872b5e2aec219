"""Agreeing on a channel's terms. The host offers, and the guest joins or refuses."""

from channelkit.backend import MAX_AMOUNT, PROTOCOL_VERSION, Backend, ChannelTerms, Party
from channelkit.errors import Declined, UsageError, Violation
from channelkit.protocol.messages import Join, Message, Offer, Refuse, printable


def check_deposits(deposits: tuple[int, int]) -> None:
    if min(deposits) < 0 or not 1 <= sum(deposits) <= MAX_AMOUNT:
        raise UsageError(f"the two deposits must add up to between 1 and {MAX_AMOUNT}")


def read_offer(message: Message, backend: Backend) -> Offer:
    if not isinstance(message, Offer):
        raise _unexpected(message, "an offer")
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
    return message


def read_join(message: Message, offer: Offer, backend: Backend, now: int) -> Join:
    if not isinstance(message, Join):
        raise _unexpected(message, "a reply to the offer")
    _check_party(message.party, backend)
    if message.party.deposit != offer.guest_deposit:
        raise Violation("the guest changed its deposit")
    allowed = backend.limits.funding_timeout
    if not allowed.least <= message.funding_deadline - now <= allowed.most:
        raise Declined(f"funding must be due in {allowed.least} to {allowed.most} seconds")
    return message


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


def _unexpected(message: Message, expected: str) -> Exception:
    if isinstance(message, Refuse):
        return Declined(f"the other player refused: {printable(message.reason)}")
    return Violation(f"expected {expected}, not {type(message).__name__}")

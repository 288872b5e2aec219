"""A channel's terms and worst case, as lines of text."""

from channelkit.backend import Backend
from channelkit.runtime.opening import ChannelOffer
from channelkit.ui import offer_rows


def describe_offer(offer: ChannelOffer, backend: Backend) -> str:
    return "\n".join(f"{name + ':':12}{text}" for name, text in offer_rows(offer, backend))

"""What wraps the messages that the other targets read."""

from tests.fuzz.targets.envelopes import bus, chia, greetings, starknet


def decoders():
    return [each for part in (greetings, bus, chia, starknet) for each in part.decoders()]

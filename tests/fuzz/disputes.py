"""One channel through every phase, on any sandbox, for a chain's decoders to start from."""

from channelkit.backend import submissions as ask
from channelkit.testing.conformance.chain import A, B, Chain
from channelkit.testing.conformance.tally import add


async def long_dispute(backend):
    """Ends with a game played out, one defended, one timed out, and an accusation pending."""
    chain = await Chain.on(backend)
    channel = await chain.live()
    await channel.accepts(A, ask.Open(0, channel.signed(B, channel.state(1))))
    await channel.accepts(B, channel.resume(A, channel.state(2)))
    games = [chain.game(number, target=2) for number in (0, 2, 4, 6)]
    await channel.settle(*games)
    await channel.play(add(1))
    await channel.play(add(1))
    defended, pending = (channel.record(game, add(1)) for game in games[1:3])
    await channel.accepts(B, channel.slash(defended, epoch=1))
    await channel.accepts(A, ask.Defend(defended))
    await chain.skip_to(channel.referee(6).deadline)
    await channel.accepts(B, ask.Timeout(6))
    await channel.accepts(B, channel.slash(pending, epoch=1))
    return channel

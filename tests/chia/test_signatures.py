"""A second opinion on every kind of signature that the backend makes."""

from os import urandom

import pytest
from py_ecc.bls.g2_primitives import G2_to_signature, signature_to_G2
from py_ecc.bls.hash_to_curve import map_to_curve_G2
from py_ecc.fields import optimized_bls12_381_FQ2
from py_ecc.optimized_bls12_381 import add as add_points
from py_ecc.optimized_bls12_381 import curve_order, multiply

from channelkit.backend import Kind, SignedState, digest
from channelkit.backend import submissions as ask
from channelkit.testing.conformance.chain import A, B
from channelkit.testing.conformance.tally import add
from channelkit_backends.chia import ChiaBackend, clvm
from channelkit_backends.chia.clvm import Condition

INFINITY = b"\xc0"


def test_signatures_that_the_chain_would_refuse_are_refused():
    key, message = ChiaBackend.scheme.signer(urandom(32)), urandom(32)
    verify, signature = ChiaBackend.scheme.verifier(key.public), key.sign(message)
    outside = multiply(map_to_curve_G2(optimized_bls12_381_FQ2((1, 2))), curve_order)
    assert verify(message, signature)
    assert not verify(message, G2_to_signature(add_points(signature_to_G2(signature), outside)))
    assert not verify(message, INFINITY + bytes(95))
    with pytest.raises(ValueError, match="infinity"):
        ChiaBackend.scheme.verifier(INFINITY + bytes(47))


@pytest.mark.toolchain
@pytest.mark.parametrize("kind", Kind)
def test_blspy_verifies_a_signed_message(kind):
    from blspy import AugSchemeMPL, G1Element, G2Element

    key, message = ChiaBackend.scheme.signer(urandom(32)), digest(kind, urandom(32), 0, b"body")
    public, signature = G1Element.from_bytes(key.public), G2Element.from_bytes(key.sign(message))
    assert AugSchemeMPL.verify(public, message, signature)
    assert not AugSchemeMPL.verify(public, urandom(32), signature)


@pytest.mark.toolchain
@pytest.mark.anyio
async def test_blspy_verifies_every_transaction(chain, monkeypatch):
    from blspy import AugSchemeMPL, G1Element, G2Element

    backend, push, signed = chain.backend, chain.backend.node.push, []

    async def checked_push(bundle):
        keys, messages = [], []
        for spend in bundle.coin_spends:
            for opcode, *items in clvm.run(bytes(spend.puzzle_reveal), bytes(spend.solution))[1]:
                if opcode[0] in (Condition.AGG_SIG_ME, Condition.AGG_SIG_UNSAFE):
                    own = opcode[0] == Condition.AGG_SIG_ME
                    keys.append(G1Element.from_bytes(items[0]))
                    messages.append(items[1] + (spend.coin.name() + backend.domain.network) * own)
        signature = G2Element.from_bytes(bytes(bundle.aggregated_signature))
        assert AugSchemeMPL.aggregate_verify(keys, messages, signature)
        signed.append(len(keys))
        await push(bundle)

    monkeypatch.setattr(backend.node, "push", checked_push)
    channel, game = await chain.live(), chain.game()
    state = channel.state(3, game)
    await channel.accepts(A, ask.Open(0, SignedState(channel.terms.first_state, None)))
    await channel.accepts(A, channel.resume(B, state))
    await channel.settle(game)
    await channel.play(add(1))
    await channel.accepts(B, channel.slash(channel.record(game, add(1)), epoch=1))
    closing = await chain.live()
    await chain.payers[A].submit(closing.submitter(A), closing.close(B, (1_000, 700)), attempt=1)
    # Funding, open, resume, open, answer, move, slash; funding, and a close with a fee.
    assert signed == [2, 1, 2, 2, 2, 1, 2, 2, 3]

"""What needs no toolchain."""

import subprocess
import sys
from hashlib import sha256
from random import Random

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from starknet_py.hash.sierra_class_hash import compute_sierra_class_hash
from starknet_py.hash.utils import message_signature, private_to_stark_key

from channelkit.errors import BackendError, UsageError
from channelkit.program import Function, Instruction, Loop, Op, Program, Registers
from channelkit_backends.starknet import StarknetBackend, toolchain
from channelkit_backends.starknet.classes import shipped
from channelkit_backends.starknet.felts import Felts, byte_array
from channelkit_backends.starknet.stark_key import StarkKey
from tests.chia.programs import Maker

STATE, MOVE, COUNTER, DIGEST = 10, 11, 7, 12


def program(*body, state=1, move=1):
    """Register 0 is zero, and 1 to 6 are the entry's words."""
    registers = Registers((0,), 7, (), (32, 1, state, move, 32))
    end = Instruction(Op.RETURN, (), (0, 0, STATE))
    return Program(registers, (Function((1, 2, 3, 4, 5, 6, 8, 9, STATE, MOVE), (*body, end)),))


HASH = Instruction(Op.SHA256, (), (MOVE,), (DIGEST,))


@pytest.mark.parametrize(
    ("too_much", "message"),
    [
        (program(state=3_000), "its state takes 3,098 bytes"),
        (program(move=1_025), "a move takes 1,025 bytes"),
        (program(Loop(COUNTER, 200, (HASH,))), "a move may take .* L2 gas"),
        (program(*[Instruction(Op.REQUIRE, (), (1,))] * 9_000), "takes 2,252 slots"),
    ],
)
def test_a_game_over_the_limits_is_refused(too_much, message):
    with pytest.raises(BackendError, match=f"too large for Starknet: .*{message}"):
        StarknetBackend.price(too_much)


def test_a_commitment_never_changes():
    """Channels in progress name their programs by it."""
    commitment = StarknetBackend.commitment(program(Loop(COUNTER, 9_000, (HASH,))))
    assert commitment.hex() == "064156fc44479d6b232b632cde075fddf0926bfd2412eedc2a529ab4fd656433"
    every_shape = (StarknetBackend.commitment(Maker(seed).program()) for seed in range(10))
    assert sha256(b"".join(every_shape)).hexdigest()[:16] == "e6f84542a2e69caa"


def test_the_class_never_changes():
    """Open channels live in its contract. A release with another must still accept this one."""
    assert shipped().class_hash[:18] == "0x4b15645803031b16"


def test_the_shipped_hash_is_the_shipped_code():
    assert hex(compute_sierra_class_hash(shipped().contract_class())) == shipped().class_hash


def test_our_signer_agrees_with_starknet_pys():
    random = Random(1)
    for bits in (8, 247, 249, 251):
        secret, message = random.getrandbits(250), random.getrandbits(bits) | 1 << bits - 1
        assert StarkKey(secret).public == private_to_stark_key(secret)
        assert StarkKey(secret).sign(message) == list(message_signature(message, secret))


@pytest.mark.parametrize("size", [0, 1, 30, 31, 32, 62, 100])
def test_byte_arrays_keep_their_zeros(size):
    for data in (bytes(size), Random(size).randbytes(size)):
        assert Felts(byte_array(data)).byte_array() == data


def test_pricing_and_help_do_not_import_starknet_py():
    code = "import sys, channelkit_backends.starknet.cli; sys.exit('starknet_py' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


async def refusal(settings, home):
    with pytest.raises((BackendError, UsageError)) as raised:
        async with StarknetBackend.open(settings, home):
            pass
    return str(raised.value)


@pytest.mark.anyio
async def test_a_missing_devnet_comes_with_the_way_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(toolchain, "cache", lambda: tmp_path)
    assert "cargo install --locked" in await refusal({}, tmp_path)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": "http://node.invalid/5ec"}, "use https"),
        ({"contract": "0x1"}, "url: Field required"),
        ({"url": "http://127.0.0.1", "contract": "04ab"}, "expected a Starknet address"),
        ({"url": "http://127.0.0.1", "accounts": {"a": {"private_key": "0x5ec"}}}, "key_file"),
    ],
)
async def test_bad_settings_are_named_and_not_echoed(settings, message, tmp_path):
    said = await refusal(settings, tmp_path)
    assert message in said and "5ec" not in said


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, '{"result": "0.8.1"}', "speaks JSON-RPC '0.8.1', and we need 0.10"),
        (200, "<html>", "did not answer as a Starknet node does"),
        (200, "[]", "did not answer as a Starknet node does"),
        (200, '{"error": "no"}', "did not answer as a Starknet node does"),
        (429, "\x1b[2Jslow down at /api-key", "answered with HTTP status 429"),
    ],
)
async def test_the_wrong_kind_of_server_is_refused(status, body, message, tmp_path):
    async def answer(request):
        return web.Response(status=status, text=body)

    app = web.Application()
    app.router.add_post("/api-key", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        said = await refusal({"url": str(server.make_url("/api-key"))}, tmp_path)
    assert message in said and "api-key" not in said and "\x1b" not in said

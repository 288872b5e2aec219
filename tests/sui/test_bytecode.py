"""What ships is what the source says, and what the VM runs is what ships."""

import json
import runpy
from hashlib import sha256
from pathlib import Path

import pytest
import sui_sandbox

from channelkit_backends.sui import bcs, vm
from channelkit_backends.sui.bytecode import module_name, shipped
from channelkit_backends.sui.limits import LIMITS
from channelkit_backends.sui.objects import to_text

ROOT = Path(__file__).parents[2]


@pytest.mark.toolchain
def test_the_shipped_bytecode_matches_its_source():
    script = runpy.run_path(str(ROOT / "scripts" / "build_sui.py"))
    assert script["build"]() == json.loads(script["SHIPPED"].read_text()), "run build_sui.py"


def test_the_package_never_changes():
    """Open channels live in it. A release with another must still accept this one."""
    assert sha256(b"".join(shipped().package.values())).hexdigest()[:16] == "08cdfe13dc42e68b"


def test_the_vm_runs_the_shipped_modules_but_for_their_address_and_one_name():
    running = {module_name(module): module for module in vm.modules()}
    for name, module in shipped().package.items():
        ran = running.pop(name)
        assert ran.count(vm.PACKAGE) == 1
        assert ran.count(b"ecdsa_vm") == (name == "terms")
        assert ran.replace(vm.PACKAGE, bytes(32)).replace(b"ecdsa_vm", b"ecdsa_k1") == module
    assert set(running) == {
        *("harness", "journal", "event", "transfer"),
        *("ecdsa_k1", "ecdsa_vm", "groth16"),
    }


def test_the_shipped_package_links_against_the_real_framework():
    """With no stand-in, so every declaration that it was compiled against is Sui's own."""
    package = to_text(vm.PACKAGE)
    result = sui_sandbox.call_view_function(
        package,
        "registry",  # which depends on every other module
        "name",
        pure_inputs=[b"\x07", bcs.blob(b"ab")],
        package_bytecodes={package: list(vm.published_at(vm.PACKAGE).values())},
        fetch_deps=False,
    )
    assert (result["error"], result["return_values"]) == (None, [["AwdhYg=="]])


def test_the_contract_and_the_backend_have_the_same_limits():
    source = "".join(path.read_text() for path in (ROOT / "contracts/sui/sources").iterdir())
    assert f"MAX_GAMES: u64 = {LIMITS.max_games};" in source
    assert f"MAX_STATE_BYTES: u64 = {LIMITS.max_state_bytes:_};" in source
    assert f"MAX_MOVE_BYTES: u64 = {LIMITS.max_move_bytes};" in source

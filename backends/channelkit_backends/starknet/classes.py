"""Compiled contract classes: making one, and the one that ships in the wheel."""

import gzip
import json
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

import msgspec
from starknet_py.common import create_casm_class, create_sierra_compiled_contract
from starknet_py.hash.casm_class_hash import compute_casm_class_hash
from starknet_py.hash.sierra_class_hash import compute_sierra_class_hash
from starknet_py.net.client_models import SierraContractClass

from channelkit.errors import BackendError
from channelkit_backends.starknet import toolchain

SHIPPED: Final = Path(__file__).with_name("channelkit.class.json.gz")


class CompiledClass(msgspec.Struct, frozen=True):
    """All that a declaration needs. The hashes are slow to work out, so they are kept."""

    class_hash: str
    compiled_class_hash: str
    sierra: str

    def contract_class(self) -> SierraContractClass:
        return _parse(self.sierra)

    def save(self, path: Path) -> None:
        path.write_bytes(gzip.compress(msgspec.json.encode(self), mtime=0))

    @staticmethod
    def load(path: Path) -> "CompiledClass":
        return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=CompiledClass)


@cache
def shipped() -> CompiledClass:
    return CompiledClass.load(SHIPPED)


def compile_contract(source: Path) -> CompiledClass:
    """Compile a `.cairo` file, or a folder with a `cairo_project.toml`, that has one contract."""
    with TemporaryDirectory() as scratch:
        sierra_file, casm_file = Path(scratch, "sierra.json"), Path(scratch, "casm.json")
        mode = ["--single-file"] if source.is_file() else []
        _run(toolchain.COMPILER, *mode, source, sierra_file)
        _run(toolchain.SIERRA_COMPILER, sierra_file, casm_file)
        whole, assembly = json.loads(sierra_file.read_text()), json.loads(casm_file.read_text())
    # Hints are no part of the hash, and starknet-py cannot parse all of them.
    casm = create_casm_class(json.dumps(assembly | {"hints": [], "pythonic_hints": []}))
    del whole["sierra_program_debug_info"]
    sierra = json.dumps(whole, separators=(",", ":"))
    class_hash = compute_sierra_class_hash(_parse(sierra))
    return CompiledClass(hex(class_hash), hex(compute_casm_class_hash(casm)), sierra)


def _parse(sierra: str) -> SierraContractClass:
    return create_sierra_compiled_contract(sierra).convert_to_sierra_contract_class()


def _run(program: str, *arguments: str | Path) -> None:
    done = subprocess.run([toolchain.require(program), *arguments], capture_output=True, text=True)
    if done.returncode:
        raise BackendError(f"{program} failed:\n{done.stderr}")

"""Compiles the realm into the package. scripts/cairo_toolchain.py provides the compilers."""

from pathlib import Path

from channelkit_backends.starknet.classes import compile_contract
from channelkit_backends.starknet.ownership import SHIPPED

compiled = compile_contract(Path(__file__).parent)
compiled.save(SHIPPED)
print(f"class hash {compiled.class_hash}")

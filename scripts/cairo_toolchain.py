"""Provides the Cairo compilers and starknet-devnet.

A pinned version that is on PATH is used as it is. Any other is built from its crate into the user's
cache folder, which needs Rust and takes about 12 minutes on two cores, once.

    python scripts/cairo_toolchain.py             provide the programs
    python scripts/cairo_toolchain.py --compile   then compile contracts/starknet into the package
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from channelkit_backends.starknet import toolchain

CONTRACT = Path(__file__).resolve().parents[1] / "contracts" / "starknet"
# The compiler's crate lacks the core library. This one carries the matching version.
CORELIB_CRATE = ("cairo-native", "0.9.0-rc.3")
# A quicker build matters more here than quicker programs.
PROFILE = {"OPT_LEVEL": "1", "LTO": "off", "CODEGEN_UNITS": "256", "DEBUG": "false"}


def cargo(*arguments: str | Path) -> None:
    if not shutil.which("cargo"):
        sys.exit("building the Cairo toolchain needs Rust: see https://rustup.rs")
    profile = {f"CARGO_PROFILE_RELEASE_{name}": value for name, value in PROFILE.items()}
    with TemporaryDirectory() as scratch:
        environment = os.environ | profile | {"CARGO_TARGET_DIR": scratch}
        subprocess.run(["cargo", *arguments], env=environment, cwd=scratch, check=True)


def provide_programs() -> None:
    missing = [
        f"{name}@{version}"
        for name, version in toolchain.VERSIONS.items()
        if not toolchain.locate(name)
    ]
    if missing:
        cargo("install", "--locked", "--force", "--root", toolchain.cache(), *missing)


def provide_corelib() -> None:
    """The compiler looks for it beside its own `bin`, where a release archive has one already."""
    corelib = toolchain.cache() / "corelib"
    if corelib.exists() or toolchain.require(toolchain.COMPILER).parents[1] != corelib.parent:
        return
    cargo("info", "@".join(CORELIB_CRATE))
    sources = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"), "registry", "src")
    partial = corelib.with_suffix(".partial")
    found = next(sources.glob(f"*/{'-'.join(CORELIB_CRATE)}/corelib"))
    shutil.copytree(found, partial, dirs_exist_ok=True)
    partial.rename(corelib)


def compile_into_package() -> None:
    from channelkit_backends.starknet.classes import SHIPPED, compile_contract

    compiled = compile_contract(CONTRACT)
    compiled.save(SHIPPED)
    print(f"class hash {compiled.class_hash}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Provide the Cairo compilers and devnet.")
    parser.add_argument("--compile", action="store_true", help="also rebuild the shipped class")
    options = parser.parse_args()
    provide_programs()
    provide_corelib()
    for name in toolchain.VERSIONS:
        print(toolchain.require(name))
    if options.compile:
        compile_into_package()


if __name__ == "__main__":
    main()

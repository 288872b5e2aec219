"""Sui's Move VM in this process. It keeps nothing: each call is given the objects that it needs."""

import re
from base64 import b64decode
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Final, NamedTuple

from channelkit.errors import BackendError, Rejected
from channelkit_backends.sui import bcs
from channelkit_backends.sui.bytecode import abort_reason, published_at, relocate, shipped
from channelkit_backends.sui.limits import MAX_COMPUTATION, MAX_OBJECT_BYTES
from channelkit_backends.sui.objects import (
    Ownership,
    SuiObject,
    canonical,
    field_id,
    from_text,
    to_text,
)

PACKAGE: Final = from_text("0xc4a22e1")
_FRAMEWORK: Final = from_text("0x2")
_ABORT: Final = re.compile(r'ABORTED, sub_status: Some\((\d+)\).*location: .*?Identifier\("(\w+)"')
_FAULT: Final = re.compile(r"major_status: (ARITHMETIC_ERROR|VECTOR_OPERATION_ERROR|OUT_OF_GAS)")


class Written(NamedTuple):
    object: SuiObject
    owner: bytes
    """The address that was sent it, or the parent of a dynamic field."""


class Effects(NamedTuple):
    written: list[Written]
    events: list[tuple[str, bytes]]
    """The name and the BCS of each."""
    gas: int


@cache
def modules() -> list[bytes]:
    """The shipped package, with one name changed; then what only the VM needs."""
    code = shipped()
    return [
        *(module.replace(b"ecdsa_k1", b"ecdsa_vm") for module in published_at(PACKAGE).values()),
        relocate(code.harness, PACKAGE),
        *(relocate(module, _FRAMEWORK) for module in code.stand_ins.values()),
    ]


def evaluate(
    module: str,
    function: str,
    arguments: Sequence[bytes],
    coin_type: str | None = None,
    fields: Iterable[Written] = (),
) -> tuple[bytes, int]:
    """What a function returns and the gas that it took. Raises Rejected if it fails."""
    import sui_sandbox

    children: dict[str, list[dict[str, object]]] = {}
    for field, parent in fields:
        child = {"child_id": to_text(field.id), "bcs_bytes": field.contents, "type_tag": field.type}
        children.setdefault(to_text(parent), []).append(dict(child))
    result = sui_sandbox.call_view_function(
        to_text(PACKAGE),
        module,
        function,
        type_args=[coin_type] if coin_type else [],
        pure_inputs=list(arguments),
        child_objects=children,
        package_bytecodes={to_text(PACKAGE): modules()},
        # Either of these would call public servers.
        fetch_deps=False,
        fetch_child_objects=False,
    )
    if not result["success"]:
        raise _failure(result["error"])
    if result["gas_used"] >= MAX_COMPUTATION:  # the meter stops there, but the VM goes on
        raise Rejected("it takes more gas than Sui allows a transaction")
    return b64decode(result["return_values"][0][0]), result["gas_used"]


def transact(
    function: str, arguments: Sequence[bytes], coin_type: str | None, fields: Iterable[Written]
) -> Effects:
    """Run one of the package's actions. The caller stores what was written."""
    returned, gas = evaluate("harness", function, arguments, coin_type, fields)
    effects = bcs.Cursor(returned)
    notes, acted, paid = (bcs.Cursor(effects.blob()) for _ in range(3))
    written, events = [], []
    while not notes.done:
        written.append(_written(notes))
    if any(len(each.object.contents) > MAX_OBJECT_BYTES for each in written):
        raise Rejected("an object is over Sui's limit of 250 KB")
    while not acted.done:
        events.append(("Acted", bcs.blob(acted.blob()) + bcs.blob(acted.blob()) + acted.address()))
    while not paid.done:
        events.append(("Paid", bcs.blob(paid.blob()) + paid.address() + paid.take(8)))
    return Effects(written, events, gas)


def _written(notes: bcs.Cursor) -> Written:
    ownership, owner, type_name = Ownership(notes.number(1)), notes.address(), notes.blob().decode()
    name, contents = notes.blob(), notes.blob()
    if ownership is Ownership.FIELD:
        type_name = f"0x2::dynamic_field::Field<vector<u8>,{type_name}>"
        contents = field_id(owner, name) + bcs.blob(name) + contents
    stored = SuiObject(contents[: bcs.ADDRESS_BYTES], canonical(type_name), contents, ownership)
    return Written(stored, owner)


class Aborted(Rejected):
    def __init__(self, module: str, code: int) -> None:
        super().__init__(abort_reason(module, code))
        self.module = module
        self.code = code


def _failure(error: str) -> BackendError:
    if abort := _ABORT.search(error):
        return Aborted(abort[2], int(abort[1]))
    if fault := _FAULT.search(error):
        return Rejected(f"the call failed: {fault[1].lower().replace('_', ' ')}")
    return BackendError(f"the Move VM could not run the call: {error}")

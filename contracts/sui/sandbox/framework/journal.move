/// The embedded VM returns values and nothing else, so a call keeps a journal of its effects.
module sui::journal;

use std::bcs;
use std::type_name::{Self, TypeName};
use sui::event;

const OWNED: u8 = 0;
const SHARED: u8 = 1;
const FROZEN: u8 = 2;
const FIELD: u8 = 3;

public struct Written has copy, drop {
    ownership: u8,
    owner: address,
    type_name: TypeName,
    /// Of a dynamic field.
    name: vector<u8>,
    contents: vector<u8>,
}

public fun owned<T>(object: &T, owner: address) { note(OWNED, owner, vector[], object) }

public fun shared<T>(object: &T) { note(SHARED, @0x0, vector[], object) }

public fun frozen<T>(object: &T) { note(FROZEN, @0x0, vector[], object) }

public fun field<V>(parent: address, name: vector<u8>, value: &V) {
    note(FIELD, parent, name, value)
}

/// The events of one type so far, in BCS and joined.
public fun events<T: copy + drop>(): vector<u8> { event::events_by_type<T>() }

fun note<T>(ownership: u8, owner: address, name: vector<u8>, value: &T) {
    let type_name = type_name::with_defining_ids<T>();
    event::emit(Written { ownership, owner, type_name, name, contents: bcs::to_bytes(value) })
}

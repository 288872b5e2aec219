// The signatures of what the package uses from Sui's framework, for compiling offline.
// None of this is ever run: the VM links the package against the real framework.

module sui::tx_context {
    public struct TxContext has drop {}
}

module sui::object {
    public struct ID has copy, drop, store { bytes: address }
    public struct UID has store { id: ID }
    public native fun new(ctx: &mut sui::tx_context::TxContext): UID;
    public native fun id<T: key>(object: &T): ID;
    public native fun id_to_bytes(id: &ID): vector<u8>;
}

module sui::address {
    public native fun from_bytes(bytes: vector<u8>): address;
}

module sui::dynamic_field {
    public native fun add<N: copy + drop + store, V: store>(object: &mut UID, name: N, value: V);
    public native fun borrow<N: copy + drop + store, V: store>(object: &UID, name: N): &V;
    public native fun borrow_mut<N: copy + drop + store, V: store>(uid: &mut UID, name: N): &mut V;
    public native fun exists_<N: copy + drop + store>(object: &UID, name: N): bool;
}

module sui::package {
    public struct UpgradeCap has key, store { id: UID }
}

module sui::clock {
    public struct Clock has key { id: UID }
    public native fun timestamp_ms(clock: &Clock): u64;
}

module sui::balance {
    public struct Balance<phantom T> has store { value: u64 }
    public native fun zero<T>(): Balance<T>;
    public native fun join<T>(balance: &mut Balance<T>, other: Balance<T>): u64;
    public native fun split<T>(balance: &mut Balance<T>, value: u64): Balance<T>;
    public native fun withdraw_all<T>(balance: &mut Balance<T>): Balance<T>;
}

module sui::coin {
    use sui::balance::Balance;

    public struct Coin<phantom T> has key, store { id: UID, balance: Balance<T> }
    public native fun value<T>(coin: &Coin<T>): u64;
    public native fun into_balance<T>(coin: Coin<T>): Balance<T>;
    public native fun take<T>(balance: &mut Balance<T>, value: u64, ctx: &mut TxContext): Coin<T>;
}

// The signatures of what the package uses from Move's standard library, for compiling offline.
// None of this is ever run: the VM links the package against the real library.

#[defines_primitive(vector)]
module std::vector {
    #[bytecode_instruction]
    public native fun length<E>(v: &vector<E>): u64;
    #[bytecode_instruction, syntax(index)]
    public native fun borrow<E>(v: &vector<E>, i: u64): &E;
    #[bytecode_instruction, syntax(index)]
    public native fun borrow_mut<E>(v: &mut vector<E>, i: u64): &mut E;
    #[bytecode_instruction]
    public native fun push_back<E>(v: &mut vector<E>, e: E);
    public native fun contains<E>(v: &vector<E>, e: &E): bool;
    public native fun remove<E>(v: &mut vector<E>, i: u64): E;
}

module std::option {
    public struct Option<E> has copy, drop, store { vec: vector<E> }
    public native fun none<E>(): Option<E>;
    public native fun some<E>(e: E): Option<E>;
    public native fun is_none<E>(o: &Option<E>): bool;
    public native fun is_some<E>(o: &Option<E>): bool;
    public native fun extract<E>(o: &mut Option<E>): E;
}

module std::ascii {
    public struct String has copy, drop, store { bytes: vector<u8> }
    public native fun into_bytes(s: String): vector<u8>;
}

module std::type_name {
    public struct TypeName has copy, drop, store { name: std::ascii::String }
    public native fun with_defining_ids<T>(): TypeName;
    public native fun into_string(name: TypeName): std::ascii::String;
}

module std::hash {
    public native fun sha2_256(data: vector<u8>): vector<u8>;
}

module std::bcs {
    public native fun to_bytes<T>(value: &T): vector<u8>;
}

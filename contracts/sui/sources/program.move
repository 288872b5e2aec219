/// A portable program, decoded once and frozen. Its hash is that of its encoding.
///
/// Programs are not validated here. Both players checked theirs before signing its hash, and the
/// worst that another can do is to abort or to split its own game's pot.
module channelkit::program;

use channelkit::bytes::{Self, Reader};
use std::hash::sha2_256;

/// the program is not in version 1 of the format
const EAnotherFormat: u64 = 1;

const MAGIC: vector<u8> = b"CKP\x01";

public struct Function has store {
    start: u16,
    parameters: vector<u16>,
}

public struct Program has key {
    id: UID,
    hash: vector<u8>,
    word_constants: vector<u128>,
    word_variables: u16,
    string_constants: vector<vector<u8>>,
    string_sizes: vector<u16>,
    functions: vector<Function>,
    /// Each is its code, then its operands.
    instructions: vector<vector<u16>>,
}

public(package) fun publish(code: vector<u8>, ctx: &mut TxContext): ID {
    let mut reader = bytes::reader(code);
    assert!(reader.take(4) == MAGIC, EAnotherFormat);
    let program = Program {
        id: object::new(ctx),
        hash: sha2_256(code),
        word_constants: take_list!(&mut reader, |reader| take_word(reader)),
        word_variables: reader.take_u16(),
        string_constants: take_list!(&mut reader, |reader| reader.take_sized()),
        string_sizes: take_numbers(&mut reader),
        functions: take_list!(&mut reader, |reader| take_function(reader)),
        instructions: take_list!(&mut reader, |reader| take_instruction(reader)),
    };
    reader.finish();
    let id = object::id(&program);
    transfer::freeze_object(program);
    id
}

public fun hash(program: &Program): &vector<u8> { &program.hash }

public(package) fun instructions(program: &Program): &vector<vector<u16>> { &program.instructions }

/// A function's first instruction and its parameters.
public(package) fun function(program: &Program, index: u16): (u64, &vector<u16>) {
    let function = &program.functions[index as u64];
    (function.start as u64, &function.parameters)
}

/// The words as a move finds them: the constants, then zeros.
public(package) fun words(program: &Program): vector<u128> {
    let (mut words, mut left) = (program.word_constants, program.word_variables);
    while (left > 0) {
        words.push_back(0);
        left = left - 1;
    };
    words
}

/// The strings as a move finds them: the constants, then empty ones.
public(package) fun strings(program: &Program): vector<vector<u8>> {
    let (mut strings, mut left) = (program.string_constants, program.string_sizes.length());
    while (left > 0) {
        strings.push_back(vector[]);
        left = left - 1;
    };
    strings
}

/// The size of a variable string.
public(package) fun size(program: &Program, register: u16): u64 {
    let words = program.word_constants.length() + (program.word_variables as u64);
    program.string_sizes[(register as u64) - words - program.string_constants.length()] as u64
}

macro fun take_list<$T>($reader: &mut Reader, $take: |&mut Reader| -> $T): vector<$T> {
    let reader = $reader;
    let (mut items, count) = (vector[], reader.take_u16() as u64);
    while (items.length() < count) items.push_back($take(reader));
    items
}

fun take_word(reader: &mut Reader): u128 {
    let size = reader.take_u8() as u64;
    reader.take_number(size)
}

fun take_numbers(reader: &mut Reader): vector<u16> {
    take_list!(reader, |reader| reader.take_u16())
}

fun take_function(reader: &mut Reader): Function {
    Function { start: reader.take_u16(), parameters: take_numbers(reader) }
}

fun take_instruction(reader: &mut Reader): vector<u16> {
    let (mut instruction, mut left) = (vector[reader.take_u8() as u16], reader.take_u8());
    while (left > 0) {
        instruction.push_back(reader.take_u16());
        left = left - 1;
    };
    instruction
}

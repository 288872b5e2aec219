/// Runs one move of a portable program, as docs/program.md specifies. An illegal move aborts.
///
/// Gas is charged for each Move instruction, so codes are told apart by range before by value.
module channelkit::interpreter;

use channelkit::bytes;
use channelkit::game::{Position, Setup};
use channelkit::program::Program;
use channelkit::proofs::{Self, Prepared};
use channelkit::sorting;
use std::hash::sha2_256;

/// illegal move: the rules refuse it
const EIllegalMove: u64 = 1;

const COPY: u16 = 0;
const ADD: u16 = 1;
const SUB: u16 = 2;
const MUL: u16 = 3;
const DIV: u16 = 4;
const MOD: u16 = 5;
const AND: u16 = 6;
const OR: u16 = 7;
const XOR: u16 = 8;
const EQ: u16 = 9;
const NE: u16 = 10;
const LT: u16 = 11;
const LE: u16 = 12;
const POW2: u16 = 13;
const SELECT: u16 = 14;
const READ: u16 = 15;
const SAME: u16 = 16;
const CLONE: u16 = 17;
const BYTES: u16 = 18;
const SLICE: u16 = 19;
const SPLICE: u16 = 20;
const CONCAT: u16 = 21;
const SORT: u16 = 22;
const SHA256: u16 = 23;
const GROTH16: u16 = 24;
const REQUIRE: u16 = 25;
const CALL: u16 = 27;
const RETURN: u16 = 28;
const IF: u16 = 29;
const LOOP: u16 = 31;
const NEXT: u16 = 32;

/// Returns the turn, seat a's share and the state after the move.
public(package) fun interpret(
    program: &Program,
    keys: &vector<Prepared>,
    channel: vector<u8>,
    setup: &Setup,
    before: &Position,
    mut played: vector<u8>,
): (u128, u128, vector<u8>) {
    let (start, parameters) = program.function(0);
    let (move_size, padded_size) = (played.length(), program.size(parameters[9]));
    assert!(setup.terms().length() == program.size(parameters[7]), EIllegalMove);
    assert!(before.state().length() == program.size(parameters[8]), EIllegalMove);
    assert!(move_size <= padded_size, EIllegalMove);
    while (played.length() < padded_size) played.push_back(0);

    let (words, strings) = (&mut program.words(), &mut program.strings());
    let (stake_a, stake_b) = setup.stakes();
    set!(words, parameters[0], setup.number() as u128);
    set!(words, parameters[1], stake_a as u128);
    set!(words, parameters[2], stake_b as u128);
    set!(words, parameters[3], before.moves() as u128);
    set!(words, parameters[4], before.turn() as u128);
    set!(words, parameters[5], move_size as u128);
    set_string!(words, strings, parameters[6], channel);
    set_string!(words, strings, parameters[7], *setup.terms());
    set_string!(words, strings, parameters[8], *before.state());
    set_string!(words, strings, parameters[9], played);

    let results = run(program, keys, words, strings, start);
    (word!(words, results[1]), word!(words, results[2]), *string!(words, strings, results[3]))
}

/// Runs a function from its first instruction, and returns the `RETURN` that it reached.
/// In this module `x` is an instruction: `x[0]` is its code, and the rest are its operands.
fun run(
    program: &Program,
    keys: &vector<Prepared>,
    words: &mut vector<u128>,
    strings: &mut vector<vector<u8>>,
    mut at: u64,
): vector<u16> {
    let instructions = program.instructions();
    loop {
        let x = &instructions[at];
        let op = x[0];
        at = at + 1;
        if (op <= LE) {
            if (op == COPY) set!(words, x[2], word!(words, x[1]))
            else set!(words, x[3], calculate(op, word!(words, x[1]), word!(words, x[2])))
        } else if (op >= IF) {
            if (op == IF) {
                if (word!(words, x[2]) == 0) at = x[1] as u64
            } else if (op == NEXT) {
                let count = word!(words, x[3]) + 1;
                set!(words, x[3], count);
                if (count < x[2] as u128) at = x[1] as u64
            } else if (op == LOOP) set!(words, x[1], 0)
            else at = x[1] as u64 // ELSE, BREAK and CONTINUE
        } else if (op <= SAME) make_word(op, x, words, strings)
        else if (op <= SHA256) make_string(op, x, words, strings)
        else if (op == REQUIRE) assert!(word!(words, x[1]) != 0, EIllegalMove)
        else if (op == CALL) call(program, keys, x, words, strings)
        else if (op == RETURN) return *x
        else if (op == GROTH16) groth16(keys, x, words, strings)
        else abort EIllegalMove // FAIL
    }
}

fun calculate(op: u16, a: u128, b: u128): u128 {
    if (op <= MUL) {
        if (op == ADD) a + b else if (op == SUB) a - b else a * b
    } else if (op >= EQ) {
        let holds = if (op <= NE) (a == b) == (op == EQ) else if (op == LT) a < b else a <= b;
        if (holds) 1 else 0
    } else if (op <= MOD) {
        if (op == DIV) a / b else a % b
    } else if (op == AND) a & b
    else if (op == OR) a | b
    else if (op == XOR) a ^ b
    else abort EIllegalMove
}

fun make_word(op: u16, x: &vector<u16>, words: &mut vector<u128>, strings: &vector<vector<u8>>) {
    if (op == READ) {
        let (s, at) = (string!(words, strings, x[2]), word!(words, x[3]) as u64);
        set!(words, x[4], bytes::number(s, at, x[1] as u64))
    } else if (op == SELECT) {
        let chosen = if (word!(words, x[1]) != 0) x[2] else x[3];
        set!(words, x[4], word!(words, chosen))
    } else if (op == POW2) {
        set!(words, x[2], 1 << (word!(words, x[1]) as u8))
    } else {
        let same = string!(words, strings, x[1]) == string!(words, strings, x[2]);
        set!(words, x[3], if (same) 1 else 0)
    }
}

fun make_string(op: u16, x: &vector<u16>, words: &vector<u128>, strings: &mut vector<vector<u8>>) {
    let made = if (op == BYTES) {
        let mut u = vector[];
        bytes::put_number(&mut u, word!(words, x[2]), x[1] as u8);
        u
    } else if (op == SLICE) {
        bytes::slice(string!(words, strings, x[2]), word!(words, x[3]) as u64, x[1] as u64)
    } else if (op == CLONE) *string!(words, strings, x[1])
    else if (op == SPLICE) splice(x, words, strings)
    else if (op == CONCAT) concat(x, words, strings)
    else if (op == SORT) sorting::sort(string!(words, strings, x[3]), x[1] as u64, x[2] == 1)
    else sha2_256(*string!(words, strings, x[1]));
    set_string!(words, strings, x[x.length() - 1], made)
}

fun splice(x: &vector<u16>, words: &vector<u128>, strings: &vector<vector<u8>>): vector<u8> {
    let (mut u, t) = (*string!(words, strings, x[1]), string!(words, strings, x[3]));
    let (at, mut left) = (word!(words, x[2]) as u64, t.length());
    while (left > 0) {
        left = left - 1;
        *&mut u[at + left] = t[left];
    };
    u
}

fun concat(x: &vector<u16>, words: &vector<u128>, strings: &vector<vector<u8>>): vector<u8> {
    let (mut u, mut index, output) = (*string!(words, strings, x[1]), 2, x.length() - 1);
    while (index < output) {
        bytes::put(&mut u, string!(words, strings, x[index]));
        index = index + 1;
    };
    u
}

fun groth16(
    keys: &vector<Prepared>,
    x: &vector<u16>,
    words: &vector<u128>,
    strings: &vector<vector<u8>>,
) {
    let (key, proof) = (*string!(words, strings, x[1]), *string!(words, strings, x[2]));
    proofs::verify(keys, key, proof, *string!(words, strings, x[3]))
}

/// No two functions share a variable, so values can be copied one at a time.
fun call(
    program: &Program,
    keys: &vector<Prepared>,
    x: &vector<u16>,
    words: &mut vector<u128>,
    strings: &mut vector<vector<u8>>,
) {
    let (start, parameters) = program.function(x[1]);
    let (arity, mut index) = (parameters.length(), 0);
    while (index < arity) {
        assign(words, strings, x[2 + index], parameters[index]);
        index = index + 1;
    };
    let results = run(program, keys, words, strings, start);
    let (end, mut index) = (results.length(), 1);
    while (index < end) {
        assign(words, strings, results[index], x[1 + arity + index]);
        index = index + 1;
    }
}

fun assign(words: &mut vector<u128>, strings: &mut vector<vector<u8>>, from: u16, to: u16) {
    if ((from as u64) < words.length()) set!(words, to, word!(words, from))
    else set_string!(words, strings, to, *string!(words, strings, from))
}

// Macros, because a call would double the cost of touching a register.

macro fun word<$Words>($words: $Words, $register: u16): u128 {
    *vector::borrow($words, $register as u64)
}

macro fun set($words: &mut vector<u128>, $register: u16, $value: u128) {
    *vector::borrow_mut($words, $register as u64) = $value
}

/// Strings are numbered after the words.
macro fun string<$Words, $Strings>(
    $words: $Words,
    $strings: $Strings,
    $register: u16,
): &vector<u8> {
    vector::borrow($strings, ($register as u64) - vector::length<u128>($words))
}

macro fun set_string<$Words>(
    $words: $Words,
    $strings: &mut vector<vector<u8>>,
    $register: u16,
    $value: vector<u8>,
) {
    *vector::borrow_mut($strings, ($register as u64) - vector::length<u128>($words)) = $value
}

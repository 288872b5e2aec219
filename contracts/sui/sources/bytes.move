/// Flat big-endian bytes. Reading past the end aborts.
module channelkit::bytes;

/// there are bytes left over
const ELeftOver: u64 = 1;

public struct Reader has drop {
    data: vector<u8>,
    at: u64,
}

public(package) fun reader(data: vector<u8>): Reader {
    Reader { data, at: 0 }
}

public(package) fun take(reader: &mut Reader, size: u64): vector<u8> {
    let at = reader.at;
    reader.at = at + size;
    slice(&reader.data, at, size)
}

public(package) fun take_sized(reader: &mut Reader): vector<u8> {
    let size = reader.take_u16() as u64;
    reader.take(size)
}

public(package) fun take_number(reader: &mut Reader, size: u64): u128 {
    let at = reader.at;
    reader.at = at + size;
    number(&reader.data, at, size)
}

public(package) fun take_u8(reader: &mut Reader): u8 {
    let at = reader.at;
    reader.at = at + 1;
    reader.data[at]
}

public(package) fun take_u16(reader: &mut Reader): u16 {
    let at = reader.at;
    reader.at = at + 2;
    (reader.data[at] as u16) << 8 | (reader.data[at + 1] as u16)
}

public(package) fun take_u32(reader: &mut Reader): u32 {
    reader.take_number(4) as u32
}

public(package) fun take_u64(reader: &mut Reader): u64 {
    reader.take_number(8) as u64
}

public(package) fun is_done(reader: &Reader): bool {
    reader.at == reader.data.length()
}

public(package) fun finish(reader: Reader) {
    assert!(reader.is_done(), ELeftOver);
}

public(package) fun slice(data: &vector<u8>, mut at: u64, size: u64): vector<u8> {
    let (mut piece, end) = (vector[], at + size);
    while (at < end) {
        piece.push_back(data[at]);
        at = at + 1;
    };
    piece
}

public(package) fun number(data: &vector<u8>, mut at: u64, size: u64): u128 {
    let (mut value, end) = (0, at + size);
    while (at < end) {
        value = value << 8 | (data[at] as u128);
        at = at + 1;
    };
    value
}

/// Cheaper than `vector::append`, which first reverses what it is given.
public(package) fun put(out: &mut vector<u8>, data: &vector<u8>) {
    let (mut at, end) = (0, data.length());
    while (at < end) {
        out.push_back(data[at]);
        at = at + 1;
    }
}

public(package) fun put_sized(out: &mut vector<u8>, data: &vector<u8>) {
    put_number(out, (data.length() as u16) as u128, 2);
    put(out, data);
}

public(package) fun put_number(out: &mut vector<u8>, value: u128, size: u8) {
    let mut shift = size * 8;
    while (shift > 0) {
        shift = shift - 8;
        out.push_back((value >> shift & 0xff) as u8);
    }
}

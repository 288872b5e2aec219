/// The `SORT` instruction: a merge sort, so that no input costs much more than another.
module channelkit::sorting;

use channelkit::bytes;

public(package) fun sort(string: &vector<u8>, width: u64, descending: bool): vector<u8> {
    let (mut sorted, mut index, count) = (vector[], 0, string.length() / width);
    if (count == 0) return sorted;
    let rising = rising(string, width, 0, count);
    while (index < count) {
        let next = if (descending) count - 1 - index else index;
        bytes::put_number(&mut sorted, rising[next], width as u8);
        index = index + 1;
    };
    sorted
}

fun rising(string: &vector<u8>, width: u64, from: u64, to: u64): vector<u128> {
    if (to - from == 1) return vector[bytes::number(string, from * width, width)];
    let middle = (from + to) / 2;
    merge(&rising(string, width, from, middle), &rising(string, width, middle, to))
}

fun merge(left: &vector<u128>, right: &vector<u128>): vector<u128> {
    let (mut merged, mut l, mut r) = (vector[], 0, 0);
    let (left_end, right_end) = (left.length(), right.length());
    while (l < left_end || r < right_end) {
        if (r == right_end || (l < left_end && left[l] <= right[r])) {
            merged.push_back(left[l]);
            l = l + 1;
        } else {
            merged.push_back(right[r]);
            r = r + 1;
        }
    };
    merged
}

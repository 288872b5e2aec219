/// For explorers and indexers. Players read the objects, which nodes never prune.
module channelkit::events;

use sui::event;

public struct Acted has copy, drop {
    channel: vector<u8>,
    /// The action's name, in ASCII.
    action: vector<u8>,
    /// The registry, channel or referee that was acted on.
    object: ID,
}

public struct Paid has copy, drop {
    channel: vector<u8>,
    payout: address,
    amount: u64,
}

public(package) fun acted(channel: vector<u8>, action: vector<u8>, object: ID) {
    event::emit(Acted { channel, action, object });
}

public(package) fun paid(channel: vector<u8>, payout: address, amount: u64) {
    event::emit(Paid { channel, payout, amount });
}

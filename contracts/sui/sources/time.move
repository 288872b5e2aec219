module channelkit::time;

use sui::clock::Clock;

/// Every deadline is in whole seconds.
public(package) fun now(clock: &Clock): u64 {
    clock.timestamp_ms() / 1000
}

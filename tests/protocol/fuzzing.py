"""Seeded damage to msgpack, at the level of bytes and of values."""

from msgspec import msgpack

ODD_VALUES = [
    *(None, True, -1, 0, 1, 2, 255, 2**16, 2**32 - 1, 2**32, 2**63, 2**64 - 1, 1.5, "", "x"),
    *(b"", b"\0", bytes(31), bytes(32), bytes(33), bytes(70_000), [], [[]], {}, {"a": 1}),
]


def mutations(good, random, count):
    for _ in range(count):
        if random.random() < 0.4:
            yield damaged_bytes(good, random)
        else:
            yield msgpack.encode(damaged_value(msgpack.decode(good), random))


def damaged_bytes(data, random):
    at, junk = random.randrange(len(data)), random.randbytes(random.randint(1, 4))
    flipped = bytes([data[at] ^ 1 << random.randrange(8)])
    return random.choice(
        [
            data[:at],
            data[:at] + flipped + data[at + 1 :],
            data[:at] + junk + data[at:],
            data[:at] + junk + data[at + len(junk) :],
        ]
    )


def damaged_value(value, random):
    if random.random() < 0.08:
        return random.choice(ODD_VALUES)
    match value:
        case [_, *_]:
            at = random.randrange(len(value))
            if random.random() < 0.1:
                return value[:at] + value[at : at + 1] * random.choice([0, 2]) + value[at + 1 :]
            return [*value[:at], damaged_value(value[at], random), *value[at + 1 :]]
        case dict() if value:
            key = random.choice(list(value))
            return {**value, key: damaged_value(value[key], random)}
        case bytes() if value:
            return damaged_bytes(value, random)
        case int() if random.random() < 0.6:
            return (value + random.choice([-1, 1])) % 2**64
        case _:
            return random.choice(ODD_VALUES)

"""A small circuit that the kit's tests share."""

from channelkit.zk import Circuit, to_bits


@Circuit
def factors(c):
    product = c.public("product")
    c.public("memo")  # no constraint mentions it
    p, q = c.private("p"), c.private("q")
    to_bits(p - 2, 3, "p is not from 2 to 9")
    c.equal(p * q, product, "those are not its factors")

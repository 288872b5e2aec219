"""Limits that more keys, or a new seat, must not lift."""

from types import SimpleNamespace

from channelkit.rooms import Runner, messages
from channelkit.rooms.connection import STALL_SECONDS, Connection
from channelkit.rooms.host import Host
from channelkit.rooms.seats import Visitor
from tests.rooms.meadow import Meadow


def test_leaving_and_joining_again_does_not_renew_the_chat_limit():
    heard = []
    host, visitor = Host(Runner(Meadow), "CODE"), Visitor(heard.append, print)
    host.attach(visitor)
    for _ in range(20):
        host.enter(visitor, "key", "Ann")
        (member,) = visitor.seats
        host.receive(visitor, messages.Say(member, "hello").encode())
        host.receive(visitor, messages.Leave(member).encode())
    assert sum(b"hello" in each for each in heard) == 5


def test_keys_that_can_have_no_seat_do_not_raise_the_input_rate():
    taken = []
    peer = SimpleNamespace(send=len, close=list, socket=SimpleNamespace(scope={}))
    connection = Connection(peer, SimpleNamespace(keys=range(64)), Meadow, watching=False)
    connection._place = SimpleNamespace(receive=lambda visitor, data: taken.append(data))
    burst = Meadow.tick_rate * Meadow.inputs_per_tick * STALL_SECONDS + Meadow.input_backlog
    for _ in range(32 * burst):
        connection._receive(b"\1")
    assert Meadow.max_members * burst <= len(taken) + 1 < 2 * Meadow.max_members * burst

import pytest

from channelkit import zk
from tests.zk.circuits import factors


@pytest.fixture(scope="session")
def setup():
    return zk.Setup.create(factors.r1cs, "first")


@pytest.fixture(scope="session")
def witness():
    return factors.witness(product=35, memo=9, p=5, q=7)


@pytest.fixture(scope="session")
def proof(setup, witness):
    return zk.Prover(setup.key).prove(witness)

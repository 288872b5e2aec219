"""chia-blockchain's simulated full node and a real wallet, on loopback, in a process of their own.

Run as a script, it writes their settings to the file named by its argument, and serves until its
input closes.
"""

import asyncio
import json
import sys
from pathlib import Path

from chia.simulator.block_tools import BlockTools, test_constants
from chia.simulator.keyring import TempKeyring
from chia.simulator.setup_services import setup_wallet_node
from chia.simulator.start_simulator import create_full_node_simulator_service
from chia.util.network import WebServer

LOOPBACK = "127.0.0.1"
# By default a node dials introducers, DNS seeders and the router.
ISOLATED = {
    "self_hostname": LOOPBACK,
    "full_node.port": 0,
    "full_node.rpc_port": 0,
    "full_node.introducer_peer": None,
    "full_node.dns_servers": [],
    "full_node.full_node_peers": [],
    "full_node.enable_upnp": False,
    "full_node.target_outbound_peer_count": 0,
    "full_node.single_threaded": True,
    "wallet.dns_servers": [],
    "wallet.connect_to_unknown_peers": False,
    "simulator.auto_farm": False,
    "simulator.use_current_time": True,
}


def listen_on_loopback_only():
    """The peer port, which the wallet needs, has no setting for its address."""
    create = WebServer.create
    WebServer.create = lambda hostname, **options: create(hostname=LOOPBACK, **options)


def name_the_network(config):
    """A node with no peers counts as synced only if its network is called a simulator."""
    for table in (config, config["full_node"], config["wallet"]):
        for overrides in table["network_overrides"].values():
            overrides["simulator"] = overrides["testnet0"]
        table["selected_network"] = "simulator"


async def serve(report):
    with (
        TempKeyring() as keys,
        BlockTools(test_constants, None, keys, config_overrides=dict(ISOLATED)) as tools,
    ):
        await tools.setup_keys()
        await tools.setup_plots(
            num_og_plots=3,
            num_pool_plots=0,
            num_non_keychain_plots=0,
            plot_size=19,
            num_v2_plots=0,
            bitfield=False,
        )
        config = tools._config
        name_the_network(config)
        node = await create_full_node_simulator_service(
            tools.root_path, config, tools, connect_to_daemon=False
        )
        async with (
            node.manage(),
            setup_wallet_node(
                LOOPBACK, tools.constants, tools, full_node_port=node._server.get_port()
            ) as wallet,
        ):
            settings = {
                "network": config["selected_network"],
                "node": f"https://{LOOPBACK}:{node.rpc_server.listen_port}",
                "certificates": str(tools.root_path / "config" / "ssl"),
                "wallet": f"https://{LOOPBACK}:{wallet.rpc_server.listen_port}",
                "fingerprint": wallet._node.logged_in_fingerprint,
            }
            report.with_suffix(".part").write_text(json.dumps(settings))
            report.with_suffix(".part").rename(report)
            await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    listen_on_loopback_only()
    asyncio.run(serve(Path(sys.argv[1])))

"""Real hub processes, PostgreSQL and Redis, all on loopback."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.cli.running import start


@contextmanager
def ending(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def hub_process(home, *flags):
    with ending(start("hub", "--port", 0, *flags, home=home)) as process:
        process.url = process.stdout.readline().strip()
        assert process.url, process.stderr.read()
        yield process
        process.kill()
        assert "Traceback" not in (complaints := process.stderr.read()), complaints


@cache
def _program(*names):
    script = Path(__file__).parents[2] / "scripts" / "hub_servers.sh"
    folders = subprocess.check_output(["sh", script], text=True).strip()
    return next(found for name in names if (found := shutil.which(name, path=folders)))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def redis_server(port):
    command = [_program("valkey-server", "redis-server"), "--bind", "127.0.0.1", "--save", ""]
    with ending(
        subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.PIPE)
    ) as server:
        assert any(b"Ready to accept" in line for line in server.stdout)
        yield server


@contextmanager
def postgres_server():
    """Gives a URL. PostgreSQL refuses to run as root."""
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        how = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        initdb = [_program("initdb"), "-D", folder, "-U", "hub", "-A", "trust", "-E", "UTF8", "-N"]
        subprocess.run(initdb, check=True, **how)
        command = [_program("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with subprocess.Popen([*command, "-F"], stderr=subprocess.DEVNULL, **how) as server:
            try:
                ready = [_program("pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(port)]
                while subprocess.run([*ready, "-U", "hub"]).returncode:
                    assert server.poll() is None
                    time.sleep(0.05)
                yield f"postgresql://hub@127.0.0.1:{port}/postgres"
            finally:
                server.send_signal(3)  # its signal for stopping at once

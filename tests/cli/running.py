"""Running the command line as a user does."""

import json
import os
import subprocess
import sys
import time

from channelkit.runtime.store import read_channels

STILL = ("--me", "still", "--vs", "still", "--term", "first=a")


def start(*words, home=None, stdin=subprocess.DEVNULL):
    environment = {**os.environ, **({"CHANNELKIT_HOME": str(home)} if home else {})}
    command = [sys.executable, "-m", "channelkit", *map(str, words)]
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


def finish(process, timeout=120):
    try:
        out, err = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert "Traceback" not in err, err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*words, home=None):
    return finish(start(*words, home=home))


def last_json(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def result(*words, home=None):
    return last_json(run(*words, "--json", home=home))


def refusal(*words, home=None):
    done = run(*words, home=home)
    assert done.returncode != 0
    return done.stderr


def host(processes, home, *flags):
    processes.append(
        start("host", "duel", "--me", "still", "--term", "first=a", "--json", *flags, home=home)
    )
    return processes[-1], processes[-1].stdout.readline().strip()


def join(processes, home, invitation, *flags, **how):
    processes.append(start("join", invitation, "--me", "still", "--json", *flags, home=home, **how))
    return processes[-1]


def moves_made(home):
    stored, _ = read_channels(home)
    return sum(game.moves for each in stored for game in each.record.top.games)


def wait_for_move(home, move):
    deadline = time.monotonic() + 60
    while moves_made(home) < move:
        assert time.monotonic() < deadline
        time.sleep(0.005)

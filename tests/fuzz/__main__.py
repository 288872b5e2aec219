"""Coverage-guided fuzzing: python -m tests.fuzz TARGET FOLDER [--minutes 10]

Needs `pip install atheris`. The minutes are of CPU time. FOLDER keeps the corpus, for the next run
to start from, and the shortest input of each finding. An input is a byte for the decoder, a byte
for the scene, and data.
"""

import argparse
import logging
import os
import resource
import signal
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path
from random import Random

import atheris

from tests.fuzz.decoder import cpu_seconds
from tests.fuzz.table import TARGETS, decoders

CPU_SECONDS_AN_INPUT = 3
GROWTH_KIB_AN_INPUT = 200 * 1024
ADDRESS_SPACE = 6 * 2**30
OURS = ["channelkit", "channelkit_games", "channelkit_backends"]


class TooSlow(BaseException):
    """Not an Exception, so that no decoder can take it for bad input."""


def give_up(*_):
    raise TooSlow


def peak_memory():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class Campaign:
    """Goes on after a finding, so that one fault does not hide the next."""

    def __init__(self, decoders, folder, minutes):
        self.decoders, self.folder = decoders, folder
        self.runs, self.accepted, self.findings = Counter(), Counter(), {}
        self.started = cpu_seconds()
        self.seconds = 60 * minutes

    def split(self, case):
        index, scene = case[:2].ljust(2, b"\0")
        return self.decoders[index % len(self.decoders)], scene, case[2:]

    def mutate(self, case, max_size, seed):
        (decoder, _, data), random = self.split(case), Random(seed)
        if random.random() < 0.05:  # libFuzzer would starve a decoder whose seeds are large
            index = random.randrange(len(self.decoders))
            decoder = self.decoders[index]
            scene = random.randrange(min(len(decoder.seeds), 256))
            case, data = bytes([index, scene]), decoder.seeds[scene]
        elif random.random() < 0.5:
            return atheris.Mutate(case, max_size)
        return (case[:2] + decoder.damage(data, random))[:max_size]

    def run(self, case):
        if cpu_seconds() - self.started > self.seconds:
            self.finish()
        decoder, scene, data = self.split(case)
        self.runs[decoder.name] += 1
        before = peak_memory()
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_AN_INPUT)
        try:
            self.accepted[decoder.name] += decoder.accepts(data, scene)
            if peak_memory() - before > GROWTH_KIB_AN_INPUT:
                raise MemoryError
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is no Exception either
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.keep(decoder, case, error)
        signal.setitimer(signal.ITIMER_PROF, 0)

    def keep(self, decoder, case, error):
        place = traceback.extract_tb(error.__traceback__)[-1]
        name = f"{decoder.name}-{type(error).__name__}"
        if not isinstance(error, TooSlow):
            name += f"-{Path(place.filename).stem}-{place.lineno}"
        if name not in self.findings or len(case) < self.findings[name]:
            self.findings[name] = len(case)
            (self.folder / f"{name}.input").write_bytes(case)
            (self.folder / f"{name}.txt").write_text("".join(traceback.format_exception(error)))

    def finish(self):
        print(f"{self.runs.total():,} inputs in {cpu_seconds() - self.started:.0f} s of CPU")
        for name, count in self.runs.items():
            print(f"  {name}: {count:,}, of which {self.accepted[name]:,} raised no error")
        for name in self.findings:
            print(f"FINDING {self.folder / name}.txt")
        sys.stdout.flush()
        os._exit(bool(self.findings))  # libFuzzer takes any other exit for a crash


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=10)
    options = parser.parse_args()
    folder = options.folder.absolute() / options.target
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    os.environ["CHANNELKIT_HOME"] = str(folder / "home")
    tempfile.tempdir = str(folder)
    logging.disable(logging.WARNING)  # some refusals are logged, which would bury the report
    with atheris.instrument_imports(include=OURS, enable_loader_override=False):
        chosen = decoders(options.target)
    for index, decoder in enumerate(chosen):
        for scene, seed in enumerate(decoder.seeds[:256]):
            (corpus / f"{decoder.name}-{scene}").write_bytes(bytes([index, scene]) + seed)

    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    signal.signal(signal.SIGPROF, give_up)
    campaign = Campaign(chosen, folder, options.minutes)
    flags = ["-max_len=80000", "-rss_limit_mb=4096", f"-artifact_prefix={folder}/", "-verbosity=0"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], campaign.run, custom_mutator=campaign.mutate)
    atheris.Fuzz()


main()

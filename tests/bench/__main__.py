"""`make bench`: whyreplace beside its peers, with Markdown output. Exits with 1 if a target is missed."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench import plans
from tests.bench.measure import least
from tests.tools import ROOT

PEERS = ("pyrrho==0.2.1", "tf-peek==1.3.0")
WHYREPLACE = Path(sys.executable).with_name("whyreplace")
BLOCKS = 3
GROWING = {
    "JSON: 600 and 6,000 replaced": (lambda size: plans.json_plan(size, size), 150, 4),
    "text: 600 and 6,000 replaced": (plans.text_plan, 150, 4),
    "500 and 5,000 renames": (plans.renames_plan, 500, 1),
}


class Bench:
    def __init__(self, scratch, peers, rounds):
        self.scratch, self.peers, self.rounds = scratch, peers, rounds
        self.missed = False

    def saved(self, content, findings, name="plan"):
        """A fast wrong answer is no result, so the findings are counted first."""
        path = self.scratch / name
        path.write_bytes(content)
        report = subprocess.run([WHYREPLACE, "explain", path, "--format", "json"], capture_output=True).stdout
        if (found := len(json.loads(report)["findings"])) != findings:
            sys.exit(f"whyreplace found {found} findings, not {findings}.")
        return path

    def verdict(self, ratio, target):
        self.missed |= ratio > target
        return f"{ratio:.2f} (at most {target:.2f}: {'met' if ratio <= target else 'MISSED'})"

    def beside_peers(self, label, content, findings, time, memory=None, peer=None, rounds=1):
        path = self.saved(content, findings)
        commands = {
            "whyreplace": ours(path),
            "pyrrho": ([self.peers / "bin/pyrrho", path, "--format", "markdown"], 0),
            "tf-peek": ([self.peers / "bin/tf-peek", path], 0),
        }
        costs = least(commands, self.rounds * rounds, self.scratch / "cache")
        own, *others = costs.values()
        rival = costs[peer] if peer else min(others)
        share = own.megabytes / rival.megabytes
        row(
            label,
            *(f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs.values()),
            self.verdict(own.seconds / rival.seconds, time),
            self.verdict(share, memory) if memory else f"{share:.2f}",
        )

    def growth(self, label, make, size, findings):
        commands = {n: ours(self.saved(make(n), n * findings, f"plan-{n}")) for n in (size, 10 * size)}
        small, large = (
            cost.seconds for cost in least(commands, self.rounds, self.scratch / "cache").values()
        )
        row(label, f"{small:.2f} s", f"{large:.2f} s", self.verdict(large / small, 12))


def ours(path):
    return [WHYREPLACE, "explain", path, "--format", "markdown"], BLOCKS


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def install_peers(folder):
    if not (folder / "bin/tf-peek").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the fastest of this many runs counts")
    parser.add_argument("--peers", type=Path, default=ROOT / ".venv/peers", help="the peers' environment")
    arguments = parser.parse_args()
    install_peers(arguments.peers)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.peers.resolve(), arguments.rounds)
        heading("Plan", "whyreplace", "pyrrho", "tf-peek", "Share of the peer's time", "Of its memory")
        small = (plans.CASCADE / "plan.json").read_bytes()
        bench.beside_peers("small: 4 replaced", small, 4, time=1, peer="tf-peek", rounds=4)
        bench.beside_peers(
            "big: 135 MB, 100 of 30,000 replaced", plans.big_plan(), 100, time=1 / 3, memory=0.4
        )
        bench.beside_peers("busy: 28 MB, 6,000 replaced", plans.busy_plan(), 6000, time=1)
        heading("Growth", "Small", "Ten times the size", "Ratio")
        for label, growing in GROWING.items():
            bench.growth(label, *growing)
    sys.exit(bench.missed)


if __name__ == "__main__":
    main()

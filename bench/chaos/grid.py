"""Three labs as real processes, each on a machine of its own."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import permutations
from pathlib import Path

from network import Network

LABS = ("alpha", "beta", "gamma")
# Gamma has no user, so its slots are always lent. Nor are its processes ever killed, so what they leak adds up.
BORROWERS = LABS[:2]
# This one's user submits the job, so that its peer runs the broker.
SUBMITTER = "beta"
# These two cannot dial each other, and trade through alpha.
RELAYED = LABS[1:]
SLOTS = {"alpha": 2, "beta": 2, "gamma": 8}
PORT = 7400
PATIENCE_SECONDS = 300


class Failure(Exception):
    """The run cannot go on."""


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"gave up waiting for {what}")
        time.sleep(0.2)


class Part:
    """A peer, worker or broker, through all its lives."""

    def __init__(self, grid: "Grid", role: str, lab: str) -> None:
        self.role = role
        self.lab = lab
        self.name = f"{lab}-{role}"
        self.machine = grid.network.add(self.name)
        # A broker runs as its lab's operator, who needs no invitation.
        self.home = grid.root / (self.name if role == "worker" else lab)
        self.folder = grid.root / "jobs" / lab if role == "broker" else grid.root
        self.log = grid.root / "logs" / f"{self.name}.err"
        self.outputs: list[Path] = []
        self.arguments: list[str] = []
        self.process: subprocess.Popen[bytes] | None = None
        self._freezes = 0
        self._command = [*self.machine.enter(), str(grid.favor)]
        self._environment = os.environ | {
            "FAVOR_HOME": str(self.home),
            "PWD": str(self.folder),
            "TMPDIR": str(grid.tmp),
            "FAVOR_JAVA_OPTS": f"{os.environ.get('FAVOR_JAVA_OPTS', '')} -Djava.io.tmpdir={grid.tmp}",
        }

    def ask(self, *arguments: str) -> str:
        """Runs a short command from its account."""
        done = subprocess.run([*self._command, *arguments], cwd=self.folder, env=self._environment, capture_output=True, text=True)
        if done.returncode:
            raise Failure(f"favor {' '.join(arguments[:2])} failed for {self.name}: {done.stderr}")
        return done.stdout.strip()

    def start(self, *arguments: str) -> None:
        self.arguments = list(arguments) or self.arguments
        self.outputs.append(self.log.with_suffix(f".{len(self.outputs) + 1}.out"))
        with self.outputs[-1].open("wb") as out, self.log.open("ab") as err:
            self.process = subprocess.Popen(
                [*self._command, *self.arguments], cwd=self.folder, env=self._environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err
            )

    def await_log(self, text: str) -> None:
        wait_until(lambda: text in self.log.read_text() or self.exit_status() is not None, f"{self.name} to start")
        if self.exit_status() is not None:
            raise Failure(f"{self.name} did not start: {self.log.read_text()}")

    def exit_status(self) -> int | None:
        """Nothing while it runs, and while it is down because it was killed."""
        return self.process.poll() if self.process else None

    def is_up(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def send(self, number: signal.Signals) -> None:
        if self.process:
            self.process.send_signal(number)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def freeze(self) -> None:
        self._freezes += 1
        self.send(signal.SIGSTOP)

    def thaw(self) -> None:
        self._freezes -= 1
        if not self._freezes:
            self.send(signal.SIGCONT)


class Grid:
    def __init__(self, favor: Path, root: Path) -> None:
        self.favor = favor
        self.root = root
        self.tmp = root / "tmp"
        for folder in (self.tmp, root / "logs"):
            folder.mkdir()
        self.network = Network()
        self.peers = [Part(self, "peer", lab) for lab in LABS]
        self.workers = [Part(self, "worker", lab) for lab in LABS]
        self.brokers = [Part(self, "broker", lab) for lab in BORROWERS]
        self.servers = self.peers + self.workers
        self.parts = self.servers + self.brokers

    def open(self) -> None:
        """Founds the labs, and starts their peers and workers."""
        (self.root / "worker.toml").write_text("builtin_probes = []\n")
        founder = self.peers[0]
        self.network.cut(list(permutations((peer.machine for peer in self.peers if peer.lab in RELAYED), 2)))
        with ThreadPoolExecutor() as threads:
            joining = []
            for peer, worker in zip(self.peers, self.workers):
                join = [] if peer is founder else ["--join", founder.ask("peer", "invite", "lab", peer.lab)]
                peer.ask("peer", "init", peer.lab, "--listen", f"{peer.machine.address}:{PORT}", "--web", "off", *join)
                if peer.lab in RELAYED:
                    settings = peer.home / "peer/peer.toml"
                    settings.write_text(settings.read_text().replace('#use = "auto"', 'use = "always"'))
                peer.start("peer")
                peer.await_log("is listening")
                joining.append(threads.submit(self._join, peer, worker))
            for each in joining:
                each.result()
        # Neither of these invited the other, so each must accept.
        self.peers[1].await_log("lab gamma")
        self.peers[1].ask("peer", "accept", "gamma")
        self.peers[2].ask("peer", "accept", "beta")
        wait_until(lambda: re.search(r"^gamma .*through the relay alpha", self.peers[1].ask("peer", "status"), re.M), "a relayed link")

    def _join(self, peer: Part, worker: Part) -> None:
        usual = ["worker", "--slots", str(SLOTS[peer.lab]), "--dedicated", "--config", "worker.toml"]
        worker.start(*usual, "--join", peer.ask("peer", "invite", "worker", worker.name))
        worker.await_log("connected to the peer")
        worker.arguments = usual

"""Kills, freezes and partitions, drawn from a seed and spread over the jobs' progress."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from random import Random

from grid import BORROWERS, PATIENCE_SECONDS, SUBMITTER, Failure, Grid, Part
from job import Job
from network import Way

KINDS = ("kill", "freeze", "partition")
ROLES = ("broker", "peer", "worker")
# The rest of the tasks are a margin, so that every fault strikes while there is work.
LAST_FAULT_AT = 0.8


@dataclass(frozen=True)
class Fault:
    after_tasks: int
    kind: str
    role: str
    seconds: float
    seed: int


def draw(count: int, tasks: int, random: Random) -> list[Fault]:
    """Deals from shuffled decks, so that the first nine faults have each kind for each role."""
    cards: list[tuple[str, str]] = []
    while len(cards) < count:
        # Every other deck has no kills, since starting JVMs would take most of the time.
        for kinds in (KINDS, KINDS[1:]):
            deck = list(product(kinds, ROLES))
            cards += random.sample(deck, len(deck))
    faults = []
    for at, (kind, role) in enumerate(cards[:count]):
        # A link is given up after 10 s of silence. Some outages end before that, some just then, and some after.
        seconds = random.uniform(0, 2) if kind == "kill" else random.uniform(*random.choice([(0.5, 5), (8, 12), (12, 16)]))
        faults.append(Fault(int((at + random.random()) / count * LAST_FAULT_AT * tasks), kind, role, seconds, random.getrandbits(32)))
    return faults


class Storm:
    """Runs the jobs to their end through the faults."""

    def __init__(self, grid: Grid, jobs: dict[Part, Job], say: Callable[[str], None]) -> None:
        self.struck: Counter[str] = Counter()
        self._grid = grid
        self._jobs = jobs
        self._say = say
        self._repairs: list[tuple[float, Callable[[], None]]] = []
        self._done = 0

    def run(self, faults: list[Fault]) -> None:
        for broker, job in self._jobs.items():
            if broker.lab == SUBMITTER:
                broker.ask("submit", "tasks")
                (job.lands_in,) = broker.home.glob("peer/spool/*/*/folder")
                broker.start("wait", "tasks")
        for broker in self._jobs:
            if broker.lab != SUBMITTER:
                # Without --resume, a broker that is killed just after its job has succeeded would run it afresh.
                broker.start("run", "tasks", "--resume")
        unfinished = dict(self._jobs)
        last_progress = time.monotonic()
        while self._repairs or any(broker.exit_status() is None for broker in self._jobs):
            time.sleep(0.1)
            self._check_exits()
            now = time.monotonic()
            done = sum(job.progress() for job in self._jobs.values())
            if done > self._done:
                self._done, last_progress = done, now
            elif now - last_progress > PATIENCE_SECONDS:
                raise Failure(f"stuck: no task has ended for {PATIENCE_SECONDS} s")
            faults = [fault for fault in faults if not (fault.after_tasks < done and unfinished and self._strike(fault))]
            for broker, job in list(unfinished.items()):
                if job.is_finishing():
                    del unfinished[broker]
                    # No other moment tests this.
                    if broker.is_up():
                        self._kill(broker, 0)
            for repair in [each for each in self._repairs if each[0] <= now]:
                self._repairs.remove(repair)
                repair[1]()
        self._check_exits()
        for broker in self._jobs:
            if broker.lab == SUBMITTER:
                broker.outputs[-1].write_text(broker.ask("logs", "tasks") + "\n")

    def _check_exits(self) -> None:
        for part in self._grid.parts:
            status = part.exit_status()
            if status is not None and (status != 0 or part.role != "broker"):
                raise Failure(f"{part.name} exited with {status}:\n{part.log.read_text()[-2000:]}")

    def _strike(self, fault: Fault) -> bool:
        """False if it has to wait, since all that it could strike are down."""
        random = Random(fault.seed)
        targets = [
            part for part in self._grid.parts if part.role == fault.role and part.is_up() and (fault.kind != "kill" or part.lab in BORROWERS)
        ]
        if not targets:
            return False
        part = random.choice(targets)
        if fault.kind == "kill":
            self._kill(part, fault.seconds)
        elif fault.kind == "freeze":
            part.freeze()
            self._note("freeze", part.name, fault.seconds, part.thaw)
        else:
            words, ways = self._partition(part, random)
            self._grid.network.cut(ways)
            self._note("partition", words, fault.seconds, lambda: self._grid.network.mend(ways))
        return True

    def _kill(self, part: Part, seconds: float) -> None:
        part.kill()
        self._note("kill", part.name, seconds, part.start)

    def _partition(self, part: Part, random: Random) -> tuple[str, list[Way]]:
        others = [other for other in self._grid.parts if other is not part]
        shape = random.choice(["alone", "deaf", "mute"] + (["lab", "lab", "pair", "pair"] if part.role == "peer" else []))
        inside = [part]
        if shape == "lab":
            inside += [other for other in others if other.lab == part.lab]
            others = [other for other in others if other.lab != part.lab]
        elif shape == "pair":
            others = [random.choice([other for other in others if other.role == "peer"])]
        outward = [(a.machine, b.machine) for a, b in product(inside, others)]
        inward = [(b, a) for a, b in outward]
        words = {"lab": f"all of {part.lab}", "pair": f"{part.name} from {others[0].name}"}.get(shape, f"{part.name}, {shape}")
        return words, {"deaf": inward, "mute": outward}.get(shape, outward + inward)

    def _note(self, kind: str, target: str, seconds: float, repair: Callable[[], None]) -> None:
        self.struck[kind] += 1
        self._repairs.append((time.monotonic() + seconds, repair))
        self._say(f"{self._done:>7,} done: {kind} {target}, {seconds:.1f} s")

"""What is left once the jobs have ended. The harness has a PID namespace to itself, so it sees its processes and no others."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grid import LABS, SLOTS, Grid, Part

# Once it trades, a peer keeps a link to each other lab, and the HTTP client that dialled it.
FOR_TRADE = Counter({kind: len(LABS) - 1 for kind in ("socket", "anon_inode:[eventpoll]", "anon_inode:[eventfd]")})
# Opened once, when they are first needed: two by Java's asynchronous sockets, and one to the orphan guard.
PEERS_PIPES = Counter(pipe=3)


def processes(grid: Grid) -> Iterator[str]:
    known = {os.getpid()} | {machine.holder for machine in grid.network.machines}
    unguarded = {part.process.pid for part in grid.parts if part.process and part.is_up()}
    known |= unguarded
    for pid in {int(name) for name in os.listdir("/proc") if name.isdigit()} - known:
        with suppress(OSError):
            # Orphans fall to the harness. One that has ended and is only waiting for it is no leak.
            with suppress(ChildProcessError):
                os.waitpid(pid, os.WNOHANG)
            command = Path(f"/proc/{pid}/cmdline").read_text(errors="replace").replace("\0", " ")
            # A live worker keeps one shell, which would end its sandboxes after it.
            parent = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
            if command.endswith("favor-orphan-guard ") and parent in unguarded:
                unguarded.remove(parent)
                continue
            yield f"process: {command[:100] or 'a zombie'}"


def open_handles(part: Part) -> Counter[str]:
    """By kind, and files of its own state by name. The JVM opens its own files as it needs them."""
    kinds: Counter[str] = Counter()
    for link in Path(f"/proc/{part.process.pid}/fd").iterdir() if part.process else ():
        with suppress(FileNotFoundError):
            target = os.readlink(link)
            if not target.startswith("/"):
                kinds[re.sub(r":\[\d+]", "", target)] += 1
            elif target.startswith((str(part.home.parent), "/proc")) and Path(target).parent != part.log.parent:
                # A claim's name ends in its process, which a restart changes.
                kinds[re.sub(r"(/in-use/[^/@]+)@[^/]+$", r"\1", target)] += 1
    return kinds


def handles(before: dict[Part, Counter[str]]) -> Iterator[str]:
    for part, idle in before.items():
        allowed = (idle + FOR_TRADE) | PEERS_PIPES if part.role == "peer" else idle
        for kind, more in (open_handles(part) - allowed).items():
            yield f"handle: {part.name} has {more} more of {kind} than the {allowed[kind]} that it needs"


def scratch(grid: Grid) -> Iterator[str]:
    for pattern in ("tmp/*", "*/worker/work/slots/*", "*/*/cache/*/*.partial", "*/jobs/*/live", "*/jobs/*/attempts/*", "*/peer/spool/*/*/state/live"):
        yield from (f"scratch: {path.relative_to(grid.root)}" for path in grid.root.glob(pattern))
    for worker in grid.workers:
        # One that never heard that a job has ended keeps its last results for three days, for a broker that might return.
        if kept_results(worker) > SLOTS[worker.lab]:
            yield f"scratch: too many results at {worker.name}, {kept_results(worker)}"


def kept_results(worker: Part) -> int:
    return len(list(worker.home.glob("worker/work/results/*")))


def stack_traces(grid: Grid) -> Iterator[str]:
    for part in grid.parts:
        if "\tat " in part.log.read_text(errors="replace"):
            yield f"stack trace: in {part.log.name}"

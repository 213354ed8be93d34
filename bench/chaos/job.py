"""A job whose every output can be checked.

Each attempt draws a mark, and writes one line with it three ways: to a file, with >> and to standard output. So results that
are mixed from two attempts show, and so does a result that was printed and later replaced.
"""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

# One task in so many is slow, leaves a daemon behind, and moves files that are too large to ride in messages.
HEAVY_EVERY = 50
# As many read a file that no command names, which another lab is refused, so that they must run again at home.
UNNAMED_AT = HEAVY_EVERY // 2
INPUTS = 20
INPUT_BYTES = 100_000


class Job:
    def __init__(self, folder: Path, tasks: int, random: Random) -> None:
        self.folder = folder
        self.tasks = tasks
        self.lands_in = folder
        self.factor = random.randrange(2, 1_000_000)
        self._unseen = list(range(HEAVY_EVERY, tasks + 1, HEAVY_EVERY))
        self._inputs = {f"in/{k}": random.randbytes(INPUT_BYTES) for k in range(INPUTS)}
        self._inputs["factor"] = b"%d\n" % self.factor
        self._inputs |= {f"unnamed/{k}": b"%d\n" % self.factor + random.randbytes(INPUT_BYTES) for k in range(INPUTS)}
        self._inputs["tasks"] = "".join(map(self._line, self._numbers())).encode()
        for path, content in self._inputs.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)

    def progress(self) -> int:
        """About how many tasks are done, from a sample of the outputs that are due next."""
        self._unseen[:20] = [n for n in self._unseen[:20] if not os.access(f"{self.lands_in}/{self.output(n)}", os.F_OK)]
        return self.tasks - HEAVY_EVERY * len(self._unseen)

    def is_finishing(self) -> bool:
        """Whether its last results are about to be appended and printed or, if it was submitted, are being fetched."""
        return self.progress() == self.tasks and (self.folder / "large").exists()

    @staticmethod
    def output(n: int) -> str:
        return f"out/{n // 1000}/{n}"

    def problems(self, printed: list[Path]) -> Iterator[str]:
        """`printed` has the standard output of each of the broker's lives."""
        files = {str(path.relative_to(self.folder)): path.read_bytes() for path in self.folder.rglob("*") if not path.is_dir()}
        lines: dict[int, bytes] = {}
        for n in self._numbers():
            line = files.pop(self.output(n), None)
            if line is None:
                yield f"lost: {self.output(n)}"
                continue
            lines[n] = line
            if line.split()[:2] != [b"%d" % n, b"%d" % (n * self.factor)] or not line.endswith(b" end\n"):
                yield f"wrong: {self.output(n)} holds {line!r}"
            if n % HEAVY_EVERY == 0 and files.pop(f"large/{n}", None) != self._inputs[self._input(n)] + line:
                yield f"wrong: large/{n}"
        yield from self._compare("the appended file", files.pop("appended", b""), lines)
        whole = printed[-1].read_bytes()
        yield from self._compare("standard output", whole, lines)
        for earlier in printed[:-1]:
            if not whole.startswith(earlier.read_bytes()):
                yield f"doubled: {earlier.name} printed a result that was later replaced"
        for path, content in self._inputs.items():
            if files.pop(path, None) != content:
                yield f"wrong: the input {path} has changed"
        yield from (f"scratch: {path} is in the job folder" for path in files)

    def _compare(self, where: str, text: bytes, lines: dict[int, bytes]) -> Iterator[str]:
        found = text.splitlines(keepends=True)
        counts = Counter(line.split(b" ")[0] for line in found)
        for n in self._numbers():
            if (count := counts[b"%d" % n]) != 1:
                yield f"{'doubled' if count else 'lost'}: task {n} is in {where} {count} times"
        if found != list(lines.values()):
            yield f"wrong: {where} is not the tasks' files in task order"

    def _numbers(self) -> range:
        return range(1, self.tasks + 1)

    @staticmethod
    def _input(n: int) -> str:
        return f"in/{n // HEAVY_EVERY % INPUTS}"

    def _line(self, n: int) -> str:
        factor = f"${{PATH:+un}}named/{n // HEAVY_EVERY % INPUTS}" if n % HEAVY_EVERY == UNNAMED_AT else "factor"
        line = f'read -r f < {factor}; r="{n} $(({n} * f)) $SRANDOM end"; echo "$r" > {self.output(n)}; echo "$r" >> appended; echo "$r"'
        if n % HEAVY_EVERY == 0:
            line += f'; (setsid sleep 86400 &>/dev/null &); sleep 1.5; {{ cat {self._input(n)}; echo "$r"; }} > large/{n}'
        return line + "\n"

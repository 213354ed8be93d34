"""Makes the inputs of bench/calls that would take too long to make through FavorGrid.

calls_data.py jobs FAVOR_HOME COUNT | lab FAVOR_HOME SIZE | venv FOLDER FILES | image FILE FILES
"""
import base64
import hashlib
import io
import json
import random
import shutil
import sqlite3
import sys
import tarfile
import time
import venv
from pathlib import Path

HOUR = 3_600_000
DAY = 24 * HOUR


def jobs(home, count):
    """Copies the one job that is there."""
    (job,) = (folder for folder in (home / "jobs").iterdir() if folder.is_dir())
    for number in range(1, count):
        shutil.copytree(job, job.with_name(f"{number:0{len(job.name)}x}"))


def lab(home, size):
    """Gives a stopped lab members and a past. The size is in hundredths of the usual. Standard input has the lab's status as JSON."""
    lab_id = json.load(sys.stdin)["id"]
    now = int(time.time() * 1000) // DAY * DAY
    workers = [f"pc{n}" for n in range(2 * size)]
    users = [f"user{n}" for n in range(1 + size // 5)]
    with sqlite3.connect(home / "peer/members.db") as members:
        for role, names in (("WORKER", workers), ("USER", users)):
            members.executemany(
                "INSERT INTO member (key, role, name, joined) VALUES (?, ?, ?, ?)",
                ((hashlib.sha256(name.encode()).hexdigest(), role, name, now) for name in names),
            )
        members.executemany("INSERT INTO change VALUES (NULL, ?, 'operator', ?)", ((now, f"enabled {name}") for name in workers))
    buckets = [("HOUR", now - n * HOUR) for n in range(3, 34 * 24)] + [("DAY", now - n * DAY) for n in range(36, 365)]
    with sqlite3.connect(home / "peer/ledger.db") as ledger:
        for account, user in enumerate(users, 1):
            ledger.execute("INSERT INTO usage_account VALUES (?, ?, ?, '', ?, 'default')", (account, lab_id, user, lab_id))
        ledger.executemany(
            "INSERT INTO usage VALUES (?, ?, ?, 3600000, 0, 0, 0, 10)",
            ((*bucket, account) for bucket in sorted(buckets) for account in range(1, len(users) + 1)),
        )
        ledger.executemany(
            "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (
                (now - DAY + n, lab_id, users[n % len(users)], f"{n // 1000:032x}", n % 1000 + 1, workers[n % len(workers)], f"./fit {n}")
                for n in range(1000 * size)
            ),
        )


def modules(count):
    """Yields the paths and contents of so many files, a hundred to a package. They compress to about half."""
    chance = random.Random(1)
    for n in range(count):
        yield f"package{n // 100}/{n % 100}.py", b"#" + chance.randbytes(2000).hex().encode()


def virtualenv(folder, count):
    """Its packages have the records that pip would write."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for path, content in modules(count):
        package = path.split("/")[0]
        records = packages / f"{package}-1.0.dist-info"
        if not records.exists():
            (packages / package).mkdir()
            records.mkdir()
            (records / "METADATA").write_text(f"Name: {package}\nVersion: 1.0\n")
        (packages / path).write_bytes(content)
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        with open(records / "RECORD", "a") as record:
            print(f"{path},sha256={digest},{len(content)}", file=record)


def tar(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for path, content in files:
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


def image(file, count):
    """Writes what `docker save` would."""
    layer = tar([("bin/cat", Path(shutil.which("busybox")).read_bytes()), *(("opt/" + path, text) for path, text in modules(count))])
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Env": ["PATH=/bin"]},
        "rootfs": {"type": "layers", "diff_ids": ["sha256:" + hashlib.sha256(layer).hexdigest()]},
    }
    manifest = [{"Config": "config.json", "RepoTags": ["bench:1"], "Layers": ["layer.tar"]}]
    file.write_bytes(tar([("layer.tar", layer), ("config.json", json.dumps(config).encode()), ("manifest.json", json.dumps(manifest).encode())]))


{"jobs": jobs, "lab": lab, "venv": virtualenv, "image": image}[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))

"""TaskVine's side of bench/software: runs one task in a packed environment, on a worker that starts without it."""
import subprocess
import sys

import ndcctools.taskvine as vine

packed, workspace = sys.argv[1:]
manager = vine.Manager(0)
worker = subprocess.Popen(["vine_worker", "--single-shot", "--workspace", workspace, "localhost", str(manager.port)], stdout=subprocess.DEVNULL)
task = vine.Task("python fit.py 1")
task.add_input(manager.declare_file("fit.py"), "fit.py")
task.add_execution_context(manager.declare_poncho(packed, cache=True))
manager.submit(task)
while manager.wait(5) is None:
    pass
worker.kill()
if not task.successful():
    sys.exit(f"{task.result}, exit code {task.exit_code}: {task.output}")
print(task.output, end="")

"""One way to time a job, for ours and for the peer's: the median wall time of the same number of runs."""

import resource
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RUNS = 5
Command = list[str | Path]

# The first run is not counted, since it pays for whatever a library sets up on first use.
REPEAT = """
import gc, statistics, time
times = []
for _ in range({runs} + 1):
    gc.collect()
    start = time.perf_counter()
    job()
    times.append(time.perf_counter() - start)
open(sys.argv[-1], "w").write(str(statistics.median(times[1:])))
"""


@dataclass
class Timed:
    seconds: float
    cores: float  # CPU time over wall time.
    output: bytes


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def whole_process(command: Command) -> Timed:
    """From start to exit, after one run that warms the page cache."""
    output = subprocess.run(command, check=True, capture_output=True).stdout
    times, cpu = [], children_cpu()
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return Timed(statistics.median(times), (children_cpu() - cpu) / sum(times), output)


def self_timed(command: Command) -> float:
    """The seconds that a program writes to the file that is its last argument."""
    with tempfile.NamedTemporaryFile("r") as report:
        subprocess.run([*command, report.name], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return float(report.read())


def time_script(python: str, script: str, *arguments: Path) -> tuple[Timed, float]:
    """Times a script that imports sys and defines job(): as a whole process, and the job alone in a warm one."""
    whole = whole_process([python, "-c", script + "\nprint(job())", *arguments])
    return whole, self_timed([python, "-c", script + REPEAT.format(runs=RUNS), *arguments])

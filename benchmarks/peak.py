"""A command's time and peak memory."""

import resource
import subprocess
import sys
import time


def measured(command):
    """Seconds and megabytes. A child's peak starts at its parent's size, so a small process stands in between."""
    done = subprocess.run([sys.executable, __file__, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)

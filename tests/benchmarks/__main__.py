"""`make bench`, or `make bench ROWS="intake storm"`. Each row is a file here with `measure()`, which yields lines."""

import os
import platform
import sys

from policies.base.discovery import plugins

if __name__ == "__main__":
    rows = {measure.__module__.rpartition(".")[2]: measure for measure in plugins(__package__, "measure")}
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}. Rows: {', '.join(rows)}")
    for name in sys.argv[1:] or rows:
        for line in rows[name]():
            print(f"{name}: {line}", flush=True)

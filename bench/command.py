"""Run the installed `graphnas` command as a user would, and measure it."""

import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil


def watch(*args: object) -> dict[str, Any]:
    """A command's result, with its seconds and the peak of its processes' resident memory, added up.

    The sum counts the graph that workers share once for each of them, so it overstates.
    """
    command, start, peak = [Path(sys.executable).with_name("graphnas"), *map(str, args), "--json"], time.time(), 0
    with tempfile.TemporaryFile() as output, psutil.Popen(command, stdout=output) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.1)
        if process.returncode:
            raise RuntimeError(f"graphnas {args[0]} ended with status {process.returncode}")
        output.seek(0)
        return json.load(output) | {"seconds": time.time() - start, "gigabytes": peak / 1e9}

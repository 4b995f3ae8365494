"""What a server with one open page costs while nothing happens, and for each save, on 20,581 notes. It needs Linux."""

import os
import subprocess
import time
import urllib.request
from pathlib import Path

import notestore
from common import command, empty_folder, internal, print_row, program, til_notes

COPIES = 11
# The deep vectors are loaded 15 seconds after the start.
START_SECONDS = 20
IDLE_SECONDS = 60
SAVES = 10
PAUSE_AFTER_SAVE = 2


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    folder = empty_folder("idle")
    store = notestore.build(folder, til_notes(), COPIES)
    internal("complete", folder)
    internal("complete-deep", folder)
    command(folder, "index", "--deep", "true")
    serve = [*program(folder).command, "serve", "--port", "0", "--deep", "true"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address, token = server.stdout.readline().strip().split("/#token=")
            request = urllib.request.Request(f"{address}/api/events", headers={"Authorization": f"Bearer {token}"})
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as events:
                assert events.readline().startswith(b"data:")
                time.sleep(START_SECONDS)
                before = cpu_seconds(server.pid)
                time.sleep(IDLE_SECONDS)
                idle = (cpu_seconds(server.pid) - before) / IDLE_SECONDS
                print_row("Idle, with an open page", f"{idle:.2%} of a core")

                before = cpu_seconds(server.pid)
                for number in range(SAVES):
                    store.add(f"edit {number}", f"Edit {number}", "One more line")
                    store.commit()
                    time.sleep(PAUSE_AFTER_SAVE)
                each = (cpu_seconds(server.pid) - before) / SAVES - idle * PAUSE_AFTER_SAVE
                print_row("Each save, with its embedding", f"{each:.2f} CPU seconds")
        finally:
            server.kill()


if __name__ == "__main__":
    main()

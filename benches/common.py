"""What the benchmarks share. Each takes BINARY SHARED_DIR WORK_DIR, and needs SHARED_DIR/tools on PYTHONPATH."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import notestore
from client import Program

BINARY, SHARED, WORK = (Path(argument).resolve() for argument in sys.argv[1:4])
# A benchmark that wants the deep model asks for it.
os.environ["APPLENOTES_DEEP"] = "false"


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def milliseconds(time: float) -> str:
    return f"{1000 * time:,.0f} ms"


def peak_in(status: str) -> float:
    """The peak resident megabytes, from the text of a Linux process's status file."""
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) / 1024


def peak_megabytes(pid: int) -> float:
    return peak_in(Path(f"/proc/{pid}/status").read_text())


def til_notes() -> list[dict[str, Any]]:
    return notestore.read_notes(SHARED / "eval/til/notes.jsonl.gz")


def empty_folder(name: str) -> Path:
    shutil.rmtree(WORK / name, ignore_errors=True)
    (WORK / name).mkdir(parents=True)
    return WORK / name


def program(folder: Path) -> Program:
    return Program(BINARY, folder / "NoteStore.sqlite", folder / "data")


def command(folder: Path, *arguments: str) -> Any:
    return json.loads(subprocess.check_output([*program(folder).command, *arguments, "--json"]))


def internal(job: str, folder: Path, *flags: str) -> Any:
    """Run a job of src/bench/mod.rs."""
    helper = BINARY.parent / "examples/internals"
    return json.loads(subprocess.check_output([helper, job, folder / "NoteStore.sqlite", folder / "data", *flags]))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

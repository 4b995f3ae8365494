"""Installs the packages of dist/, and the last commit by its git URL, outside the checkout, and asks each over MCP.

Arguments name some of the ways, as in WAYS.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from dist import DIST, PACKAGE, ROOT

QUESTION, ANSWER = "why am I exhausted all the time?", "Blood test results"
CACHES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
MODELS = os.environ.get("HF_HOME", str(CACHES / "huggingface"))

Command = list[str]


def packages(pattern: str) -> list[str]:
    found = sorted(map(str, DIST.glob(pattern)))
    assert found, f"There is no {pattern} in {DIST}. Run make dist."
    return found


def install(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def uvx(_: Path) -> Command:
    return ["uvx", "--quiet", "--offline", "--python", sys.executable, "--find-links", str(DIST), PACKAGE, "mcp"]


def pipx(_: Path) -> Command:
    return ["pipx", "run", "--quiet", "--spec", *packages("*.whl"), "applenotes", "mcp"]


def npx(_: Path) -> Command:
    both = [f"--package={package}" for package in packages("*.tgz")]
    return ["npx", "--yes", "--offline", *both, "applenotes", "mcp"]


def archive(home: Path) -> Command:
    install("tar", "-xf", *packages("*.tar.xz"), "-C", home)
    return [str(home / "applenotes"), "mcp"]


def mcpb(home: Path) -> Command:
    """Unpacks as Claude Desktop does: into a path with spaces, and every file at mode 0600."""
    folder = home / "Claude Extensions"
    with zipfile.ZipFile(packages("*.mcpb")[0]) as bundle:
        bundle.extractall(folder)
    for path in filter(Path.is_file, folder.rglob("*")):
        path.chmod(0o600)
    manifest = json.loads((folder / "manifest.json").read_text())
    start, allow = manifest["server"]["mcp_config"], manifest["user_config"]["allow"]["default"]
    words = [start["command"], *start["args"]]
    return [word.replace("${__dirname}", str(folder)).replace("${user_config.allow}", allow) for word in words]


def git(home: Path) -> Command:
    # The build folder is shared, and Cargo takes the binary of the checkout and that of the commit for each other.
    clean = ["cargo", "clean", "--release", "--package", "applenotes", "--manifest-path", str(ROOT / "Cargo.toml")]
    install(*clean)
    install("cargo", "install", "--locked", "--root", home, "--git", ROOT.as_uri(), "applenotes")
    install(*clean)
    return [str(home / "bin/applenotes"), "mcp"]


# Each installs into a home folder, and gives the command that starts the server.
WAYS: dict[str, Callable[[Path], Command]] = {way.__name__: way for way in (uvx, pipx, npx, archive, mcpb, git)}
FROM_A_CACHE = ("uvx", "pipx", "npx")


def as_new_user(home: Path) -> dict[str, Any]:
    """Arguments for a subprocess that has the models, but no Rust and none of our settings."""
    folders = [folder for folder in os.get_exec_path() if not (Path(folder) / "cargo").exists()]
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "APPLENOTES_"))}
    variables |= {"HOME": str(home), "HF_HOME": MODELS, "PATH": os.pathsep.join(folders), "APPLENOTES_DEMO": "true"}
    # A temporary folder counts as a cache, and the home lies in one.
    variables["TMPDIR"] = tempfile.mkdtemp(dir=home)
    return {"env": variables, "cwd": home, "text": True}


def check_answer(command: Command, home: Path) -> None:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **as_new_user(home)) as server:

        def send(**message: Any) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def request(method: str, **params: Any) -> Any:
            send(id=1, method=method, params=params)
            assert server.stdout
            return next(message for message in map(json.loads, server.stdout) if "id" in message)["result"]

        def call(tool: str, **arguments: Any) -> Any:
            result = request("tools/call", name=tool, arguments=arguments)
            assert not result.get("isError"), result
            return result["structuredContent"]

        client = {"name": "check-install", "version": "1"}
        request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        while (index := call("index-notes"))["state"] != "ready":
            assert "reason" not in index, index
        hits = call("search-notes", query=QUESTION)["results"]
        assert hits[0]["title"] == ANSWER, hits
    assert server.returncode == 0, f"The server ended with {server.returncode}."


def check_lasting_copy(command: Command, home: Path) -> None:
    """What `setup` registers must answer after the package manager's cache is gone."""
    program = command[: command.index("mcp")]
    printed = subprocess.check_output([*program, "setup", "cursor", "--json"], **as_new_user(home))
    entry = json.loads(printed)
    for cache in (".cache", ".npm", "Library/Caches", ".local/pipx"):
        shutil.rmtree(home / cache, ignore_errors=True)
    check_answer([entry["command"], *entry["args"]], home)


def main() -> None:
    for way in sys.argv[1:] or WAYS:
        with tempfile.TemporaryDirectory() as name:
            home, started = Path(name), time.perf_counter()
            command = WAYS[way](home)
            check_answer(command, home)
            print(f"{way}: installed, indexed and answered in {time.perf_counter() - started:.1f} s", flush=True)
            if way in FROM_A_CACHE:
                check_lasting_copy(command, home)


if __name__ == "__main__":
    main()

"""Builds every package for this machine into dist/. They all hold the same signed binary."""

from __future__ import annotations

import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
DIST = ROOT / "dist"
MCPB = "@anthropic-ai/mcpb@2.1.2"

# In Node's words, since the npm launcher looks its package up by them.
SYSTEM = sys.platform
CPU = {"x86_64": "x64", "aarch64": "arm64", "arm64": "arm64"}[platform.machine()]
PLATFORM = f"{SYSTEM}-{CPU}"
# A release has these two. Any other machine gets a package for itself only.
RELEASED_PLATFORMS = {"darwin-arm64", "darwin-x64"}
# The name on PyPI and npm. The command is `applenotes`.
PACKAGE = "applenotes-recall"

# OWNER/NAME, which GitHub's workflows set. The MCP registry looks for its name in each package.
REPOSITORY = os.environ.get("GITHUB_REPOSITORY")
REGISTRY_NAME = f"io.github.{REPOSITORY}"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


def template(name: str) -> dict[str, Any]:
    return json.loads((PACKAGING / name).read_text())


def write_json(path: Path, value: dict[str, Any]) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n")


def new_package(folder: Path, program: Path, place: str) -> Path:
    (folder / place).parent.mkdir(parents=True)
    shutil.copy(program, folder / place)
    shutil.copy(ROOT / "LICENSE", folder)
    return folder


def wheel(scratch: Path) -> Path:
    """Gives the binary. maturin builds and packs in one step, so its wheel is opened to sign that."""
    run("maturin", "build", "--release", "--locked", "--out", scratch)
    (unsigned,) = scratch.glob("*.whl")
    run("wheel", "unpack", unsigned, "--dest", scratch / "wheel")
    (content,) = (scratch / "wheel").iterdir()
    (binary,) = content.glob("*.data/scripts/applenotes")
    run(PACKAGING / "sign", binary)
    # `uvx PACKAGE`, as clients of the MCP registry write it, looks for a command with the package's name.
    alias = binary.with_name(PACKAGE)
    alias.write_text('#!/bin/sh\nexec "$(dirname "$0")/applenotes" "$@"\n')
    alias.chmod(0o755)
    if REPOSITORY:
        (metadata,) = content.glob("*.dist-info/METADATA")
        with metadata.open("a") as description:
            description.write(f"\n<!-- mcp-name: {REGISTRY_NAME} -->\n")
    run("wheel", "pack", content, "--dest-dir", DIST)
    return binary


def npm(scratch: Path, binary: Path, version: str) -> None:
    shared: dict[str, Any] = {"version": version, "license": "MIT"}
    if REPOSITORY:
        shared["repository"] = {"type": "git", "url": f"git+https://github.com/{REPOSITORY}.git"}

    own = new_package(scratch / PLATFORM, binary, "bin/applenotes")
    about = {"name": f"{PACKAGE}-{PLATFORM}", "description": f"The binary for one platform. Install {PACKAGE}."}
    write_json(own / "package.json", about | {"os": [SYSTEM], "cpu": [CPU]} | shared)

    launcher = new_package(scratch / "launcher", PACKAGING / "npm/applenotes.js", "bin/applenotes.js")
    shutil.copy(ROOT / "README.md", launcher)
    manifest = template("npm/package.json") | shared
    manifest["optionalDependencies"] = {
        f"{PACKAGE}-{name}": version for name in sorted(RELEASED_PLATFORMS | {PLATFORM})
    }
    if REPOSITORY:
        manifest["mcpName"] = REGISTRY_NAME
    write_json(launcher / "package.json", manifest)
    run("npm", "pack", "--silent", "--pack-destination", DIST, own, launcher)


def archive(binary: Path) -> None:
    with tarfile.open(DIST / f"applenotes-{PLATFORM}.tar.xz", "w:xz") as packed:
        packed.add(binary, "applenotes")
        packed.add(ROOT / "LICENSE", "LICENSE")


def bundle(scratch: Path, binary: Path) -> None:
    """Claude Desktop unpacks it without the execute bit, so the manifest starts a shell that sets the bit."""
    manifest = template("manifest.json")
    manifest["compatibility"]["platforms"] = [SYSTEM]
    folder = new_package(scratch / "bundle", binary, manifest["server"]["entry_point"])
    write_json(folder / "manifest.json", manifest)
    run("npx", "--yes", MCPB, "pack", folder, DIST / f"applenotes-{PLATFORM}.mcpb")


def registry_entry(version: str) -> None:
    entry = template("server.json")
    entry |= {"name": REGISTRY_NAME, "version": version}
    entry["repository"] = {"url": f"https://github.com/{REPOSITORY}", "source": "github"}
    for package in entry["packages"]:
        package["version"] = version
    write_json(DIST / "server.json", entry)
    run("check-jsonschema", "--schemafile", os.environ.get("SERVER_SCHEMA", entry["$schema"]), DIST / "server.json")


def main() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    DIST.mkdir()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        binary = wheel(scratch)
        version = subprocess.check_output([binary, "--version"], text=True).split()[-1]
        npm(scratch, binary, version)
        archive(binary)
        bundle(scratch, binary)
        if REPOSITORY:
            registry_entry(version)
        for path in [binary, *sorted(DIST.iterdir())]:
            print(f"{path.stat().st_size / 1e6:6.1f} MB  {path.name}")


if __name__ == "__main__":
    main()

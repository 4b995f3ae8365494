"""A note's stored body to the stand-in's lines, and back. A run that came from the store keeps its bytes."""

from __future__ import annotations

import gzip
import struct
import zlib
from collections.abc import Iterator
from typing import Any

Line = dict[str, Any]
STYLES = {"title": 0, "heading": 1, "subheading": 2, "code": 4, "ul": 100, "dash": 101, "ol": 102, "checklist": 103}
NAMES = {number: name for name, number in STYLES.items()}


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(data: bytes) -> Iterator[tuple[int, Any, bytes]]:
    """Each field's number, its value, and its own bytes."""
    at = 0
    while at < len(data):
        start = at
        key, at = read_varint(data, at)
        if key & 7 == 0:
            value, at = read_varint(data, at)
        else:
            size, at = read_varint(data, at) if key & 7 == 2 else (4 if key & 7 == 5 else 8, at)
            value, at = data[at : at + size], at + size
        yield key >> 3, value, data[start:at]


def message(data: bytes) -> dict[int, Any]:
    return {number: value for number, value, _ in fields(data)}


def varint(value: int) -> bytes:
    value &= 2**64 - 1
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    return varint(number << 3) + varint(value)


def decode(blob: bytes, tags: dict[str, str]) -> list[Line]:
    """`tags` has the name of each tag, by the id of its row."""
    text = message(message(zlib.decompress(blob, wbits=47))[2])[3]
    units = message(text).get(2, b"").decode(errors="replace").encode("utf-16-le")
    lines: list[Line] = []
    is_open = False
    for run in (value for number, value, _ in fields(text) if number == 5):
        length = 2 * message(run).get(1, 0)
        covered, units = units[:length].decode("utf-16-le", errors="replace"), units[length:]
        stored = b"".join(own for number, _, own in fields(run) if number != 1).hex()
        paragraph = message(message(run).get(2, b""))
        id = message(message(run).get(12, b"")).get(1, b"").decode()
        tag = {"object": {"kind": "tag", "id": id, "name": tags[id]}} if id in tags else {}
        *ended, rest = covered.split("\n")
        for piece, ends_line in [*((piece, True) for piece in ended), *([(rest, False)] if rest else [])]:
            if not is_open:
                lines.append({"style": NAMES.get(paragraph.get(1), "body"), "runs": []})
            if piece:
                lines[-1]["runs"].append({"text": piece, "stored": stored, **tag})
            if ends_line:
                lines[-1]["stored"] = stored
            is_open = not ends_line
    return lines


def attributes(line: Line, run: dict[str, Any]) -> bytes:
    if "stored" in run:
        return bytes.fromhex(run["stored"])
    paragraph = field(1, STYLES[line["style"]]) if line["style"] in STYLES else b""
    paragraph += field(4, line.get("indent", 0)) + field(7, line.get("start", 0)) + field(8, line.get("quote", 0))
    if line["style"] == "checklist":
        paragraph += field(5, field(2, int(line.get("done", False))))
    own = field(2, paragraph) + field(5, run.get("bold", 0) + 2 * run.get("italic", 0))
    own += field(6, run.get("underline", 0)) + field(7, run.get("strike", 0)) + field(8, run.get("baseline", 0))
    if run.get("highlight"):
        own += field(14, 1)
    if "object" in run:
        own += field(12, field(1, run["object"]["id"].encode()))
    if run.get("size"):
        own += field(3, varint(2 << 3 | 5) + struct.pack("<f", run["size"]))
    return own + (field(9, run["link"].encode()) if run.get("link") else b"")


def text_message(runs: list[tuple[Line, dict[str, Any]]]) -> bytes:
    """Of runs, each with its line."""
    string = "".join(run["text"] for _, run in runs)
    lengths = (len(run["text"].encode("utf-16-le")) // 2 for _, run in runs)
    stored = (field(5, field(1, length) + attributes(*run)) for length, run in zip(lengths, runs))
    return field(2, string.encode()) + b"".join(stored)


def encode(lines: list[Line]) -> bytes:
    runs = []
    for line in lines:
        line_end = {"text": "\n", **({"stored": line["stored"]} if "stored" in line else {})}
        runs += [(line, run) for run in [*line["runs"], line_end]]
    return gzip.compress(field(2, field(3, text_message(runs))))

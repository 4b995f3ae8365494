"""A table's cells to its stored blob: a graph of objects that refer to each other by index."""

import gzip
import uuid
from typing import Any

from body import field, text_message

KEYS = [b"UUIDIndex", b"crRows", b"crColumns", b"cellColumns"]
TYPES = [b"com.apple.CRDT.NSUUID", b"com.apple.notes.ICTable"]
Cell = list[dict[str, Any]]


def dictionary(pairs: list[tuple[bytes, bytes]]) -> bytes:
    return b"".join(field(1, field(1, key) + field(2, value)) for key, value in pairs)


class Graph:
    """Each method adds an object, and gives a reference to it."""

    def __init__(self) -> None:
        self.objects: list[bytes] = []
        self.uuids: list[bytes] = []

    def add(self, kind: int, content: bytes) -> bytes:
        self.objects.append(field(kind, content))
        return field(6, len(self.objects) - 1)

    def map(self, type_name: bytes, entries: dict[bytes, bytes]) -> bytes:
        listed = b"".join(field(3, field(1, KEYS.index(key)) + field(2, value)) for key, value in entries.items())
        return self.add(13, field(1, TYPES.index(type_name)) + listed)

    def identity(self) -> bytes:
        self.uuids.append(uuid.uuid4().bytes)
        return self.map(b"com.apple.CRDT.NSUUID", {b"UUIDIndex": field(2, len(self.uuids) - 1)})

    def ordered_set(self, count: int) -> tuple[bytes, list[bytes]]:
        """Also gives the identity of each member."""
        members = [self.identity() for _ in range(count)]
        slots = b"".join(field(2, field(1, at) + field(2, own)) for at, own in enumerate(self.uuids[-count:]))
        identities = dictionary([(member, member) for member in members])
        return self.add(16, field(1, field(1, slots) + field(2, identities))), members


def encode(rows: list[list[Cell]]) -> bytes:
    graph = Graph()
    row_set, row_keys = graph.ordered_set(len(rows))
    column_set, column_keys = graph.ordered_set(max(map(len, rows)))
    columns = []
    for x, column_key in enumerate(column_keys):
        cells = [(key, row[x]) for key, row in zip(row_keys, rows) if x < len(row)]
        texts = [(key, graph.add(10, text_message([({"style": "body"}, run) for run in cell]))) for key, cell in cells]
        columns.append((column_key, graph.add(6, dictionary(texts))))
    cell_columns = graph.add(6, dictionary(columns))
    graph.map(b"com.apple.notes.ICTable", {b"crRows": row_set, b"crColumns": column_set, b"cellColumns": cell_columns})
    lists = [(3, graph.objects), (4, KEYS), (5, TYPES), (6, graph.uuids)]
    return gzip.compress(field(2, field(3, b"".join(field(number, item) for number, items in lists for item in items))))

"""How many labelled secrets an assistant's lists mask, and how many other answers with them."""

import re
from collections.abc import Iterator

import notestore
import planted
from client import Mcp
from common import BINARY, print_row


def listed(server: Mcp) -> Iterator[tuple[str, str]]:
    cursor = "0"
    while cursor:
        page = server.call("list-notes", detail="full", limit=3, cursor=cursor)
        yield from ((note["id"], note["content"]) for note in page["notes"])
        cursor = page.get("nextCursor", "")


def shows(content: str, value: str) -> bool:
    def words(text: str) -> str:
        return " " + " ".join(re.findall(r"[a-z0-9]+|[^\W_]", text.lower())) + " "

    return words(value) in words(content)


def print_set(name: str) -> None:
    with Mcp([str(BINARY), *planted.indexed(name), "mcp"]) as server:
        contents = dict(listed(server))
    notes = [(note, contents[notestore.identifier(note.id)]) for note in planted.notes(name)]
    masked = [not shows(content, secret) for note, content in notes for secret in note.secrets]
    lost = ["[secret]" in content and not shows(content, fact) for note, content in notes for fact in note.facts]
    needless = ["[secret]" in content for note, content in notes if not note.secrets]
    print_row(name, *(f"{sum(own)} of {len(own)}" for own in (masked, lost, needless)))


if __name__ == "__main__":
    print_row("Set", "Secrets masked", "Other answers masked", "Notes without a secret that have a mask")
    for name in ["pocket", "campus", "held-out", "allotment", "workshop", "til", "locomo", "squad"]:
        print_set(name)

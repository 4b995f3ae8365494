"""How often a search and one `get-note` with a query give the passage that answers, in long notes."""

import json
import time
from collections import defaultdict
from statistics import mean, median

import notestore
from common import SHARED, WORK, milliseconds, print_row, program

# The share of a paragraph that counts as its text is one run of this many characters.
RUN = 80


def has_text_of(paragraph: str, content: str) -> bool:
    return any(paragraph[at : at + RUN] in content for at in range(0, max(len(paragraph) - RUN, 1), RUN // 4))


def main(step: int = 1) -> None:
    paragraphs = notestore.read_notes(SHARED / "eval/squad/notes.jsonl.gz")
    by_id = {paragraph["id"]: paragraph for paragraph in paragraphs}
    articles = defaultdict(list)
    for paragraph in paragraphs:
        articles[paragraph["title"]].append(paragraph)
    folder = WORK / "english/squad-joined"
    if not (folder / "NoteStore.sqlite").exists():
        notes = [{**own[0], "text": "\n\n".join(each["text"] for each in own)} for own in articles.values()]
        notestore.build(folder, notes).db.close()
    program(folder).index()

    found, sizes, searches, reads = [], [], [], []
    lines = (SHARED / "eval/squad/queries.jsonl").read_text("utf-8").splitlines()
    with program(folder).mcp() as server:
        for question in map(json.loads, lines[::step]):
            started = time.perf_counter()
            hit = server.call("search-notes", query=question["text"], detail="brief")["results"][0]
            searched = time.perf_counter()
            content = server.call("get-note", id=hit["id"], query=question["text"], format="text")["content"]
            reads.append(time.perf_counter() - searched)
            searches.append(searched - started)
            sizes.append(len(content.encode()))
            found.append(any(has_text_of(by_id[id]["text"], content) for id in question["relevant"]))
    print_row("Questions", "With the labelled paragraph", "Largest content", "Search, median", "Read, median")
    print_row(len(found), f"{mean(found):.1%}", max(sizes), milliseconds(median(searches)), milliseconds(median(reads)))


if __name__ == "__main__":
    main()

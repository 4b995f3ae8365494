"""How often a search and one `get-note` with a query give the passage that answers, in long notes."""

import time
from statistics import mean, median

import notestore
import sets
from common import milliseconds, print_row


def main(step: int = 1) -> None:
    paragraphs = {notestore.identifier(note["id"]): note["text"] for note in sets.notes("squad")}
    found, sizes, searches, reads = [], [], [], []
    with sets.serving(sets.JOINED) as server:
        for question in sets.questions("squad")[::step]:
            started = time.perf_counter()
            hit = server.call("search-notes", query=question.text, detail="brief")["results"][0]
            searched = time.perf_counter()
            content = server.call("get-note", id=hit["id"], query=question.text, format="text")["content"]
            reads.append(time.perf_counter() - searched)
            searches.append(searched - started)
            sizes.append(len(content.encode()))
            found.append(any(sets.has_text_of(paragraphs[id], content) for id in question.relevant))
    print_row("Questions", "With the labelled paragraph", "Largest content", "Search, median", "Read, median")
    print_row(len(found), f"{mean(found):.1%}", max(sizes), milliseconds(median(searches)), milliseconds(median(reads)))


if __name__ == "__main__":
    main()

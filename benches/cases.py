"""Small libraries in which the right note is not first yet. Each row gives its rank."""

import notestore
from common import empty_folder, print_row, program

OTHERS = [
    ("Pricing decision", "The Solo plan goes to 12 euros a month.", 2024),
    ("Sourdough", "Fold the dough four times and bake it covered.", 2024),
    ("Knee", "The physio says wall sits, and no running downhill.", 2024),
    ("Lisbon", "Take the ferry for grilled fish at sunset.", 2024),
    ("Boiler", "Open the blue taps until the pressure rises.", 2024),
    ("Router", "The Wi-Fi box is behind the bookshelf.", 2024),
]
# A query, its wordings, and notes of which the first answers.
CASES: list[tuple[str, list[str], list[tuple[str, str, int]]]] = [
    (
        "what is the wifi password",
        [],
        [("new router", "wifi is now Fibre-9, pw tinyOtter58", 2025), ("wifi", "MillLane4 / pw greenHeron22", 2020)],
    ),
    (
        "what dose is my blood thinner",
        ["Eliquis", "warfarin mg", "anticoagulant"],
        [
            ("Eliquis", "5mg morning and night", 2024),
            ("Blood test", "Fasting. Bring the list of doses, and wear a thinner sleeve.", 2024),
        ],
    ),
]


def rank(query: str, also: list[str], notes: list[tuple[str, str, int]]) -> int:
    folder = empty_folder("case")
    rows = [
        {"id": title, "title": title, "text": text, "modified": f"{year}-02-01T12:00:00Z"}
        for title, text, year in notes + OTHERS
    ]
    notestore.build(folder, rows).db.close()
    program(folder).index()
    with program(folder).mcp() as server:
        hits = server.call("search-notes", query=query, also=also)["results"]
    return 1 + [hit["title"] for hit in hits].index(notes[0][0])


if __name__ == "__main__":
    for query, also, notes in CASES:
        print_row(query, rank(query, also, notes))

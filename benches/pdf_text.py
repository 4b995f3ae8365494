"""The share of Poppler's words that we read, in PDFs from several producers.

Needs pdftotext, and uses whichever of chromium, libreoffice, pdflatex and gs are installed.
"""

import json
import os
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from html import escape
from pathlib import Path

from common import BINARY, SHARED, empty_folder, print_row, til_notes

ROW = "Ferritin 41 ng/mL"
LIGATURES = "The office staff find difficult fluffy waffles efficient."


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", unicodedata.normalize("NFKC", text).lower()))


def our_text(pdf: Path) -> str:
    """Asks the reading process directly, as the server does."""
    with pdf.open("rb") as file:
        job = json.dumps([{"Read": {"reader": "pdf"}}, 30])
        read = subprocess.check_output([BINARY], stdin=file, env={"APPLENOTES_INTERNAL_PDF_JOB": job})
    return "\n".join(json.loads(read).get("Ok", {}).get("pages", []))


def produce(folder: Path) -> None:
    prose = [" ".join(re.findall(r"[A-Za-z]+[,.]?", note["text"])) for note in til_notes()[:25]] + [LIGATURES]
    cells = [ROW.split(), ["Sodium", "140", "mmol/L"]]
    table = "".join("<tr>" + "".join(f"<td width=90>{cell}</td>" for cell in row) for row in cells)
    paragraphs = "".join(
        f"<p>{escape(text)}" for text in [*prose, "明天下午在北京开会。京都の朝ごはんは湯豆腐です。" * 9]
    )
    page = f"<meta charset=utf-8><table>{table}</table><div style='columns:2'>{paragraphs}</div>"
    (folder / "libreoffice.html").write_text(page, "utf-8")
    rows = r"\\".join("&".join(row) for row in cells)
    body = "\n\n".join([rf"\begin{{tabular}}{{lll}}{rows}\end{{tabular}}", *prose])
    (folder / "pdflatex.tex").write_text(
        rf"\documentclass[twocolumn]{{article}}\begin{{document}}{body}\end{{document}}"
    )
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    quiet = ["--disable-background-networking", "--disable-component-update", "--user-data-dir=profile"]
    for producer in (
        ["chromium", "--headless", *as_root, *quiet, "--print-to-pdf=chromium.pdf", "libreoffice.html"],
        ["libreoffice", "--headless", "--convert-to", "pdf", "libreoffice.html"],
        ["pdflatex", "-interaction=batchmode", "pdflatex.tex"],
        ["gs", "-sDEVICE=pdfwrite", "-o", "ghostscript.pdf", "pdflatex.pdf"],
    ):
        if shutil.which(producer[0]):
            subprocess.run(producer, cwd=folder, capture_output=True, check=True)
        else:
            print(f"{producer[0]} is not installed")


def main() -> None:
    folder = empty_folder("pdf")
    produce(folder)
    for pdf in [*sorted(folder.glob("*.pdf")), *(SHARED / "notestore/macos26-container").rglob("*.pdf")]:
        ours, wanted = our_text(pdf), words(subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8"))
        row = "" if "Ferritin" not in ours else "row on one line" if ROW in ours else "ROW BROKEN"
        print_row(pdf.name, wanted.total(), f"{(words(ours) & wanted).total() / wanted.total():.1%}", row)


if __name__ == "__main__":
    main()

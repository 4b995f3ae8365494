"""The share of a document's words that are read, for files that LibreOffice and the Python libraries write."""

import gzip
import random
import re
import shutil
import subprocess
from collections import Counter
from email.message import EmailMessage
from pathlib import Path

import docx
import notestore
import openpyxl
import pptx
from common import empty_folder, print_row, program, til_notes
from pptx.util import Inches

FOREIGN = ["会议在下午三点开始", "東京で桜を見ました", "내일 서울에 갑니다", "Grüße aus Köln", "Счёт оплачен"]
FOLDER = empty_folder("documents")
ATTACHMENT, MEDIA = 5, 11


class Writer:
    """Hands out sentences, and remembers them."""

    def __init__(self) -> None:
        self.words = re.findall(r"[A-Za-z]{2,}", " ".join(note["text"] for note in til_notes()[:40]))
        self.random = random.Random(1)
        self.written: list[str] = []

    def sentence(self, length: int = 12) -> str:
        words = self.random.sample(self.words, length)
        self.written.append(" ".join([*words, self.random.choice(FOREIGN), "R&D"]))
        return self.written[-1]


def write_docx(writer: Writer, path: Path) -> None:
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = writer.sentence(3)
    for _ in range(12):
        document.add_heading(writer.sentence(3))
        paragraph = document.add_paragraph(writer.sentence() + " ")
        paragraph.add_run(writer.sentence()).bold = True
        document.add_paragraph(writer.sentence(), style="List Bullet")
        for row in document.add_table(2, 3).rows:
            for cell in row.cells:
                cell.text = writer.sentence(2)
    document.save(str(path))


def write_footnotes(writer: Writer, path: Path) -> None:
    """As flat OpenDocument, since python-docx writes no footnotes."""

    def escaped() -> str:
        return writer.sentence().replace("&", "&amp;")

    def paragraph(number: int) -> str:
        body = f"<text:note-citation>{number}</text:note-citation><text:note-body><text:p>{escaped()}</text:p>"
        return f'<text:p>{escaped()}<text:note text:note-class="footnote">{body}</text:note-body></text:note></text:p>'

    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text"))
    kind = 'office:mimetype="application/vnd.oasis.opendocument.text"'
    body = f"<office:body><office:text>{''.join(map(paragraph, range(1, 20)))}</office:text></office:body>"
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?><office:document {spaces} {kind}>{body}</office:document>')


def write_xlsx(writer: Writer, path: Path) -> None:
    book = openpyxl.Workbook()
    for sheet in (book.worksheets[0], book.create_sheet("予算")):
        for number in range(30):
            sheet.append([writer.sentence(3), 1250 + number, None, writer.sentence(2)])
            writer.written.append(str(1250 + number))
    book.save(path)


def write_pptx(writer: Writer, path: Path) -> None:
    deck = pptx.Presentation()
    for _ in range(12):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = writer.sentence(3)
        slide.placeholders[1].text = f"{writer.sentence()}\n{writer.sentence()}"
        for cell in slide.shapes.add_table(2, 2, Inches(1), Inches(5), Inches(6), Inches(1)).table.iter_cells():
            cell.text = writer.sentence(2)
        slide.notes_slide.notes_text_frame.text = writer.sentence()
    deck.save(str(path))


def write_eml(writer: Writer, path: Path) -> None:
    message = EmailMessage()
    message["Subject"] = writer.sentence(3)
    body = "\n".join(writer.sentence() for _ in range(20))
    message.set_content(body, cte="quoted-printable")
    message.add_alternative(f"<p>{body}</p>", subtype="html")
    path.write_bytes(message.as_bytes())


def converted(path: Path, extension: str) -> Path:
    command = ["soffice", "--headless", "--convert-to", extension, "--outdir", FOLDER / "LibreOffice", path]
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return FOLDER / "LibreOffice" / f"{path.stem}.{extension}"


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text))


def attach(store: notestore.Store, title: str, path: Path) -> None:
    """Add a note that has the file."""
    note, field = store.add(title, title, ""), notestore.field
    reference = field(12, field(1, f"file-{title}".encode()) + field(2, b"public.data"))
    text = field(2, "\ufffc".encode()) + field(5, field(1, 1) + reference)
    body = gzip.compress(field(2, field(3, text)))
    store.db.execute("UPDATE ZICNOTEDATA SET ZDATA = ? WHERE ZNOTE = ?", (body, note))
    media = store.insert(MEDIA, ZIDENTIFIER=f"media-{title}", ZFILENAME=path.name)
    store.insert(ATTACHMENT, ZIDENTIFIER=f"file-{title}", ZNOTE=note, ZMEDIA=media, ZTYPEUTI="public.data")
    query = "SELECT ZIDENTIFIER FROM ZICCLOUDSYNCINGOBJECT WHERE Z_PK = ?"
    (account,) = store.db.execute(query, [notestore.ACCOUNT_ROW]).fetchone()
    folder = FOLDER / "Accounts" / account / "Media" / f"media-{title}"
    folder.mkdir(parents=True)
    shutil.copy(path, folder)


def main() -> None:
    files = []
    for name, producer, write, conversions in [
        ("report.docx", "python-docx", write_docx, ["docx", "doc", "odt", "rtf", "html", "epub"]),
        ("footnotes.fodt", "", write_footnotes, ["docx", "odt", "rtf"]),
        ("budget.xlsx", "openpyxl", write_xlsx, ["xlsx", "xls", "ods"]),
        ("talk.pptx", "python-pptx", write_pptx, ["pptx", "ppt", "odp"]),
        ("message.eml", "Python's email", write_eml, []),
    ]:
        writer, path = Writer(), FOLDER / name
        write(writer, path)
        wanted = words(" ".join(writer.written))
        files += [(producer, path, wanted)] if producer else []
        files += [("LibreOffice", converted(path, extension), wanted) for extension in conversions]

    store = notestore.Store(FOLDER)
    for number, (_, path, _) in enumerate(files):
        attach(store, str(number), path)
    store.commit()
    with program(FOLDER).mcp() as server:
        for number, (producer, path, wanted) in enumerate(files):
            id = server.call("get-note", title=str(number))["attachments"][0]["id"]
            page = server.call("get-attachment", id=id)
            text = page["content"]
            while "nextCursor" in page:
                page = server.call("get-attachment", id=id, cursor=page["nextCursor"])
                text += page["content"]
            share = (wanted & words(text)).total() / wanted.total()
            print_row(path.name, producer, f"{wanted.total():,}", f"{share:.1%}")
            assert share >= 0.99


if __name__ == "__main__":
    main()

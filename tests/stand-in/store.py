"""Brings the stand-in's state and its store level: store.py load|save, with the state on stdin and stdout."""

import base64
import json
import os
import sqlite3
import sys
import uuid
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import body
import table

EPOCH = 978_307_200
OBJECTS = "ZICCLOUDSYNCINGOBJECT"
INLINE = "com.apple.notes.inlinetextattachment."
FILE_TYPES = {".pdf": "com.adobe.pdf", ".png": "public.png", ".jpg": "public.jpeg", ".txt": "public.plain-text"}
Object = dict[str, Any]

state = json.load(sys.stdin)
database = sqlite3.connect(state["store"], timeout=30)
database.row_factory = sqlite3.Row
ENTITIES = dict(map(tuple, database.execute("SELECT Z_NAME, Z_ENT FROM Z_PRIMARYKEY")))
state["prefix"] = "x-coredata://" + database.execute("SELECT Z_UUID FROM Z_METADATA").fetchone()[0]


def script_id(entity: str, key: int) -> str:
    return f"{state['prefix']}/{entity}/p{key}"


def key_of(id: str) -> int:
    return int(id.rsplit("/p", 1)[1])


def rows(entity: str) -> list[sqlite3.Row]:
    blob = "SELECT ZDATA FROM ZICNOTEDATA WHERE ZNOTE = o.Z_PK ORDER BY Z_PK DESC"
    alive = "Z_ENT = ? AND COALESCE(ZMARKEDFORDELETION, 0) = 0"
    sql = f"SELECT *, ({blob}) AS body FROM {OBJECTS} o WHERE {alive} ORDER BY Z_PK"
    return database.execute(sql, [ENTITIES[entity]]).fetchall()


def folder_of(row: sqlite3.Row) -> Object:
    account = script_id("ICAccount", row["ZOWNER"])
    return {
        "name": row["ZTITLE2"] or "",
        "account": account,
        "parent": script_id("ICFolder", row["ZPARENT"]) if row["ZPARENT"] else account,
        "trash": row["ZFOLDERTYPE"] == 1,
        "smart": bool(row["ZSMARTFOLDERQUERYJSON"]),
        "default": row["ZIDENTIFIER"].startswith("DefaultFolder"),
    }


@cache
def tag_names() -> dict[str, str]:
    sql = f"SELECT * FROM {OBJECTS} WHERE Z_ENT = ?"
    inline = map(dict, database.execute(sql, [ENTITIES.get("ICInlineAttachment")]))
    return {row["ZIDENTIFIER"]: row["ZALTTEXT"][1:] for row in inline if row.get("ZTYPEUTI1") == INLINE + "hashtag"}


def note_of(row: sqlite3.Row) -> Object:
    locked = bool(row["ZISPASSWORDPROTECTED"])
    try:
        lines = [] if locked else body.decode(row["body"], tag_names())
    except (zlib.error, LookupError):
        lines = []
    return {
        "folder": script_id("ICFolder", row["ZFOLDER"]),
        "lines": lines or [{"style": "body", "runs": [{"text": row["ZTITLE1"] or ""}]}],
        "locked": locked,
        "pinned": bool(row["ZISPINNED"]),
        "created": (row["ZCREATIONDATE3"] or 0) + EPOCH,
        "modified": (row["ZMODIFICATIONDATE1"] or 0) + EPOCH,
        "edits": 0,
    }


def load(name: str, entity: str, stored: list[sqlite3.Row], saved: set[str]) -> None:
    """An object keeps its state while its row is as it was, or while it has changes to save."""
    known = {each["id"]: each for each in state[name]}
    objects = []
    for row in stored:
        id, checksum = script_id(entity, row["Z_PK"]), zlib.crc32(repr(tuple(row)).encode())
        own = known.pop(id, None)
        if own is None or not (own.get("unsaved") or id in saved or own["checksum"] == checksum):
            own = note_of(row) if name == "notes" else folder_of(row)
        objects.append({**own, "id": id, "identifier": row["ZIDENTIFIER"], "checksum": checksum})
    objects += [each for each in known.values() if each.get("unsaved")]
    state[name] = [each for each in objects if each["id"] not in state["gone"]]


def write(entity: str, own: Object, columns: dict[str, Any]) -> None:
    key = key_of(own["id"])
    insert = f"INSERT OR IGNORE INTO {OBJECTS} (Z_PK, Z_ENT, ZIDENTIFIER) VALUES (?, ?, ?)"
    database.execute(insert, [key, ENTITIES[entity], str(uuid.uuid4()).upper()])
    assignments = ", ".join(f"{column} = ?" for column in columns)
    database.execute(f"UPDATE {OBJECTS} SET {assignments} WHERE Z_PK = ?", [*columns.values(), key])


def save_folder(folder: Object) -> None:
    parent = None if folder["parent"] == folder["account"] else key_of(folder["parent"])
    columns = {"ZTITLE2": folder["name"], "ZPARENT": parent, "ZOWNER": key_of(folder["account"])}
    write("ICFolder", folder, {**columns, "ZFOLDERTYPE": int(folder.get("trash", False))})


def insert(entity: str, identifier: str, columns: dict[str, Any]) -> int:
    """Keys are handed out as for notes, so that none is one that an unsaved note has."""
    state["lastKey"] += 1
    columns = {"Z_PK": state["lastKey"], "Z_ENT": ENTITIES[entity], "ZIDENTIFIER": identifier, **columns}
    marks = ", ".join("?" for _ in columns)
    database.execute(f"INSERT INTO {OBJECTS} ({', '.join(columns)}) VALUES ({marks})", [*columns.values()])
    return int(state["lastKey"])


def save_file(file: Object) -> dict[str, Any]:
    """Gives the columns of its attachment."""
    media = str(uuid.uuid4()).upper()
    folder = Path(state["store"]).with_name("Media") / media
    folder.mkdir(parents=True)
    (folder / file["name"]).write_bytes(base64.b64decode(file.pop("bytes")))
    uti = FILE_TYPES.get(Path(file["name"]).suffix.lower(), "public.data")
    return {"ZTYPEUTI": uti, "ZMEDIA": insert("ICMedia", media, {"ZFILENAME": file["name"]})}


def save_object(note: Object, own: Object) -> None:
    key = key_of(note["id"])
    if database.execute(f"SELECT 1 FROM {OBJECTS} WHERE ZIDENTIFIER = ?", [own["id"]]).fetchone():
        return
    if own["kind"] == "tag":
        names = {"ZALTTEXT": "#" + own["name"], "ZTOKENCONTENTIDENTIFIER": own["name"].upper()}
        insert("ICInlineAttachment", own["id"], {"ZNOTE1": key, "ZTYPEUTI1": INLINE + "hashtag", **names})
    elif own["kind"] == "divider":
        insert("ICInlineAttachment", own["id"], {"ZNOTE1": key, "ZTYPEUTI1": INLINE + "dividerline"})
    elif own["kind"] == "table":
        columns = {"ZTYPEUTI": "com.apple.notes.table", "ZMERGEABLEDATA1": table.encode(own["rows"])}
        insert("ICAttachment", own["id"], {"ZNOTE": key, **columns})
    else:
        insert("ICAttachment", own["id"], {"ZNOTE": key, **save_file(own)})


def save_note(note: Object) -> None:
    dates = {"ZCREATIONDATE3": note["created"] - EPOCH, "ZMODIFICATIONDATE1": note["modified"] - EPOCH}
    write("ICNote", note, {**dates, "ZFOLDER": key_of(note["folder"]), "ZISPASSWORDPROTECTED": note["locked"]})
    write("ICNote", note, {"ZISPINNED": note.get("pinned", False)})
    if note["edits"] or note["locked"]:
        write("ICNote", note, {"ZTITLE1": note["title"]})
        for run in (run for line in note["lines"] for run in line["runs"] if "object" in run):
            save_object(note, run["object"])
        blob = b"bplist00" if note["locked"] else body.encode(note["lines"])
        database.execute("DELETE FROM ZICNOTEDATA WHERE ZNOTE = ?", [key_of(note["id"])])
        database.execute("INSERT INTO ZICNOTEDATA (ZNOTE, ZDATA) VALUES (?, ?)", [key_of(note["id"]), blob])


def save() -> set[str]:
    saved = set()
    with database:
        for name, save_one in (("folders", save_folder), ("notes", save_note)):
            for own in state[name]:
                if own.pop("unsaved", False):
                    save_one(own)
                    saved.add(own["id"])
        for key in map(key_of, state["gone"]):
            database.execute(f"UPDATE {OBJECTS} SET ZMARKEDFORDELETION = 1 WHERE Z_PK = ?", [key])
            database.execute("UPDATE ZICNOTEDATA SET ZDATA = ? WHERE ZNOTE = ?", [body.encode([]), key])
    state["gone"] = []
    return saved


just_saved = save() if sys.argv[1] == "save" else set()
state["accounts"] = [
    {"id": script_id("ICAccount", row["Z_PK"]), "name": row["ZNAME"], "isInCloud": row["ZACCOUNTTYPE"] == 1}
    for row in sorted(rows("ICAccount"), key=lambda row: row["ZACCOUNTTYPE"] != 1)
]
load("folders", "ICFolder", [row for row in rows("ICFolder") if row["ZOWNER"]], just_saved)
load("notes", "ICNote", [row for row in rows("ICNote") if row["ZFOLDER"] and row["body"] is not None], just_saved)
highest = database.execute(f"SELECT MAX(Z_PK) FROM {OBJECTS}").fetchone()[0]
state["lastKey"] = max(state.get("lastKey", 0), highest)
print(json.dumps(state), flush=True)
# Notes keeps its database open, so what it saves stays in the log. Closing would fold that in.
os._exit(0)

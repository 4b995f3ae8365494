"""Brings the stand-in's state and its store level: store.py load|save, with the state on stdin and stdout."""

import json
import os
import sqlite3
import sys
import uuid
import zlib
from typing import Any

import body

EPOCH = 978_307_200
OBJECTS = "ZICCLOUDSYNCINGOBJECT"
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


def note_of(row: sqlite3.Row) -> Object:
    locked = bool(row["ZISPASSWORDPROTECTED"])
    try:
        lines = [] if locked else body.decode(row["body"])
    except (zlib.error, LookupError):
        lines = []
    return {
        "folder": script_id("ICFolder", row["ZFOLDER"]),
        "lines": lines or [{"style": "body", "runs": [{"text": row["ZTITLE1"] or ""}]}],
        "locked": locked,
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


def save_note(note: Object) -> None:
    dates = {"ZCREATIONDATE3": note["created"] - EPOCH, "ZMODIFICATIONDATE1": note["modified"] - EPOCH}
    write("ICNote", note, {**dates, "ZFOLDER": key_of(note["folder"]), "ZISPASSWORDPROTECTED": note["locked"]})
    if note["edits"] or note["locked"]:
        texts = ("".join(run["text"] for run in line["runs"]).strip() for line in note["lines"])
        title = next(filter(None, texts), "")
        write("ICNote", note, {"ZTITLE1": title if len(title) <= 80 else title[:79] + "…"})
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

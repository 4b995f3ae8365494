// `applenotes serve` on a folder that tests/it/web.rs has prepared, and the means to change its notes.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

const EXECUTE = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";

export class Server {
  port = "0";

  constructor(home) {
    this.home = home;
    this.store = join(home, "NoteStore.sqlite");
    after(() => this.stop());
  }

  async start(variables = {}) {
    const places = ["--store", this.store, "--data-dir", join(this.home, "data"), "--config", join(this.home, "config.toml")];
    this.process = spawn(process.env.BINARY, [...places, "serve", "--port", this.port], { env: { ...process.env, ...variables } });
    [this.url] = await once(createInterface(this.process.stdout), "line");
    this.port = new URL(this.url).port;
    return this;
  }

  async stop() {
    if (this.process.kill()) await once(this.process, "exit");
  }

  configure(settings) {
    writeFileSync(join(this.home, "config.toml"), settings);
  }

  execute(sql) {
    execFileSync("python3", ["-c", EXECUTE, this.store, sql]);
  }

  set(id, column, value = 1) {
    this.execute(`UPDATE ZICCLOUDSYNCINGOBJECT SET ${column} = ${value} WHERE ZIDENTIFIER = '${id}'`);
  }

  trash(id) {
    const trash = "(SELECT Z_PK FROM ZICCLOUDSYNCINGOBJECT WHERE ZFOLDERTYPE = 1)";
    this.execute(`UPDATE ZICCLOUDSYNCINGOBJECT SET ZFOLDER = ${trash} WHERE ZIDENTIFIER = '${id}'`);
  }

  /** Gives a note the body of another. */
  edit(id, like) {
    const row = (own) => `(SELECT Z_PK FROM ZICCLOUDSYNCINGOBJECT WHERE ZIDENTIFIER = '${own}')`;
    this.execute(`UPDATE ZICNOTEDATA SET ZDATA = (SELECT ZDATA FROM ZICNOTEDATA WHERE ZNOTE = ${row(like)}) WHERE ZNOTE = ${row(id)}`);
  }
}

// The parts of JavaScript for Automation and of Notes' dictionary that the scripts use.

interface Elements<T> {
  (): T[];
  [index: number]: T;
  byId(id: string): T;
  push(element: T): void;
  id(): string[];
}

interface Notes extends Elements<Note> {
  name(): string[];
  creationDate(): Date[];
  modificationDate(): Date[];
  passwordProtected(): boolean[];
  shared(): boolean[];
}

interface Note {
  id(): string;
  name(): string;
  get body(): () => string;
  set body(html: any);
  plaintext(): string;
  creationDate(): Date;
  modificationDate(): Date;
  passwordProtected(): boolean;
  container(): Folder;
}

interface Folder {
  id(): string;
  name(): string;
  container(): { id(): string };
  notes: Notes;
  folders: Elements<Folder>;
}

interface Account {
  id(): string;
  name(): string;
  defaultFolder(): Folder;
  folders: Elements<Folder>;
}

interface NotesApp {
  notes: Notes;
  folders: Elements<Folder>;
  accounts: Elements<Account>;
  attachments: Elements<{ id(): string }>;
  defaultAccount(): Account;
  selection(): Note[];
  Note(properties: { body: string }): Note;
  Folder(properties: { name: string }): Folder;
  move(note: Note, options: { to: Folder }): void;
  delete(object: Note | Folder): void;
  show(object: unknown, options: { separately: boolean }): void;
  activate(): void;
}

declare function Application(id: string): NotesApp;
declare function delay(seconds: number): void;
declare const ObjC: { import(framework: string): void; unwrap(object: unknown): string };
declare const $: any;

// `make generate` writes this file from the tools' types.

/**
 * @typedef {{
 *   "search-notes": { args: { query?: string, also?: Array<string>, folder?: string, account?: string, tag?: string, modifiedAfter?: string, modifiedBefore?: string, createdAfter?: string, createdBefore?: string, pinned?: boolean, shared?: boolean, has?: string, trashed?: boolean, mode?: string, sort?: string, limit?: number, cursor?: string, detail?: string, exclude?: Array<string>, rerank?: boolean, explain?: boolean }, output: { results: Array<SearchHit>, totalHits: number, nextCursor?: string, confidence?: Confidence, advice?: string, corrections?: Array<Correction>, reading?: Reading, languages?: Array<string>, rerankUnavailable?: string, index: SearchedIndex, warnings?: Array<string> } },
 *   "find-notes": { args: { query: string, folder?: string, account?: string, tag?: string, modifiedAfter?: string, modifiedBefore?: string, createdAfter?: string, createdBefore?: string, pinned?: boolean, shared?: boolean, has?: string, trashed?: boolean, limit?: number, cursor?: string, mentions?: boolean, detail?: string }, output: { results: Array<FoundNote>, total: number, nextCursor?: string, filesPending?: number, filesUnreadable?: number, warnings?: Array<string> } },
 *   "get-note": { args: { id?: string, title?: string, folder?: string, account?: string, ids?: Array<string>, query?: string, at?: number, format?: string, cursor?: string, includeAttachments?: boolean }, output: { id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, content: string, nextCursor?: string, revision: string, newer?: Array<NewerNote>, tags: Array<string>, attachments: Array<NoteAttachment>, links: Array<Link>, backlinks: Array<Link>, citation: string, iphoneLink?: string, appleScriptId: string, notes?: Array<OneOfSeveral>, warnings?: Array<string> } },
 *   "list-notes": { args: { folder?: string, account?: string, tag?: string, modifiedAfter?: string, modifiedBefore?: string, createdAfter?: string, createdBefore?: string, pinned?: boolean, shared?: boolean, has?: string, trashed?: boolean, sort?: string, ascending?: boolean, limit?: number, cursor?: string, empty?: boolean, duplicates?: boolean, detail?: string }, output: { notes: Array<ListedNote>, total: number, nextCursor?: string, warnings?: Array<string> } },
 *   "list-folders": { args: { account?: string, limit?: number, cursor?: string }, output: { accounts: Array<AccountSummary>, folders: Array<FolderSummary>, nextCursor?: string, warnings?: Array<string> } },
 *   "list-tags": { args: { folder?: string, account?: string, limit?: number, cursor?: string }, output: { tags: Array<Tag>, nextCursor?: string, warnings?: Array<string> } },
 *   "get-tables": { args: { id?: string, title?: string, folder?: string, account?: string, cursor?: string }, output: { id: string, title: string, locked?: boolean, tables: Array<Table>, nextCursor?: string, warnings?: Array<string> } },
 *   "list-checklist-items": { args: { id?: string, query?: string, folder?: string, account?: string, tag?: string, modifiedAfter?: string, modifiedBefore?: string, createdAfter?: string, createdBefore?: string, pinned?: boolean, shared?: boolean, has?: string, trashed?: boolean, done?: boolean, limit?: number, cursor?: string }, output: { items: Array<ChecklistItem>, total: number, progress: Progress, notes: Array<ChecklistNote>, nextCursor?: string, warnings?: Array<string> } },
 *   "get-attachment": { args: { id: string, format?: string, pages?: string, query?: string, at?: number, cursor?: string }, output: { id: string, name: string, type: AttachmentKind, uti: string, state: string, size?: number, pageCount?: number, url?: string, created?: string, modified?: string, noteId: string, citation: string, content?: string, nextCursor?: string, encoding?: string, width?: number, height?: number, page?: number, warnings?: Array<string> } },
 *   "related-notes": { args: { id?: string, title?: string, folder?: string, account?: string, limit?: number, detail?: string }, output: { results: Array<RelatedNote>, reason?: string, end?: string, index?: IndexState, warnings?: Array<string> } },
 *   "bridge-notes": { args: { folder?: string, account?: string, limit?: number }, output: { bridges: Array<Bridge>, total?: number, reason?: string, end?: string, index?: IndexState, warnings?: Array<string> } },
 *   "list-topics": { args: { folder?: string, account?: string, k?: number, limit?: number, map?: boolean }, output: { topics: Array<Topic>, points?: Array<Point>, reason?: string, index?: IndexState, warnings?: Array<string> } },
 *   "list-entities": { args: { query?: string, folder?: string, account?: string, limit?: number, cursor?: string }, output: { entities: Array<Entity>, total: number, nextCursor?: string, reason?: string, warnings?: Array<string> } },
 *   "entity-notes": { args: { entity: string, folder?: string, account?: string, limit?: number, cursor?: string, detail?: string }, output: { entity?: Entity, results: Array<MentioningNote>, total: number, nextCursor?: string, reason?: string, warnings?: Array<string> } },
 *   "feed": { args: { folder?: string, account?: string, limit?: number, cursor?: string, dismissed?: boolean }, output: { items: Array<FeedItem>, nextCursor?: string, reason?: string, end?: string, dismissed?: number, index?: IndexState, warnings?: Array<string> } },
 *   "synthesize": { args: { query: string, also?: Array<string>, folder?: string, account?: string }, output: { sources: Array<Source>, confidence: Confidence, reason?: string, languages?: Array<string>, index: IndexState, answer?: string, sentences?: Array<Sentence>, unsupported?: number, llmError?: string, warnings?: Array<string> } },
 *   "index-notes": { args: { rebuild?: boolean }, output: { notes: number, skippedTotal: number, skipped: Array<SkippedNote>, state: Readiness, chunks: number, embeddedChunks: number, reason?: string, filesPending?: number, filesUnreadable?: number, deep?: DeepState, embedded: number, rebuilt?: Array<string>, seconds: number, warnings?: Array<string> } },
 *   "index-health": { args: {  }, output: { state: Readiness, chunks: number, embeddedChunks: number, reason?: string, notes: number, skippedTotal: number, skipped: Array<SkippedNote>, filesPending?: number, filesUnreadable?: number, locked?: number, trashed?: number, attachments?: number, accounts?: Array<AccountSummary>, largestFolders?: Array<FolderCount>, changed?: RecentChanges, lastSync?: string, iCloud?: Cloud, languages?: Array<string>, indexBytes?: number, suggestion?: string, hiddenBackups?: number, progress?: Completion, pending: PendingChanges, model: Model, deep?: DeepState, store: string, dataDir: string, rebuilt?: Array<string>, device: Device, deviceFallback?: string, warnings?: Array<string> } },
 *   "doctor": { args: { bench?: boolean }, output: { healthy: boolean, version: string, checks: Array<Check>, warnings?: Array<string> } },
 *   "vote": { args: { id: string, vote: number, folder?: string, account?: string }, output: Receipt },
 *   "overlay": { args: { id: string, at?: number, words?: Array<string>, exact?: boolean, key?: number }, output: Overlay },
 *   "sources": { args: { query: string, also?: Array<string>, folder?: string, account?: string }, output: Sources },
 * }} Tools
 */

/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, score: number, match: Strength, outsidePeriod?: boolean, at: number, line?: number, newer?: Array<NewerNote>, citation: string, matched?: Array<string>, attachment?: InAttachment, explain?: Explanation }} SearchHit */
/** @typedef {"strong" | "weak"} Strength */
/** @typedef {{ id: string, title: string, date: string, line: string }} NewerNote */
/** @typedef {{ id: string, name: string, page?: number, slide?: number, sheet?: string, recognised?: boolean }} InAttachment */
/** @typedef {{ keyword?: ListRank, semantic?: ListRank, deep?: ListRank, credence: number, also?: number, fused: number, titleBoost: number, recency: number, periodBoost: number, exact?: Array<string>, wordShare: number, rerank?: Reranked, probability: number }} Explanation */
/** @typedef {{ rank: number, score: number, trust: number, weight: number, vote: number }} ListRank */
/** @typedef {{ logit: number, firstStageRank: number }} Reranked */
/** @typedef {"high" | "low"} Confidence */
/** @typedef {{ from: string, to: string }} Correction */
/** @typedef {{ newestFirst?: string, period?: Period, filters?: Array<string>, excluded?: Array<string> }} Reading */
/** @typedef {{ words: string, from: string, before: string }} Period */
/** @typedef {{ state: Readiness, chunks: number, embeddedChunks: number, reason?: string, filesPending?: number, filesUnreadable?: number }} SearchedIndex */
/** @typedef {"ready" | "embedding" | "keyword-only"} Readiness */
/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, count: number, matched: Array<string>, at: number, citation: string, attachment?: InAttachment }} FoundNote */
/** @typedef {{ id: string, name: string, type: AttachmentKind, uti: string, state: string, size?: number, pageCount?: number, url?: string, created?: string, modified?: string, text?: string, more?: string, picture?: number }} NoteAttachment */
/** @typedef {"pdf" | "image" | "drawing" | "audio" | "video" | "text" | "link" | "other" | "document" | "spreadsheet" | "presentation"} AttachmentKind */
/** @typedef {{ url?: string, id?: string, title?: string, missing?: boolean, truncated?: boolean }} Link */
/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, content: string, nextCursor?: string, revision: string, newer?: Array<NewerNote>, citation: string, attachments?: Array<NoteAttachment> }} OneOfSeveral */
/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, group?: number, differs?: boolean }} ListedNote */
/** @typedef {{ id: string, name: string, type: string, count: number, defaultFolder?: string }} AccountSummary */
/** @typedef {{ id: string, path: string, account: string, count: number, total: number, default?: boolean, shared?: boolean, smart?: boolean, trash?: boolean }} FolderSummary */
/** @typedef {{ name: string, count: number }} Tag */
/** @typedef {{ number: number, firstRow?: number, rightToLeft?: boolean, rows: Array<Array<string>> }} Table */
/** @typedef {{ text: string, done: boolean, typed?: boolean, indent: number, parent?: string, noteId: string, noteTitle: string }} ChecklistItem */
/** @typedef {{ done: number, open: number, total: number }} Progress */
/** @typedef {{ id: string, citation: string, folder: string, progress: Progress }} ChecklistNote */
/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, score: number, similarity?: number, reasons: Array<string>, duplicate?: boolean, citation: string }} RelatedNote */
/** @typedef {{ state: Readiness, chunks: number, embeddedChunks: number, reason?: string }} IndexState */
/** @typedef {{ a: NoteReference, b: NoteReference, c: NoteReference, score: number, similarity: BridgeSimilarity, evidence: BridgeEvidence }} Bridge */
/** @typedef {{ id: string, title: string, folder: string, created: string, citation: string }} NoteReference */
/** @typedef {{ ab: number, bc: number, ac: number }} BridgeSimilarity */
/** @typedef {{ a: string, c: string, at: Array<number> }} BridgeEvidence */
/** @typedef {{ label: string, count: number, words: Array<string>, noteIds: Array<string>, examples: Array<string> }} Topic */
/** @typedef {{ id: string, title: string, x: number, y: number, topic: number, neighbours: Array<number> }} Point */
/** @typedef {{ name: string, type: Kind, count: number, weight: number, first?: string, last?: string, variants?: Array<string> }} Entity */
/** @typedef {"person" | "organisation" | "place" | "name" | "concept"} Kind */
/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, mentions: number, at: number, citation: string }} MentioningNote */
/** @typedef {{ id: string, kind: Kind2, title: string, score: number, notes: Array<NoteReference>, evidence: Array<Quotation>, entity?: Entity, vote?: number }} FeedItem */
/** @typedef {"bridge" | "entity" | "pair" | "replacement" | "filing" | "lists"} Kind2 */
/** @typedef {{ noteId: string, text: string, at: number }} Quotation */
/** @typedef {{ n: number, id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean, relevance: number, date: string, newer?: Array<NewerNote>, at: number, citation: string, attachment?: InAttachment }} Source */
/** @typedef {{ text: string, line: number, citations: Array<number>, supported: boolean, problem?: string }} Sentence */
/** @typedef {{ id: string, title: string, reason: string }} SkippedNote */
/** @typedef {{ model: string, chunks: number, embeddedChunks: number, inUse: boolean, reason?: string }} DeepState */
/** @typedef {{ account: string, path: string, count: number }} FolderCount */
/** @typedef {{ lastDay: number, lastWeek: number, lastMonth: number }} RecentChanges */
/** @typedef {{ notUploaded: number, notDownloaded: number }} Cloud */
/** @typedef {{ items: number, itemsDone: number, files: number, filesDone: number }} Completion */
/** @typedef {{ total: number, added: number, changed: number, removed: number, notes: Array<PendingNote> }} PendingChanges */
/** @typedef {{ id: string, title: string, change: string }} PendingNote */
/** @typedef {{ name: string, downloaded: boolean, loaded: boolean }} Model */
/** @typedef {"cpu" | "metal"} Device */
/** @typedef {{ name: string, status: Status, detail?: string, fix?: string }} Check */
/** @typedef {"ok" | "warning" | "failed" | "skipped"} Status */
/** @typedef {{ id: string, vote: number }} Receipt */
/** @typedef {{ found?: Found, colours: Array<Coloured>, pictures: Array<PictureSize> }} Overlay */
/** @typedef {{ key: number, text: string, letters?: Range_of_uint, attachment?: InAttachment, regions: Array<Region> }} Found */
/** @typedef {{ start: number, end: number }} Range_of_uint */
/** @typedef {{ left: number, top: number, width: number, height: number, isWord: boolean }} Region */
/** @typedef {{ letters: Range_of_uint, colour: Array<number> }} Coloured */
/** @typedef {{ id: string, width: number, height: number }} PictureSize */
/** @typedef {{ sources: Array<Source>, confidence: Confidence, reason?: string, languages?: Array<string>, index: IndexState, answer?: string, sentences?: Array<Sentence>, unsupported?: number, llmError?: string, hasModel: boolean }} Sources */
/** @typedef {{ id: string, title: string, folder: string, account: string, created: string, modified: string, link?: string, snippet: string, pinned?: boolean, shared?: boolean, locked?: boolean, trashed?: boolean }} Summary */

export {};

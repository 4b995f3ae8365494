use std::cmp::Reverse;

use itertools::Itertools;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::summary::{index_state, joined, note_counts, unread_files};
use super::{Context, Group, Tool, arguments, list_folders};
use crate::base::error::Result;
use crate::index::View;
use crate::library::Library;
use crate::model::Manifest;
use crate::note::Header;
use crate::sync::Plan;

pub const TOOL: Tool = Tool {
    name: "index-health",
    title: "Index status",
    description: "Report the library's statistics and the index's state: counts, pending changes, last sync, model, device and iCloud. Starts no work.",
    group: Group::Read,
    schema: arguments::schema::<arguments::Nothing>,
    output: "state:string reason:string notes:integer chunks:integer pending:object lastSync:string model:object device:string iCloud:object",
    run,
};

const MOST_LISTED: usize = 20;
/// With this share of notes in other languages, the multilingual model finds more.
const FOREIGN_SHARE: f32 = 0.3;

fn run(context: &Context, _: Value) -> Result<Value> {
    let library = context.library;
    let (index_settings, synced, plan) = library.syncer.pending()?;
    let model = index_settings.model();
    let pending = pending(
        library,
        &plan,
        synced.as_ref().map(|synced| &*synced.commit),
    );
    let setup = json!({
        "pending": pending,
        "model": { "name": model.title(), "downloaded": library.models().check(model).is_ok(), "loaded": library.models().is_loaded() },
        "store": library.settings().store.to_string_lossy(),
        "dataDir": library.settings().data_dir.to_string_lossy(),
        "rebuilt": library.syncer.repairs(),
    });
    let setup = joined(setup, device(library, model));
    let Some(synced) = synced else {
        let reason =
            "There is no usable index yet. The next search or `applenotes index` builds it.";
        return Ok(joined(
            json!({ "state": "keyword-only", "reason": reason, "notes": 0, "chunks": 0, "embeddedChunks": 0, "skipped": [] }),
            setup,
        ));
    };

    let view = library.view_of(&synced);
    view.warnings
        .iter()
        .for_each(|warning| context.warn(warning));
    let not_uploaded = library
        .store()
        .not_uploaded()?
        .iter()
        .filter(|id| view.number_of(id).is_some())
        .count();
    // These are of the whole library, so a caller with a scope does not get them.
    let is_whole = library.settings().read_folders.is_empty();
    let wants_multilingual =
        is_whole && !model.is_multilingual() && view.detected().foreign_share >= FOREIGN_SHARE;
    let about = json!({
        "lastSync": view.synced(),
        "iCloud": { "notUploaded": not_uploaded, "notDownloaded": view.not_downloaded },
        "languages": is_whole.then_some(&view.languages),
        "indexBytes": is_whole.then(|| library.syncer.index.bytes_on_disk()),
        "suggestion": wants_multilingual.then(|| format!(
            "Many of the notes are not in English. For better search by meaning, put model = \"multilingual\" in {}.",
            library.settings().file.path.display()
        )),
    });
    let parts = [
        index_state(library, model, view.coverage()),
        note_counts(&view),
        unread_files(&view),
        statistics(context, &view),
        about,
        setup,
    ];
    Ok(parts.into_iter().fold(json!({}), joined))
}

/// What the next sync will do to the notes in the caller's scope.
fn pending(library: &Library, plan: &Plan, commit: Option<&crate::index::Commit>) -> Value {
    let in_scope = |note: &&Header| note.folder.is_in_scope(&library.settings().read_folders);
    let indexed =
        |id: &str| commit.and_then(|commit| Some(&commit.record(commit.number_of(id)?).header));
    let (changed, added): (Vec<_>, Vec<_>) = plan
        .put
        .iter()
        .map(|note| &note.header)
        .filter(in_scope)
        .partition(|note| indexed(&note.id).is_some());
    // Notes that are leaving the index are counted and never named: they may have been excluded.
    let removed = plan
        .remove
        .iter()
        .filter_map(|id| indexed(id))
        .filter(in_scope)
        .count();
    let listed = changed
        .iter()
        .map(|note| ("changed", note))
        .chain(added.iter().map(|note| ("added", note)))
        .take(MOST_LISTED);
    json!({
        "total": added.len() + changed.len() + removed,
        "added": added.len(),
        "changed": changed.len(),
        "removed": removed,
        "notes": listed.map(|(change, note)| json!({ "id": note.id, "title": note.title, "change": change })).collect_vec(),
    })
}

fn device(library: &Library, model: &'static Manifest) -> Value {
    let (device, reason) = library.models().device(model);
    json!({ "device": device, "deviceFallback": reason })
}

fn statistics(context: &Context, view: &View) -> Value {
    let (trashed, live): (Vec<_>, Vec<_>) = view
        .notes()
        .map(|(_, record)| record)
        .partition(|record| record.header.trashed);
    let now = context.now().timestamp();
    let within = |days: i64| {
        live.iter()
            .filter(|record| {
                now.duration_since(record.header.modified) <= SignedDuration::from_hours(24 * days)
            })
            .count()
    };
    let by_folder = live
        .iter()
        .map(|record| (&record.header.account, &record.header.folder))
        .counts();
    let largest = by_folder
        .into_iter()
        .k_smallest_by_key(MOST_LISTED, |&(place, count)| (Reverse(count), place));
    json!({
        "locked": live.iter().filter(|record| record.header.locked).count(),
        "trashed": trashed.len(),
        "attachments": live.iter().map(|record| record.attachments.len()).sum::<usize>(),
        "accounts": list_folders::accounts(view, None),
        "largestFolders": largest.map(|((account, path), count)| json!({ "account": account, "path": path.to_string(), "count": count })).collect_vec(),
        "changed": { "lastDay": within(1), "lastWeek": within(7), "lastMonth": within(30) },
    })
}

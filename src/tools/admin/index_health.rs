use std::cmp::Reverse;

use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::Result;
use crate::index::{Completion, Record, View};
use crate::library::Pending;
use crate::library::backups::Backup;
use crate::model::DeviceInUse;
use crate::note::Header;
use crate::tools::read::list_folders::AccountSummary;
use crate::tools::shared::NoArgs;
use crate::tools::shared::index_state::{
    DeepState, IndexState, NoteCounts, Readiness, UnreadFiles,
};
use crate::tools::{Context, Group, Needs, Tool};

pub const TOOL: Tool<NoArgs, Output> = Tool {
    name: "index-health",
    title: "Index status",
    description: "Report the library's statistics and the index's state.",
    group: Group::Read,
    needs: Needs::Text,
    run,
};

const MOST_LISTED: usize = 20;
/// With this share of notes in other languages, the multilingual model finds more.
const FOREIGN_SHARE: f32 = 0.3;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    pub index: IndexState,
    #[serde(flatten)]
    pub counts: NoteCounts,
    /// Absent until there is an index.
    #[serde(flatten)]
    pub statistics: Option<Statistics>,
    pub progress: Option<Completion>,
    pub pending: PendingChanges,
    pub model: Model,
    pub deep: Option<DeepState>,
    pub store: String,
    pub data_dir: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rebuilt: Vec<String>,
    pub device: Device,
    /// Why a Mac's GPU is not used
    pub device_fallback: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Statistics {
    #[serde(flatten)]
    pub unread: UnreadFiles,
    pub locked: usize,
    pub trashed: usize,
    pub attachments: usize,
    pub accounts: Vec<AccountSummary>,
    pub largest_folders: Vec<FolderCount>,
    pub changed: RecentChanges,
    #[schemars(with = "String")]
    pub last_sync: Timestamp,
    pub i_cloud: Cloud,
    pub languages: Option<Vec<String>>,
    pub index_bytes: Option<u64>,
    pub suggestion: Option<String>,
    /// Backups of notes that are now left out. Only a person is told
    pub hidden_backups: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct FolderCount {
    pub account: String,
    pub path: String,
    pub count: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecentChanges {
    pub last_day: usize,
    pub last_week: usize,
    pub last_month: usize,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cloud {
    pub not_uploaded: usize,
    pub not_downloaded: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct PendingChanges {
    total: usize,
    added: usize,
    changed: usize,
    removed: usize,
    notes: Vec<PendingNote>,
}

#[derive(Serialize, JsonSchema)]
struct PendingNote {
    id: String,
    title: String,
    change: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub struct Model {
    pub name: &'static str,
    downloaded: bool,
    loaded: bool,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    Cpu,
    Metal,
}

fn run(context: &Context, _: NoArgs) -> Result<Output> {
    let library = context.library;
    // A person has no server that would have synced meanwhile.
    if context.caller.is_person {
        library.sync_text()?;
    }
    let pending = library.pending()?;
    if library.restarts() > 0 {
        context.warn(format!("A background thread failed and was restarted (restarts: {}). This is a bug in applenotes. Please report it.", library.restarts()));
    }
    let model = Model {
        name: pending.model.title(),
        downloaded: library.models().check(pending.model).is_ok(),
        loaded: library.models().is_loaded(pending.model),
    };
    let (device, device_fallback) = match library.models().device_in_use(pending.model) {
        DeviceInUse::Metal => (Device::Metal, None),
        DeviceInUse::Cpu => (Device::Cpu, None),
        DeviceInUse::Fallback(reason) => (Device::Cpu, Some(reason)),
    };
    let view = pending.view.as_ref();
    Ok(Output {
        index: view.map_or_else(no_index, |view| IndexState::of(library, view)),
        counts: view.map(NoteCounts::of).unwrap_or_default(),
        statistics: view.map(|view| statistics(context, view)).transpose()?,
        progress: view.map(View::completion),
        pending: pending_changes(&pending),
        model,
        deep: view.and_then(|view| DeepState::of(library, view)),
        store: library.settings().store.display().to_string(),
        data_dir: library.settings().data_dir.display().to_string(),
        rebuilt: library.repairs(),
        device,
        device_fallback,
    })
}

fn no_index() -> IndexState {
    let reason = "There is no usable index yet. The next search or `applenotes index` builds it.";
    IndexState {
        state: Readiness::KeywordOnly,
        chunks: 0,
        embedded_chunks: 0,
        reason: Some(reason.into()),
    }
}

fn pending_changes(
    Pending {
        added,
        changed,
        removed,
        ..
    }: &Pending,
) -> PendingChanges {
    let describe = |note: &Header, change| PendingNote {
        id: note.id.clone(),
        title: note.title.clone(),
        change,
    };
    let notes = changed
        .iter()
        .map(|note| describe(note, "changed"))
        .chain(added.iter().map(|note| describe(note, "added")));
    PendingChanges {
        total: added.len() + changed.len() + removed,
        added: added.len(),
        changed: changed.len(),
        removed: *removed,
        notes: notes.take(MOST_LISTED).collect(),
    }
}

fn statistics(context: &Context, view: &View) -> Result<Statistics> {
    let library = context.library;
    context.warn_all(&view.warnings);
    let (trashed, live): (Vec<&Record>, Vec<_>) = view
        .notes()
        .map(|(_, record)| record)
        .partition(|record| record.header.trashed);
    let now = context.now().timestamp();
    let changed_within = |days: i64| {
        let since = now - SignedDuration::from_hours(24 * days);
        live.iter()
            .filter(|record| record.header.modified >= since)
            .count()
    };
    let not_uploaded = library.store().not_uploaded()?;

    // These tell of the whole library, so a caller with a scope does not get them.
    let is_whole = library.scope().is_whole();
    let wants_multilingual =
        is_whole && !view.model.is_multilingual() && view.detected().foreign_share >= FOREIGN_SHARE;
    let suggestion = format!(
        "Many of the notes are not in English. For better search by meaning, put \
         model = \"multilingual\" in {}.",
        library.settings().file.path.display()
    );
    let hidden_backups = context.caller.is_person.then(|| Backup::hidden(library));
    Ok(Statistics {
        unread: UnreadFiles::of(view),
        locked: live.iter().filter(|record| record.header.locked).count(),
        trashed: trashed.len(),
        attachments: live.iter().map(|record| record.attachments.len()).sum(),
        accounts: AccountSummary::all(view),
        largest_folders: largest_folders(&live),
        changed: RecentChanges {
            last_day: changed_within(1),
            last_week: changed_within(7),
            last_month: changed_within(30),
        },
        last_sync: view.synced(),
        i_cloud: Cloud {
            not_uploaded: not_uploaded
                .iter()
                .filter_map(|id| view.number_of(id))
                .count(),
            not_downloaded: view.not_downloaded,
        },
        languages: is_whole.then(|| view.languages.iter().map(ToString::to_string).collect()),
        index_bytes: is_whole.then(|| library.index_bytes()),
        suggestion: wants_multilingual.then_some(suggestion),
        hidden_backups: hidden_backups
            .transpose()?
            .map(|all| all.len())
            .filter(|count| *count > 0),
    })
}

fn largest_folders(notes: &[&Record]) -> Vec<FolderCount> {
    let counts = notes
        .iter()
        .map(|record| (&record.header.account, &record.header.folder))
        .counts();
    counts
        .into_iter()
        .k_smallest_by_key(MOST_LISTED, |&(place, count)| (Reverse(count), place))
        .map(|((account, path), count)| FolderCount {
            account: account.clone(),
            path: path.to_string(),
            count,
        })
        .collect()
}

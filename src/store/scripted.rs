//! Reads the library through Notes.app, for those who cannot grant Full Disk Access.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::folders::{FolderRow, Tree};
use super::{Content, StoredNote};
use crate::app::{App, Failure, LIST_LIBRARY};
use crate::base::error::Result;
use crate::note::{Account, Folder, Header, Outline};

/// Notes works through events one at a time, and stalls when asked often.
const FRESH_FOR: Duration = Duration::from_secs(30);
const BODIES_AT_ONCE: usize = 50;
/// Scripts can tell the trash by its name only.
const TRASH_NAMES: [&str; 14] = [
    "Recently Deleted",
    "Zuletzt gelöscht",
    "Suppressions récentes",
    "Supprimées récemment",
    "Eliminado recientemente",
    "Eliminado",
    "Eliminati di recente",
    "Recent verwijderd",
    "Apagadas",
    "Senast raderade",
    "Недавно удаленные",
    "最近削除した項目",
    "最近删除",
    "최근 삭제된 항목",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedAccount {
    id: String,
    name: String,
    default_folder: Option<String>,
    folders: Vec<ListedFolder>,
}

#[derive(Deserialize)]
struct ListedFolder {
    id: String,
    name: String,
    parent: Option<String>,
    /// The folder that its first note, or else its last, says it is in.
    holder: Option<String>,
    notes: Vec<ListedNote>,
}

#[derive(Deserialize)]
struct ListedNote {
    id: String,
    title: Option<String>,
    created: i64,
    modified: i64,
    locked: bool,
    shared: bool,
}

struct Listing {
    outline: Outline,
    notes: Vec<Header>,
    /// The ids of the folders that their notes name.
    named: Vec<String>,
}

pub struct Scripted {
    app: App,
    /// With the time at which it was made. A failure is kept too, so that it is not met four times a second.
    listing: Mutex<Option<(Result<Arc<Listing>>, Instant)>>,
}

impl Scripted {
    pub fn new(app: App) -> Self {
        Self {
            app,
            listing: Mutex::default(),
        }
    }

    pub fn forget(&self) {
        self.listing.lock().take();
    }

    fn listing(&self) -> Result<Arc<Listing>> {
        let mut listing = self.listing.lock();
        listing.take_if(|(_, made)| made.elapsed() > FRESH_FOR);
        let list = || {
            self.app
                .read(LIST_LIBRARY, &json!({}))
                .map(|accounts: Vec<_>| Arc::new(Listing::new(&accounts)))
        };
        listing
            .get_or_insert_with(|| (list(), Instant::now()))
            .0
            .clone()
    }

    pub fn version(&self) -> Result<u64> {
        self.listing()
            .map(|listing| crate::base::digest::of(&(&listing.outline, &listing.notes)))
    }

    pub fn is_named_by_its_notes(&self, folder_id: &str) -> Result<bool> {
        self.listing()
            .map(|listing| listing.named.iter().any(|id| id == folder_id))
    }

    /// Gives `visit` the notes without their bodies, which `fetch` adds.
    pub fn read(
        &self,
        only: Option<&str>,
        outline: &mut Outline,
        visit: &mut dyn FnMut(StoredNote),
    ) -> Result<()> {
        let listing = self.listing()?;
        outline.clone_from(&listing.outline);
        for header in listing
            .notes
            .iter()
            .filter(|header| only.is_none_or(|id| id == header.id))
        {
            let content = if header.locked {
                Content::Locked
            } else {
                Content::Unfetched
            };
            visit(StoredNote {
                header: header.clone(),
                content,
            });
        }
        Ok(())
    }

    pub fn fetch(&self, notes: &mut [StoredNote]) -> Result<()> {
        let mut wanted = notes
            .iter_mut()
            .filter(|note| matches!(note.content, Content::Unfetched))
            .collect_vec();
        for notes in wanted.chunks_mut(BODIES_AT_ONCE) {
            let live = self.app.read_notes(
                &notes
                    .iter()
                    .map(|note| note.header.id.as_str())
                    .collect_vec(),
                false,
            )?;
            for (note, live) in notes.iter_mut().zip(live) {
                match live {
                    Ok(live) => note.content = Content::Fetched(live.html),
                    Err(Failure::Locked) => {
                        (note.content, note.header.locked) = (Content::Locked, true)
                    }
                    Err(_) => note.content = Content::Refused,
                }
            }
        }
        Ok(())
    }
}

impl Listing {
    fn new(listed: &[ListedAccount]) -> Self {
        let folders = listed.iter().zip(0..).flat_map(|(account, key)| {
            account
                .folders
                .iter()
                .map(move |folder| (account, key, folder))
        });
        let folders = folders.zip(0..).collect_vec();
        let keys: HashMap<&String, i64> = folders
            .iter()
            .map(|((.., folder), key)| (&folder.id, *key))
            .collect();
        let row = |&((account, account_key, listed), key): &(
            (&ListedAccount, i64, &ListedFolder),
            i64,
        )| {
            let parent = listed
                .parent
                .as_ref()
                .and_then(|parent| keys.get(parent))
                .copied();
            let trash = parent.is_none() && TRASH_NAMES.contains(&listed.name.as_str());
            let folder = Folder {
                id: listed.id.clone(),
                trash,
                smart: !trash
                    && listed
                        .holder
                        .as_ref()
                        .is_some_and(|holder| *holder != listed.id),
                default: account.default_folder.as_ref() == Some(&listed.id),
                ..Folder::default()
            };
            (
                key,
                FolderRow {
                    folder,
                    name: listed.name.clone(),
                    parent,
                    account: Some(account_key),
                    deleted: false,
                },
            )
        };
        let account = |listed: &ListedAccount| Account {
            id: listed.id.clone(),
            name: listed.name.clone(),
            kind: "other".into(),
        };
        let accounts: BTreeMap<i64, Account> = (0..).zip(listed.iter().map(account)).collect();
        let tree = Tree::new(accounts, &folders.iter().map(row).collect());

        let date = |seconds| Timestamp::from_second(seconds).unwrap_or_default();
        let holding = folders
            .iter()
            .map(|((.., folder), key)| (folder, &tree.places[key]))
            .filter(|(_, place)| !place.folder.smart)
            // A folder whose note names none may be smart, so it gets only the notes that no other has.
            .sorted_by_key(|(folder, _)| folder.holder.is_none());
        let named = folders
            .iter()
            .map(|((.., folder), _)| folder)
            .filter(|it| it.holder.as_ref() == Some(&it.id));
        let named = named.map(|folder| folder.id.clone()).collect();
        let notes = holding.flat_map(|(folder, place)| {
            folder.notes.iter().map(move |note| Header {
                id: note.id.clone(),
                script_id: note.id.clone(),
                title: note.title.clone().unwrap_or_default(),
                created: date(note.created),
                modified: date(note.modified),
                locked: note.locked,
                shared: note.shared,
                ..place.header()
            })
        });
        let mut listing = Self {
            notes: notes.unique_by(|header| header.id.clone()).collect(),
            named,
            outline: Outline::default(),
        };
        tree.add_to(&mut listing.outline);
        listing
    }
}

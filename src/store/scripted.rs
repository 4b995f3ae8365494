//! Reads the library through Notes.app, for those who cannot grant Full Disk Access.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use jiff::Timestamp;
use parking_lot::Mutex;

use super::folders::{FolderRow, Place, Tree};
use super::{Content, StoredNote};
use crate::app::{App, Failure, ListedAccount, ListedFolder, ListedNote};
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
        let (outcome, _) = listing.get_or_insert_with(|| {
            let accounts = self.app.list_library();
            let listing = accounts.map(|accounts| Arc::new(Listing::new(&accounts)));
            (listing, Instant::now())
        });
        outcome.clone()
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
            let ids = notes
                .iter()
                .map(|note| note.header.id.as_str())
                .collect_vec();
            let live = self.app.read_notes(&ids)?;
            for (note, live) in notes.iter_mut().zip(live) {
                match live {
                    Ok(live) => note.content = Content::Fetched(live.html),
                    Err(Failure::Locked) => {
                        note.content = Content::Locked;
                        note.header.locked = true;
                    }
                    Err(_) => note.content = Content::Refused,
                }
            }
        }
        Ok(())
    }
}

/// A listed folder, with the numbers that stand in for the rows of a database.
struct NumberedFolder<'a> {
    key: i64,
    folder: &'a ListedFolder,
    account_key: i64,
    account: &'a ListedAccount,
}

impl Listing {
    fn new(accounts: &[ListedAccount]) -> Self {
        let folders = numbered_folders(accounts);
        let tree = tree_of(accounts, &folders);
        let mut outline = Outline::default();
        tree.add_to(&mut outline);

        let named = folders
            .iter()
            .map(|numbered| numbered.folder)
            .filter(|folder| folder.holder.as_ref() == Some(&folder.id))
            .map(|folder| folder.id.clone())
            .collect();

        let holding = folders
            .iter()
            .map(|numbered| (numbered.folder, &tree.places[&numbered.key]))
            .filter(|(_, place)| !place.folder.smart)
            // A folder whose note names none may be smart, so it gets only the notes that no other has.
            .sorted_by_key(|(folder, _)| folder.holder.is_none());
        let notes = holding
            .flat_map(|(folder, place)| folder.notes.iter().map(move |note| header_of(note, place)))
            .unique_by(|header| header.id.clone())
            .collect();
        Self {
            outline,
            notes,
            named,
        }
    }
}

fn numbered_folders(accounts: &[ListedAccount]) -> Vec<NumberedFolder<'_>> {
    let mut folders = Vec::new();
    for (account, account_key) in accounts.iter().zip(0..) {
        for folder in &account.folders {
            let key = folders.len() as i64;
            folders.push(NumberedFolder {
                key,
                folder,
                account_key,
                account,
            });
        }
    }
    folders
}

fn tree_of(accounts: &[ListedAccount], folders: &[NumberedFolder]) -> Tree {
    let account_of = |listed: &ListedAccount| Account {
        id: listed.id.clone(),
        name: listed.name.clone(),
        kind: "other".into(),
    };
    let accounts: BTreeMap<i64, Account> = (0..).zip(accounts.iter().map(account_of)).collect();
    let keys: HashMap<&String, i64> = folders
        .iter()
        .map(|numbered| (&numbered.folder.id, numbered.key))
        .collect();
    let rows = folders
        .iter()
        .map(|numbered| (numbered.key, numbered.row(&keys)))
        .collect();
    Tree::new(accounts, &rows)
}

impl NumberedFolder<'_> {
    fn row(&self, keys: &HashMap<&String, i64>) -> FolderRow {
        let listed = self.folder;
        let parent = listed.parent.as_ref().and_then(|id| keys.get(id)).copied();
        let trash = parent.is_none() && TRASH_NAMES.contains(&listed.name.as_str());
        let notes_live_elsewhere = listed.holder.as_ref().is_some_and(|id| *id != listed.id);
        let folder = Folder {
            id: listed.id.clone(),
            trash,
            smart: !trash && notes_live_elsewhere,
            default: self.account.default_folder.as_ref() == Some(&listed.id),
            ..Folder::default()
        };
        FolderRow {
            folder,
            name: listed.name.clone(),
            parent,
            account: Some(self.account_key),
            deleted: false,
        }
    }
}

fn header_of(note: &ListedNote, place: &Place) -> Header {
    let date = |seconds| Timestamp::from_second(seconds).unwrap_or_default();
    Header {
        id: note.id.clone(),
        script_id: note.id.clone(),
        title: note.title.clone().unwrap_or_default(),
        created: date(note.created),
        modified: date(note.modified),
        locked: note.locked,
        shared: note.shared,
        ..place.header()
    }
}

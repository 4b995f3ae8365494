//! Keeps a folder in step with the notes: a page for each, and copies of their attachments.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::pages::{PageFormat, relative_link};
use super::vault::{LedgerEntry, Vault};
use super::{Report, attachment_file_name, page_file, safe_name};
use crate::base::error::{Error, Result};
use crate::base::{digest, files};
use crate::extract::Extractor;
use crate::note::{Address, Attachment, Block, Body, Header, Paragraph, Role, Span, id_in_link};
use crate::store::StoredNote;

const ATTACHMENTS: &str = "Attachments";

pub struct Mirror<'a> {
    pub extractor: &'a Extractor,
    pub format: PageFormat,
    /// The ids of all notes and attachments that may keep a file, if that is known.
    pub live: Option<HashSet<&'a str>>,
    /// Whether the files of any others are removed, or only counted.
    pub prunes: bool,
}

impl Mirror<'_> {
    pub fn run(
        &self,
        notes: &[StoredNote],
        folder: &Path,
        progress: &dyn Fn(usize),
    ) -> Result<Report> {
        let export = || {
            let mut export = Export {
                mirror: self,
                vault: Vault::open(folder)?,
                files: HashMap::new(),
                report: Report::new(folder),
            };
            export.all(notes, progress)?;
            export.vault.close();
            Ok(export.report)
        };
        export().map_err(Error::io::<io::Error>(folder))
    }
}

struct Export<'a> {
    mirror: &'a Mirror<'a>,
    vault: Vault,
    /// Each note's file, by its id in lower case.
    files: HashMap<String, LedgerEntry>,
    report: Report,
}

impl Export<'_> {
    fn all(&mut self, notes: &[StoredNote], progress: &dyn Fn(usize)) -> io::Result<()> {
        self.prune()?;
        // Oldest first, so that of two equal titles the same note keeps the plain name at every export.
        let notes = notes
            .iter()
            .sorted_by_key(|note| (note.header.created, &note.header.id))
            .collect_vec();
        self.name_files(&notes)?;
        for (done, note) in notes.iter().enumerate() {
            progress(done);
            let Some(body) = self.report.body_of(note) else {
                continue;
            };
            if let Err(error) = self.write_note(&note.header, body) {
                if matches!(
                    error.kind(),
                    ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge
                ) {
                    return Err(error);
                }
                self.report.notes -= 1;
                self.report.skip(
                    &note.header,
                    format!("Its file cannot be written: {error}."),
                );
            }
        }
        Ok(())
    }

    fn prune(&mut self) -> io::Result<()> {
        let Some(live) = &self.mirror.live else {
            return Ok(());
        };
        let stale = self.vault.stale(|id| live.contains(id));
        if self.mirror.prunes {
            self.report.pruned = stale.len();
            return stale.iter().try_for_each(|entry| self.vault.remove(entry));
        }
        self.report.stale = stale.len();
        Ok(())
    }

    /// All names come first, since any note may link to any other, or take the name that another had.
    fn name_files(&mut self, notes: &[&StoredNote]) -> io::Result<()> {
        let mut wanted = Vec::new();
        for note in notes.iter().filter(|note| !note.header.locked) {
            let Header {
                id,
                account,
                folder,
                ..
            } = &note.header;
            let name = format!(
                "{}.{}",
                safe_name(&note.whole_title()),
                self.mirror.format.extension()
            );
            let path = self
                .vault
                .folder([account].into_iter().chain(&folder.0))
                .join(name);
            // The file of a note that cannot be read just now would not come back.
            if !self.vault.has(id, &path) && note.body().is_ok() {
                self.report.moved += self.vault.remove_former(id, std::slice::from_ref(&path))?;
            }
            wanted.push((id, path));
        }
        for (id, path) in wanted {
            self.files
                .insert(id.to_lowercase(), self.vault.reserve(id, &path));
        }
        Ok(())
    }

    fn write_note(&mut self, note: &Header, mut body: Body) -> io::Result<()> {
        let file = self.files[&note.id.to_lowercase()].clone();
        let copies = self.copy_attachments(note, &mut body, &file.path)?;
        let address = |role: &Role| match role {
            Role::Attachment(id) => copies.get(id).cloned(),
            Role::Link(url) => {
                let linked = self.files.get(&id_in_link(url)?.to_lowercase())?;
                Some(Address::link(relative_link(&file.path, &linked.path)))
            }
            _ => None,
        };
        let page = self.mirror.format.page(note, &body, &address);
        self.vault.write(&file, &mut page.as_bytes(), note)
    }

    /// Gives each copy's address. The further pages of a scan, which have no place in the body, get one at its end.
    fn copy_attachments(
        &mut self,
        note: &Header,
        body: &mut Body,
        note_file: &Path,
    ) -> io::Result<HashMap<String, Address>> {
        let mut addresses = HashMap::new();
        for attachment in body
            .attachments
            .iter()
            .filter(|attachment| !attachment.files.is_empty())
        {
            let is_picture = attachment.kind().is_picture();
            for (copy, page) in self.copy_pages(note, attachment)?.into_iter().zip(1..) {
                let Some(copy) = copy else {
                    let reason = format!(
                        "Its attachment {:?} is not on this Mac, or cannot be opened.",
                        attachment.name
                    );
                    self.report
                        .skip(note, reason + " The note itself is exported.");
                    continue;
                };
                self.report.attachments += 1;
                let id = if page == 1 {
                    attachment.id.clone()
                } else {
                    format!("{} page {page}", attachment.id)
                };
                if page > 1 {
                    let span = Span {
                        role: Role::Attachment(id.clone()),
                        ..Span::plain(format!("{}, page {page}", attachment.name))
                    };
                    body.blocks.push(Block::Paragraph(Paragraph {
                        spans: vec![span],
                        ..Paragraph::default()
                    }));
                }
                addresses.insert(
                    id,
                    Address {
                        url: relative_link(note_file, &copy),
                        is_picture,
                    },
                );
            }
        }
        Ok(addresses)
    }

    /// A package keeps its name, in a folder of its own, so that two of one name never mix.
    fn copy_package(
        &mut self,
        note: &Header,
        attachment: &Attachment,
        source: &Path,
    ) -> io::Result<PathBuf> {
        let own_folder = format!("{:08x}", digest::of(&attachment.id) as u32);
        let names = vec![
            ATTACHMENTS.to_owned(),
            own_folder,
            attachment_file_name(attachment, source),
        ];
        let (sources, mut wanted) = (files::in_package(source), Vec::new());
        for file in &sources {
            let inner = file.iter().map(|name| name.to_string_lossy().into_owned());
            let mut path = names.iter().cloned().chain(inner).collect_vec();
            let name = path.pop().unwrap_or_default();
            wanted.push(self.vault.folder(&path).join(name));
        }
        self.vault.remove_former(&attachment.id, &wanted)?;
        for (file, wanted) in sources.iter().zip(wanted) {
            let entry = self.vault.reserve(&attachment.id, &wanted);
            self.vault
                .write(&entry, &mut File::open(source.join(file))?, note)?;
        }
        Ok(self.vault.folder(&names))
    }

    /// Where the copy of each page is, unless its file cannot be had.
    fn copy_pages(
        &mut self,
        note: &Header,
        attachment: &Attachment,
    ) -> io::Result<Vec<Option<PathBuf>>> {
        if let Some((source, _)) = self.mirror.extractor.locate(&attachment.files)
            && source.is_dir()
        {
            return Ok(vec![Some(self.copy_package(note, attachment, &source)?)]);
        }
        let folder = self.vault.folder([&ATTACHMENTS.to_owned()]);
        let open = |(paths, page): (&[PathBuf], usize)| {
            let (source, _) = self.mirror.extractor.locate(paths)?;
            let first = folder.join(attachment_file_name(attachment, &source));
            Some((
                File::open(source).ok()?,
                if page == 1 {
                    first
                } else {
                    page_file(&first, page)
                },
            ))
        };
        let pages = attachment.each_file().zip(1..).map(open).collect_vec();
        let wanted: Option<Vec<PathBuf>> = pages
            .iter()
            .map(|page| Some(page.as_ref()?.1.clone()))
            .collect();
        if let Some(wanted) = wanted {
            self.vault.remove_former(&attachment.id, &wanted)?;
        }
        let mut copy = |(mut input, wanted): (File, PathBuf)| {
            let entry = self.vault.reserve(&attachment.id, &wanted);
            self.vault
                .write(&entry, &mut input, note)
                .map(|()| entry.path)
        };

        pages
            .into_iter()
            .map(|page| page.map(&mut copy).transpose())
            .collect()
    }
}

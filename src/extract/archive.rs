//! The zip archive that office formats, e-books and packages are.

use std::io::{Cursor, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::reader::{damaged, decode};
use super::xml;
use crate::base::files;
use crate::base::limits::INFLATED_BYTES;
use crate::note::FileState;

/// The container of the older Office formats, and of protected newer ones.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// How much more may be inflated. An archive can understate its sizes.
    room: u64,
}

impl<'a> Archive<'a> {
    /// Refuses an archive that is protected, or whose XML inflates past the limit.
    pub fn open(file: &'a [u8]) -> Result<Self, FileState> {
        if file.starts_with(COMPOUND_FILE) {
            return Err(match is_protected(file) {
                true => FileState::Encrypted,
                false => FileState::Unsupported,
            });
        }
        let mut archive = Self {
            zip: ZipArchive::new(Cursor::new(file)).map_err(damaged)?,
            room: INFLATED_BYTES,
        };
        let mut inflated = 0u64;
        for name in archive.names(|name| name.ends_with(".xml")) {
            let index = archive
                .zip
                .index_for_name(&name)
                .ok_or(FileState::Damaged)?;
            let part = archive.zip.by_index_raw(index).map_err(damaged)?;
            if part.encrypted() {
                return Err(FileState::Encrypted);
            }
            inflated = inflated.saturating_add(part.size());
        }
        if inflated > INFLATED_BYTES {
            return Err(FileState::TooLarge);
        }
        let manifest = archive.text("META-INF/manifest.xml");
        if manifest.is_ok_and(|manifest| manifest.contains("encryption-data")) {
            return Err(FileState::Encrypted);
        }
        Ok(archive)
    }

    /// In the order of the alphabet.
    pub fn names(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let all = self.zip.file_names().flatten();
        let mut names: Vec<String> = all.filter(|name| is_wanted(name)).map(Into::into).collect();
        names.sort();
        names
    }

    pub fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>, FileState> {
        let bytes = at_most(self.room, self.zip.by_name(name).map_err(damaged)?)?;
        self.room -= bytes.len() as u64;
        Ok(bytes)
    }

    pub fn text(&mut self, name: &str) -> Result<String, FileState> {
        Ok(decode(&self.bytes(name)?))
    }

    /// These attributes of each element of a name, in order. A missing one is empty.
    pub fn attributes<const N: usize>(
        &mut self,
        part: &str,
        element: &str,
        names: [&str; N],
    ) -> Result<Vec<[String; N]>, FileState> {
        xml::attributes(&self.text(part)?, element, names)
    }
}

/// As .doc, .xls and .ppt. A newer file with a password has the same container.
pub fn is_older(file: &[u8]) -> bool {
    file.starts_with(COMPOUND_FILE) && !is_protected(file)
}

fn is_protected(compound_file: &[u8]) -> bool {
    let stream: Vec<u8> = "EncryptedPackage"
        .bytes()
        .flat_map(|byte| [byte, 0])
        .collect();
    compound_file
        .windows(stream.len())
        .any(|bytes| bytes == stream)
}

pub fn at_most(limit: u64, source: impl Read) -> Result<Vec<u8>, FileState> {
    let mut bytes = Vec::new();
    source
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(damaged)?;
    match bytes.len() as u64 > limit {
        true => Err(FileState::TooLarge),
        false => Ok(bytes),
    }
}

/// The name of the part to which an address in the part `from` leads.
pub fn resolved(from: &str, target: &str) -> String {
    let target = urlencoding::decode(target).unwrap_or(target.into());
    let mut names: Vec<&str> = from.split('/').collect();
    names.pop();
    for name in target.split('/') {
        match name {
            "" => names.clear(),
            "." => {}
            ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// A package folder as an archive, without the files for which `is_media` holds.
pub fn of_package(
    package: &Path,
    limit: u64,
    is_media: impl Fn(&Path) -> bool,
) -> Result<Vec<u8>, FileState> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut room = limit;
    for name in files::in_package(package)
        .iter()
        .filter(|name| !is_media(name))
    {
        let bytes = at_most(
            room,
            std::fs::File::open(package.join(name)).map_err(damaged)?,
        )?;
        room -= bytes.len() as u64;
        writer
            .start_file(name.to_string_lossy(), stored)
            .map_err(damaged)?;
        writer.write_all(&bytes).map_err(damaged)?;
    }
    Ok(writer.finish().map_err(damaged)?.into_inner())
}

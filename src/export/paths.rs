//! Where we may write, and under which names.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Code, Error, Result, some_of};
use crate::base::files;
use crate::extract::extension_of;
use crate::note::Attachment;

/// The real path that a write to `path` would reach, links resolved, if that lies in one of the
/// `allowed` folders (anywhere, for `None`) and not among Apple's files.
pub fn destination(
    path: &Path,
    allowed: Option<&[PathBuf]>,
    notes_folder: &Path,
) -> Result<PathBuf> {
    let path = PathBuf::from(&*shellexpand::tilde(&path.to_string_lossy()));
    if !path.is_absolute() {
        return Err(Error::argument(
            "The path is not absolute.",
            "Start it with / or ~, as in ~/Downloads.",
        ));
    }
    let real = resolved(&path).ok_or_else(|| {
        Error::argument(
            format!("{} does not lead anywhere.", path.display()),
            "Give a path without broken links or \"..\".",
        )
    })?;
    let is_inside = |folder: &Path| resolved(folder).is_some_and(|folder| real.starts_with(folder));
    if is_inside(&notes_folder.join("Accounts"))
        || (is_inside(notes_folder) && notes_folder.ends_with("group.com.apple.notes"))
    {
        return Err(Error::new(
            Code::NotAllowed,
            "That path is among the files of Notes.",
            "Choose another folder.",
        ));
    }
    match allowed {
        Some(folders) if !folders.iter().any(|folder| is_inside(folder)) => Err(Error::new(
            Code::NotAllowed,
            format!("{} is outside the save folders.", path.display()),
            format!(
                "Use a path inside: {}. The user can change save_folders in the settings.",
                some_of(folders.iter().map(|folder| folder.display()))
            ),
        )),
        _ => Ok(real),
    }
}

/// Resolves the part of a path that exists, and adds the rest.
fn resolved(path: &Path) -> Option<PathBuf> {
    let existing = path
        .ancestors()
        .find(|ancestor| ancestor.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?.components();
    if !rest
        .clone()
        .all(|part| matches!(part, Component::Normal(_)))
    {
        return None;
    }
    let real = existing.canonicalize().ok()?;
    Some(real.components().chain(rest).collect())
}

/// A title as a file name that any file system, and Obsidian, takes.
pub fn safe_name(title: &str) -> String {
    const LONGEST: usize = 120;
    let is_unsafe = |letter: char| {
        letter.is_control()
            || "/\\:*?\"<>|#^[]".contains(letter)
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let name: String = title
        .nfc()
        .map(|letter| if is_unsafe(letter) { ' ' } else { letter })
        .collect();
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let name = name.trim_start_matches(['.', ' ']);
    let name = name[..name.floor_char_boundary(LONGEST)].trim_end_matches(['.', ' ']);
    if name.is_empty() { "Untitled" } else { name }.to_owned()
}

/// The attachment's own name, with the extension of its file, or else of its type.
pub fn attachment_file_name(attachment: &Attachment, file: &Path) -> String {
    // "Pasted Graphic 2.41" has no extension.
    let own = file
        .extension()
        .map(|extension| safe_name(&extension.to_string_lossy()));
    let own = own.filter(|own| own.contains(char::is_alphabetic) && !own.contains(' '));
    let Some(extension) = own.or_else(|| extension_of(&attachment.uti).map(str::to_owned)) else {
        return safe_name(&attachment.name);
    };
    let stem = attachment
        .name
        .rsplit_once('.')
        .filter(|(_, own)| own.eq_ignore_ascii_case(&extension))
        .map_or(&*attachment.name, |(stem, _)| stem);
    format!(
        "{}.{}",
        safe_name(stem),
        &extension[..extension.floor_char_boundary(16)]
    )
}

/// The file of a scan's later page, beside that of its first.
pub fn page_file(first: &Path, page: usize) -> PathBuf {
    let mut name = first.file_stem().unwrap_or_default().to_owned();
    name.push(format!(" page {page}"));
    first
        .with_file_name(name)
        .with_added_extension(first.extension().unwrap_or_default())
}

/// A file, or a package with all its files. Gives the bytes copied.
pub fn copy_to_new_file(source: &Path, destination: &Path) -> Result<u64> {
    if source.is_dir() {
        if destination.symlink_metadata().is_ok() {
            return Err(exists(destination));
        }
        let copy = |name: &PathBuf| copy_to_new_file(&source.join(name), &destination.join(name));
        let copied: Result<u64> = files::in_package(source).iter().map(copy).sum();
        return copied.inspect_err(|_| drop(files::remove(destination)));
    }
    let mut input = File::open(source).map_err(Error::io(source))?;
    let folder = destination.parent().unwrap_or(destination);
    std::fs::create_dir_all(folder).map_err(Error::io(folder))?;
    // This also refuses a link, whether or not it leads anywhere.
    let mut output = File::create_new(destination).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => exists(destination),
        _ => Error::io(destination)(error),
    })?;
    std::io::copy(&mut input, &mut output)
        .inspect_err(|_| drop(std::fs::remove_file(destination)))
        .map_err(Error::io(destination))
}

pub fn exists(path: &Path) -> Error {
    Error::new(
        Code::AlreadyExists,
        format!("{} exists already, and is left as it is.", path.display()),
        "Choose another name.",
    )
}

/// A file that is being written. Its name is fixed, so the next export replaces one that a crash left.
pub struct Draft {
    path: PathBuf,
    pub file: File,
}

impl Draft {
    pub fn new(path: PathBuf) -> std::io::Result<Self> {
        let _ = std::fs::remove_file(&path);
        Ok(Self {
            file: File::create_new(&path)?,
            path,
        })
    }

    pub fn put(self, path: &Path) -> std::io::Result<File> {
        std::fs::rename(&self.path, path)?;
        self.file.try_clone()
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

//! Tesseract, where it is installed.

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use itertools::Itertools;

use crate::base::process::{self, Exit, Input, Limits};
use crate::note::FileState;

const PROGRAM: &str = "tesseract";
/// Of 100. Tesseract finds letters in any photo, and is unsure of them.
const LEAST_CONFIDENCE: f32 = 60.0;
/// It inherits the child's limit on CPU time, which comes first.
const PATIENCE: Duration = Duration::from_secs(3600);

pub fn is_available() -> bool {
    static IS_ON_PATH: LazyLock<bool> = LazyLock::new(|| {
        let path = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&path).any(|folder| folder.join(PROGRAM).is_file())
    });
    *IS_ON_PATH
}

pub fn recognise(png: Vec<u8>) -> Result<String, FileState> {
    let mut command = Command::new(PROGRAM);
    // Mode 1 also turns a page upright.
    command
        .args(["stdin", "stdout", "--psm", "1", "tsv"])
        .env("OMP_THREAD_LIMIT", "1");
    match process::run(command, Input::Bytes(png), Limits::of_time(PATIENCE)) {
        Ok(Exit::Succeeded { stdout }) => Ok(sure_lines(&String::from_utf8_lossy(&stdout))),
        _ => Err(FileState::Damaged),
    }
}

struct Word<'a> {
    /// The numbers of its block, paragraph and line.
    line: [&'a str; 3],
    confidence: f32,
    text: &'a str,
}

fn sure_lines(table: &str) -> String {
    let words = table.lines().filter_map(word).collect_vec();
    let is_sure = |line: &&[Word]| {
        line.iter().map(|own| own.confidence).sum::<f32>() >= LEAST_CONFIDENCE * line.len() as f32
    };
    let lines = words.chunk_by(|a, b| a.line == b.line).filter(is_sure);
    lines
        .map(|line| line.iter().map(|own| own.text).join(" "))
        .join("\n")
}

fn word(row: &str) -> Option<Word<'_>> {
    let [_, _, block, paragraph, line, .., confidence, text] =
        row.split('\t').collect_array::<12>()?;
    let word = Word {
        line: [block, paragraph, line],
        confidence: confidence.parse().ok()?,
        text,
    };
    (!text.trim().is_empty()).then_some(word)
}

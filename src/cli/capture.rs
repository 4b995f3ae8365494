//! `add` and `new`: a line or a note, from the command line or from standard input.

use std::io::{IsTerminal, Read};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::printout::Printout;
use super::show::changes;
use super::terminal::Terminal;
use crate::base::error::{Code, Error, Result};
use crate::base::limits::CONTENT_BYTES;
use crate::tools::shared::filters::{PlaceArgs, TargetArgs};
use crate::tools::shared::one_of;
use crate::tools::write::{append_note, create_note};
use crate::write::Format;

#[derive(clap::Args)]
pub struct Add {
    /// The note's title or id, and then the text. Without text, it is read from standard input
    #[arg(value_name = "NOTE [TEXT]", required_unless_present = "today")]
    words: Vec<String>,
    /// Add to the note that has today's date as its title, and make it if need be
    #[arg(long)]
    today: bool,
    /// Make the note if none has this title
    #[arg(long)]
    create: bool,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct New {
    #[arg(value_name = "TITLE", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    place: PlaceArgs,
    /// By default the text stays as typed, but for the marks that start a list item, a heading or a row
    #[arg(long, ignore_case = true, value_parser = one_of::<Format>())]
    format: Option<Format>,
}

impl Terminal<'_> {
    pub fn add(&self, add: Add) -> Result<Printout> {
        let mut words = add.words.into_iter();
        let title = match add.today {
            true => Some(self.library.now().date().to_string()),
            false => words.next(),
        };
        let text = match words.join(" ") {
            none if none.is_empty() => standard_input(true)?,
            given => given,
        };
        if text.trim().is_empty() {
            return Err(Error::argument(
                "There is no text to add.",
                "Put it after the title, or pipe it in: echo milk | applenotes add Shopping",
            ));
        }
        let args = append_note::Args {
            content: add.common.content(&text),
            format: add.common.format,
            target: TargetArgs {
                id: None,
                title,
                place: add.common.place,
            },
            create: add.create || add.today,
            ..Default::default()
        };
        self.show(&append_note::TOOL, &args, changes::added)
            .map_err(|mut error| {
                if error.code == Code::NotFound && !args.create {
                    error.next_step += " --create makes the note.";
                }
                error
            })
    }

    pub fn new_note(&self, new: New) -> Result<Printout> {
        let args = create_note::Args {
            title: new.words.join(" "),
            content: new.common.content(&standard_input(false)?),
            format: new.common.format,
            place: new.common.place,
        };
        self.show(&create_note::TOOL, &args, changes::made)
    }
}

impl Common {
    fn content(&self, text: &str) -> String {
        match self.format {
            Some(_) => text.to_owned(),
            None => text
                .trim_start_matches('\u{feff}')
                .trim_end()
                .lines()
                .map(as_typed)
                .join("\n"),
        }
    }
}

/// As Markdown in which `2*3*4` and `<b>` are text.
fn as_typed(line: &str) -> String {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*([-*] (\[[ xX]\] )?|\d{1,3}\. |#{1,3} )|^[-|: ]*\|[-|: ]*$").unwrap()
    });
    static SIGN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[[:punct:]&&[^|]]").unwrap());
    let (opening, rest) = line.split_at(OPENING.find(line).map_or(0, |found| found.end()));
    opening.to_owned() + &SIGN.replace_all(rest, r"\$0")
}

/// A terminal is read only if the text is needed.
fn standard_input(is_needed: bool) -> Result<String> {
    let input = std::io::stdin();
    if input.is_terminal() && !is_needed {
        return Ok(String::new());
    }
    if input.is_terminal() {
        eprintln!("Type the text, and end with Control-D.");
    }
    // One byte more than a call takes, so that the call refuses it.
    std::io::read_to_string(input.take(CONTENT_BYTES as u64 + 1)).map_err(|error| {
        Error::argument(
            format!("Standard input cannot be read as text: {error}."),
            format!("Give it up to {} MB of UTF-8.", CONTENT_BYTES >> 20),
        )
    })
}

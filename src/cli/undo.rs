//! `undo`: shows the plan, asks, and carries it out.

use super::printout::{Printout, Style};
use super::question::ask;
use super::show::changes;
use super::terminal::Terminal;
use crate::base::error::{Code, Error, Result};
use crate::tools::write::undo_changes::{Args, Output, TOOL};

#[derive(clap::Args)]
pub struct Undo {
    /// How many of the latest calls [default: 1]
    #[arg(long, short = 'n', conflicts_with = "since")]
    last: Option<usize>,
    /// Every call from this time or day on, such as today
    #[arg(long)]
    since: Option<String>,
    /// Only show the plan. So does --json without --yes
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short, conflicts_with = "dry_run")]
    yes: bool,
}

impl Terminal<'_> {
    pub fn undo(&self, undo: Undo) -> Result<Printout> {
        let mut args = Args {
            last: undo.last.or(undo.since.is_none().then_some(1)),
            since: undo.since,
            dry_run: true,
        };
        if !undo.yes {
            let plan = self.call(&TOOL, &args)?;
            let shown = self.render(&plan, changes::undone)?;
            if undo.dry_run || self.style == Style::Json || plan.output.succeeded == 0 {
                return Ok(shown.failed_unless(undo.dry_run || plan.output.failed == 0));
            }
            shown.print();
            if !ask("Undo this?", false) {
                return Ok("Nothing was changed.\n".to_owned().into());
            }
            check_is_the_same(&plan.output, &self.call(&TOOL, &args)?.output)?;
        }
        args.dry_run = false;
        let reply = self.call(&TOOL, &args)?;
        let printout = self.render(&reply, changes::undone)?;
        Ok(printout.failed_unless(reply.output.failed == 0))
    }
}

/// An assistant may have changed something while the question stood.
fn check_is_the_same(agreed: &Output, now: &Output) -> Result<()> {
    let changes = |plan: &Output| -> Vec<_> {
        let rows = plan.results.iter();
        rows.map(|row| (row.date, row.change, row.id.clone()))
            .collect()
    };
    if changes(agreed) == changes(now) {
        return Ok(());
    }
    Err(Error::new(
        Code::Conflict,
        "Another change was made meanwhile, so nothing was undone.",
        "Run it again to see the new plan.",
    ))
}

//! Which program macOS holds responsible for this process, and so needs the grants.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::base::files;
use crate::base::process::{self, Exit, Input, Limits};

pub struct Host {
    /// The app that started us, or failing that the parent program.
    pub name: String,
    /// What to add in System Settings.
    pub program: String,
    pub binary: PathBuf,
    /// Claude Desktop does not answer for the program that it starts. That may be this binary, or one above it.
    pub needs_own_grant: bool,
}

impl Host {
    pub fn find() -> Self {
        Self::among(
            process::own_program().map_or("applenotes".into(), files::real_path),
            &ancestors(),
        )
    }

    /// `ancestors` are the programs above this one, nearest first.
    pub fn among(binary: PathBuf, ancestors: &[String]) -> Self {
        let app_of = |path: &String| path.find(".app/").map(|at| path[..at + 4].to_owned());
        let desktop = ancestors
            .iter()
            .position(|path| path.contains("/Claude.app/"));
        let stem = |path: &str| {
            Path::new(path)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let outermost_app = ancestors.iter().rev().find_map(app_of);
        let (name, program) = match (desktop, outermost_app) {
            (Some(at), _) => {
                let child = ancestors[..at]
                    .last()
                    .map(|path| app_of(path).unwrap_or(path.clone()));
                (
                    "Claude Desktop".into(),
                    child.unwrap_or(binary.display().to_string()),
                )
            }
            (None, Some(app)) => (stem(&app), app),
            (None, None) => (
                ancestors
                    .first()
                    .map_or("the program that started it".into(), |parent| stem(parent)),
                "the terminal or editor that runs applenotes".into(),
            ),
        };
        Self {
            name,
            program,
            binary,
            needs_own_grant: desktop == Some(0),
        }
    }

    pub fn access_steps(&self) -> String {
        format!(
            "Open System Settings > Privacy & Security > Full Disk Access, click +, add {} \
             (Cmd-Shift-G lets you type a path) and switch it on. Then quit and reopen {}. \
             A grant to the applenotes binary itself must be renewed after each upgrade.",
            self.program, self.name
        )
    }
}

fn ancestors() -> Vec<String> {
    let mut system = System::new();
    let programs = ProcessRefreshKind::nothing().with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, programs);
    let known_parent = |pid: Pid| system.process(pid)?.parent();
    let chain = chain_above(Pid::from_u32(std::process::id()), known_parent);
    chain
        .filter_map(|pid| Some(system.process(pid)?.exe()?.to_string_lossy().into_owned()))
        .collect()
}

/// A terminal starts its shell through `login`. Root owns that, so macOS tells its parent only to `ps`.
fn chain_above(own: Pid, known_parent: impl Fn(Pid) -> Option<Pid>) -> impl Iterator<Item = Pid> {
    let parent = move |pid: &Pid| {
        let is_first_process = pid.as_u32() <= 1;
        known_parent(*pid).or_else(|| {
            if is_first_process {
                None
            } else {
                parent_by_ps(*pid)
            }
        })
    };
    std::iter::successors(Some(own), parent).skip(1).take(64)
}

fn parent_by_ps(pid: Pid) -> Option<Pid> {
    let mut command = Command::new("/bin/ps");
    command.args(["-o", "ppid=", "-p", &pid.to_string()]);
    let exit = process::run(
        command,
        Input::Nothing,
        Limits::of_time(Duration::from_secs(2)),
    );
    let Ok(Exit::Succeeded { stdout }) = exit else {
        return None;
    };
    String::from_utf8_lossy(&stdout).trim().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_passes_a_process_whose_parent_is_withheld() {
        let first = chain_above(Pid::from_u32(std::process::id()), |_| None).next();
        assert_eq!(
            first,
            Some(Pid::from_u32(std::os::unix::process::parent_id()))
        );
    }
}

//! The arguments with which a client starts the server.

use crate::config::{Flags, whole};

/// Flags that say what the server may see or do.
const PERMISSIONS: [&str; 5] = [
    "--connect",
    "--allow",
    "--read-folder",
    "--write-folder",
    "--config",
];
/// These say whose notes it sees, and where its exclusions are remembered.
const PLACES: [&str; 2] = ["--store", "--data-dir"];

/// Clients start us in any folder and with few variables, so what was given here is passed on as flags.
pub fn of(flags: &Flags, connect: bool) -> Vec<String> {
    let mut arguments = vec!["mcp".to_owned()];
    if connect {
        arguments.push("--connect".into());
    }
    if flags.demo {
        arguments.push("--demo".into());
    }
    let paths = [
        ("--store", &flags.store),
        ("--data-dir", &flags.data_dir),
        ("--config", &flags.config),
        ("--model-dir", &flags.model_dir),
    ];
    for (flag, path) in paths {
        if let Some(path) = path {
            push_flag(&mut arguments, flag, &whole(path).to_string_lossy());
        }
    }
    let lists = [
        ("--allow", &flags.allow),
        ("--read-folder", &flags.read_folder),
        ("--write-folder", &flags.write_folder),
    ];
    for (flag, values) in lists {
        for value in values {
            push_flag(&mut arguments, flag, value);
        }
    }
    arguments
}

fn push_flag(arguments: &mut Vec<String>, flag: &str, value: &str) {
    if value.starts_with('-') {
        arguments.push(format!("{flag}={value}"));
    } else {
        arguments.extend([flag.to_owned(), value.to_owned()]);
    }
}

/// The permissions of an earlier entry that `given` says nothing about. Running `setup` again must not change them.
pub fn permissions_not_given(earlier: &[String], given: &[String]) -> Vec<String> {
    let is_given = |flag: &str| given.iter().any(|argument| flag_of(argument) == flag);
    let mut kept = Vec::new();
    let mut is_value = false;
    for argument in earlier {
        let flag = flag_of(argument);
        let is_missing = (PERMISSIONS.contains(&flag) || PLACES.contains(&flag)) && !is_given(flag);
        if is_missing || is_value {
            kept.push(argument.clone());
        }
        is_value = is_missing && flag != "--connect" && !argument.contains('=');
    }
    kept
}

/// Without a value that is joined to it.
fn flag_of(argument: &str) -> &str {
    argument.split_once('=').map_or(argument, |(flag, _)| flag)
}

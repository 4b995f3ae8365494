//! The arguments with which a client starts the server.

use crate::config::{Flags, whole};

/// Flags that limit what the server may do.
const LIMITS: [&str; 3] = ["--read-folder", "--write-folder", "--config"];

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
    // A bridge has the permissions of the server that it connects to.
    if !connect {
        for (flag, value) in permissions(flags) {
            push_flag(&mut arguments, flag, value);
        }
    }
    arguments
}

/// Each permission that was given, as a flag and its value.
pub fn permissions(flags: &Flags) -> Vec<(&'static str, &str)> {
    let lists = [
        ("--allow", &flags.allow),
        ("--read-folder", &flags.read_folder),
        ("--write-folder", &flags.write_folder),
    ];
    let mut permissions = Vec::new();
    for (flag, values) in lists {
        permissions.extend(values.iter().map(|value| (flag, value.as_str())));
    }
    permissions
}

fn push_flag(arguments: &mut Vec<String>, flag: &str, value: &str) {
    if value.starts_with('-') {
        arguments.push(format!("{flag}={value}"));
    } else {
        arguments.extend([flag.to_owned(), value.to_owned()]);
    }
}

/// The limits of an earlier entry that `given` says nothing about. Running `setup` again must not lift them.
pub fn limits_not_given(earlier: &[String], given: &[String]) -> Vec<String> {
    let is_given = |flag: &str| given.iter().any(|argument| flag_of(argument) == flag);
    let mut kept = Vec::new();
    let mut is_value = false;
    for argument in earlier {
        let flag = flag_of(argument);
        let is_missing_limit = LIMITS.contains(&flag) && !is_given(flag);
        if is_missing_limit || is_value {
            kept.push(argument.clone());
        }
        is_value = is_missing_limit && !argument.contains('=');
    }
    kept
}

/// Without a value that is joined to it.
fn flag_of(argument: &str) -> &str {
    argument.split_once('=').map_or(argument, |(flag, _)| flag)
}

//! Waits that end. The deadline only stops a test that would hang: it measures nothing.

use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

/// Long enough for the first test to download the model.
pub const DEADLINE: Duration = Duration::from_secs(300);

pub fn eventually(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() {
        assert!(started.elapsed() < DEADLINE, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Waits on a process or its pipes. At the deadline the process is killed, which ends the wait.
pub fn or_kill<T>(process_id: u32, wait: impl FnOnce() -> T) -> T {
    let (waiting, watch) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if watch.recv_timeout(DEADLINE) == Err(RecvTimeoutError::Timeout) {
                let process = Pid::from_raw(process_id.try_into().unwrap()).unwrap();
                kill_process(process, Signal::KILL).unwrap();
                panic!("the process missed the deadline");
            }
        });
        let outcome = wait();
        drop(waiting);
        outcome
    })
}

pub fn finish(child: Child) -> Output {
    or_kill(child.id(), || child.wait_with_output()).unwrap()
}

/// `Command::output`, with the deadline.
pub fn run(command: &mut Command) -> Output {
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    finish(command.spawn().unwrap())
}

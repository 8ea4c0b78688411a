//! Runs other programs, and runs steps side by side.

use std::panic::resume_unwind;
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};

/// A part of a task that does not depend on the other parts.
pub type Step<'a> = &'a (dyn Fn() -> Result<()> + Sync);

/// Runs a command with its output on the terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure!(status.success(), "`{}` failed", command_line(command));
    Ok(())
}

/// Runs a command, and returns its standard output.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| cannot_start(command))?;
    ensure!(output.status.success(), "`{}` failed", command_line(command));
    Ok(String::from_utf8(output.stdout)?)
}

fn cannot_start(command: &Command) -> String {
    format!("Cannot start {}", command.get_program().display())
}

fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Whether this process runs as the superuser of a Unix system.
pub fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}

/// Runs each step in a thread, waits for all of them, and fails with the error of each one that failed.
pub fn side_by_side(steps: &[Step]) -> Result<()> {
    for_each_in_parallel(steps, |step| step())
}

/// Calls `work` for each item in a thread, waits for all of them, and fails with every error.
pub fn for_each_in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    let failures: Vec<String> = thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        let results =
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
        results.filter_map(Result::err).map(|error| format!("{error:#}")).collect()
    });
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use anyhow::bail;

    use super::*;

    #[test]
    fn steps_run_at_once_and_every_failure_is_reported() {
        let all_started = Barrier::new(3);
        let error = for_each_in_parallel(&["first", "fine", "last"], |&name| {
            all_started.wait();
            if name == "fine" { Ok(()) } else { bail!("the {name} failed") }
        });
        assert_eq!(error.unwrap_err().to_string(), "the first failed\nthe last failed");
    }
}

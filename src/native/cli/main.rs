//! The `brittle` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    brittle::main(&brittle::subjects::all())
}

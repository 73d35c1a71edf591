use std::process::ExitCode;

fn main() -> ExitCode {
    foldlens::run()
}

//! The `charm` binary.

fn main() -> std::process::ExitCode {
    charm::cli::main()
}

//! The `routeproof` command. It reaches the library only through the public API.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}

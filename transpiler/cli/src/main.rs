//! The `gml2rs` command.

fn main() -> std::process::ExitCode {
    gml2rs::main()
}

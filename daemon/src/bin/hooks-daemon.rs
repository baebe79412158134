fn main() -> std::process::ExitCode {
    hooks_daemon::cli::main()
}

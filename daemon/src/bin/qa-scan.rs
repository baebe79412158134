fn main() -> std::process::ExitCode {
    hooks_daemon::scan::main()
}

fn main() {
    hooks_daemon::forward::run();
}

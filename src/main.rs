fn main() -> std::process::ExitCode {
    memtend::cli::main()
}

fn main() -> std::process::ExitCode {
    rstackctl::run()
}

fn main() -> std::process::ExitCode {
    shaderpad::cli::run()
}

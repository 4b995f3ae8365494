/// macOS shows no prompt for Automation unless the binary says what it wants it for.
#[cfg(target_os = "macos")]
#[used]
#[unsafe(link_section = "__TEXT,__info_plist")]
static INFO: [u8; include_bytes!("../packaging/Info.plist").len()] =
    *include_bytes!("../packaging/Info.plist");

fn main() -> std::process::ExitCode {
    applenotes::run()
}

/// macOS shows no prompt for Automation unless the binary says what it wants it for.
#[cfg(target_os = "macos")]
#[used]
#[unsafe(link_section = "__TEXT,__info_plist")]
static INFO: [u8; include_bytes!("../packaging/Info.plist").len()] =
    *include_bytes!("../packaging/Info.plist");

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet.
    unsafe {
        // The model hub's client would otherwise report its downloads, and send any token that it finds.
        std::env::set_var("HF_HUB_DISABLE_TELEMETRY", "1");
        std::env::set_var("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
    }
    applenotes::run()
}

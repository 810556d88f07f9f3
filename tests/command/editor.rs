//! The language server, driven by Neovim.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const MAIN: &str = "include \"my parts/events.csp\"
N = 2
Echo = {- 🙂 -} say?x -> say!x -> Echo
Count(n) = up -> Count(n + 1)
datatype Colour = Red | Green
assert Echo :[deadlock free]
assert up -> STOP :[deadlock free]
assert Count(0) :[deadlock free]
";

#[test]
fn neovim_gets_errors_names_and_verdicts() {
    let Some(neovim) = prerequisites::downloaded("nvim/bin/nvim") else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my parts")).unwrap();
    fs::write(folder.path().join("my parts/events.csp"), "channel say : {0..N}\r\nchannel up\r\n").unwrap();
    fs::write(folder.path().join("main.csp"), MAIN).unwrap();

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let built = Path::new(env!("CARGO_BIN_EXE_aeting-check")).parent().unwrap();
    let output = Command::new(neovim)
        .args(["--clean", "--headless", "-l"])
        .args([root.join("tests/command/editor.lua"), root.join("editors/neovim.lua")])
        .current_dir(&folder)
        .env("PATH", built)
        .env("XDG_STATE_HOME", folder.path())
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"done", "{}", String::from_utf8_lossy(&output.stderr));
}

//! Types into real Neovim, which has no set-up but the manual's lines.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::folder::*;
use crate::harness::{Process, wait_for};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Neovim {
    socket: PathBuf,
    _process: Process,
}

/// `tests/run` installs one if it has micromamba. Otherwise, version 0.11 or later must be on the path.
fn nvim() -> Command {
    let installed = Path::new(ROOT).join("target/neovim/bin/nvim");
    Command::new(if installed.exists() { &installed } else { Path::new("nvim") })
}

impl Neovim {
    fn start(folder: &Folder, file: &str) -> Self {
        let manual = std::fs::read_to_string(format!("{ROOT}/docs/editors.md")).unwrap();
        folder.write("home/init.lua", manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap());
        let (mut command, socket) = (nvim(), folder.path("home/socket"));
        command.args(["--clean", "--headless", "-n", "-u", "home/init.lua", file, "--listen"]).arg(&socket);
        let path = format!("{}:{}", Path::new(PROGRAM).parent().unwrap().display(), std::env::var("PATH").unwrap());
        command.current_dir(folder.path("")).env("PATH", path).stdin(Stdio::null()).stderr(Stdio::null());
        for variable in ["HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"] {
            command.env(variable, folder.path("home"));
        }
        Self { socket, _process: Process::spawn(&mut command) }
    }

    fn remote(&self, option: &str, argument: &str) -> String {
        let output =
            nvim().args(["--clean", "--headless", "--server"]).arg(&self.socket).args([option, argument]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    fn press(&self, keys: &str) {
        self.remote("--remote-send", keys);
    }

    #[track_caller]
    fn expect(&self, expression: &str, expected: &str) {
        let value = || self.remote("--remote-expr", expression);
        let found =
            wait_for(Duration::from_secs(60), Duration::from_millis(50), || (value() == expected).then_some(()));
        assert!(found.is_some(), "{expression} is {:?}, not {expected:?}", value());
    }
}

/// The first error's line, byte and length, or nothing.
const FIRST_ERROR: &str = "join(map(v:lua.vim.diagnostic.get(0, {'severity': 1})[:0], \
    {_, error -> printf('%d:%d+%d', error.lnum + 1, error.col, error.end_col - error.col)}))";

#[test]
fn neovim_works_with_the_manuals_lines() {
    let code =
        "#include \"glow.glsl\"\nvoid mainImage(out vec4 color, vec2 pixel) {\n/* 😀 */ color = glow(iTmie);\n}\n";
    let folder =
        Folder::with(&[("toy.glsl", code), ("glow.glsl", "vec4 glow(float amount) { return vec4(amount); }\n")]);
    let neovim = Neovim::start(&folder, "toy.glsl");
    neovim.expect(FIRST_ERROR, "3:24+5");
    neovim.press("3G:lua vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } } })<CR>");
    neovim.expect("getline(3)", "/* 😀 */ color = glow(iTime);");
    neovim.expect(FIRST_ERROR, "");
    neovim.press("A color.w = vec2(1);<Esc>");
    neovim.expect(&format!("{FIRST_ERROR}[:1]"), "3:");
    neovim.press("u");
    neovim.expect(FIRST_ERROR, "");

    neovim.press("ocolor.z = iResol<C-x><C-o>");
    neovim.expect("trim(getline(4))", "color.z = iResolution");
    neovim.press(".x;<Esc>3G0fg:lua vim.lsp.buf.rename('shine')<CR>");
    neovim.expect("getline(3)", "/* 😀 */ color = shine(iTime);");
    neovim.press("<C-]>");
    neovim.expect("expand('%:t') . ' ' . expand('<cword>')", "glow.glsl shine");
}

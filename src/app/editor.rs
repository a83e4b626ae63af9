//! Opens the user's editor at a place. Only the user's environment chooses the program, and no shell is involved.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

const VARIABLES: [&str; 3] = ["SHADERPAD_EDITOR", "VISUAL", "EDITOR"];
/// Looked for when no variable names an editor.
const COMMON: [&str; 7] = ["code", "codium", "zed", "subl", "kate", "gedit", "notepad"];
const IN_TERMINAL: [&str; 9] = ["vi", "vim", "nvim", "nano", "hx", "helix", "kak", "micro", "ne"];
/// Each with the argument that precedes a command.
const TERMINALS: [(&str, &str); 6] = [
    ("x-terminal-emulator", "-e"),
    ("gnome-terminal", "--"),
    ("konsole", "-e"),
    ("alacritty", "-e"),
    ("kitty", "--"),
    ("xterm", "-e"),
];

/// A program and its arguments, in which `{file}`, `{line}` and `{column}` stand for the place.
#[derive(Debug)]
pub struct Editor(Vec<String>);

impl Editor {
    pub fn find() -> Result<Self, String> {
        let named =
            VARIABLES.iter().find_map(|name| std::env::var(name).ok().filter(|command| !command.trim().is_empty()));
        let command = named.or_else(|| COMMON.into_iter().find(|name| which::which(name).is_ok()).map(Into::into));
        Self::parse(&command.ok_or("no editor was found; set VISUAL or SHADERPAD_EDITOR")?)
    }

    fn parse(command: &str) -> Result<Self, String> {
        let command = if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() };
        let words = if Path::new(&command).is_file() { Some(vec![command.clone()]) } else { shlex::split(&command) };
        let mut editor = Self(
            words.filter(|words| !words.is_empty()).ok_or(format!("cannot make out the editor command `{command}`"))?,
        );
        if !command.contains("{file}") {
            let arguments: &[&str] = match &*editor.name() {
                "code" | "code-insiders" | "codium" | "cursor" => &["--goto", "{file}:{line}:{column}"],
                "subl" | "sublime_text" | "zed" | "zeditor" | "hx" | "helix" => &["{file}:{line}:{column}"],
                "vim" | "nvim" | "gvim" | "mvim" => &["+call cursor({line},{column})", "{file}"],
                "emacs" | "emacsclient" | "gedit" | "kak" | "micro" => &["+{line}:{column}", "{file}"],
                "nano" => &["+{line},{column}", "{file}"],
                "kate" | "idea" | "clion" | "rustrover" => &["--line", "{line}", "--column", "{column}", "{file}"],
                "notepad++" => &["-n{line}", "-c{column}", "{file}"],
                "notepad" => &["{file}"],
                _ => &["+{line}", "{file}"],
            };
            editor.0.extend(arguments.iter().map(|&argument| argument.to_owned()));
        }
        Ok(editor)
    }

    pub fn name(&self) -> String {
        Path::new(&self.0[0]).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    fn words(&self, file: &Path, line: usize, column: usize) -> Vec<OsString> {
        let fill = |word: &String| {
            let word = word.replace("{line}", &line.to_string()).replace("{column}", &column.to_string());
            word.split("{file}").map(OsString::from).collect::<Vec<_>>().join(file.as_os_str())
        };
        self.0.iter().map(fill).collect()
    }

    pub fn open(&self, file: &Path, line: usize, column: usize) -> Result<(), String> {
        // An absolute path cannot be taken for an option.
        let mut words = self.words(&std::path::absolute(file).map_err(|error| error.to_string())?, line, column);
        let needs_terminal = IN_TERMINAL.contains(&&*self.name());
        let preferred = std::env::var("TERMINAL").unwrap_or_default();
        let mut terminals = [(preferred.as_str(), "-e")].into_iter().chain(TERMINALS);
        let terminal = terminals.find(|(name, _)| needs_terminal && which::which(name).is_ok());
        if let Some((name, argument)) = terminal {
            words.splice(..0, [name.into(), argument.into()]);
        }
        let failure = |cause: &dyn std::fmt::Display| format!("cannot start `{}`: {cause}", words[0].display());
        let mut command = Command::new(which::which(&words[0]).map_err(|error| failure(&error))?);
        command.args(&words[1..]);
        // With no terminal of its own to be had, such an editor takes over ours.
        if !needs_terminal || terminal.is_some() {
            command.stdin(Stdio::null()).stdout(Stdio::null());
            // Ctrl-C in our terminal must not end the editor too.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = command.spawn().map_err(|error| failure(&error))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_gets_its_own_syntax_and_the_name_stays_one_word() {
        let file = "/a b/$(x){line}.frag";
        let words = |command| Editor::parse(command).unwrap().words(Path::new(file), 7, 12);
        assert_eq!(words("code --wait"), ["code", "--wait", "--goto", &format!("{file}:7:12")]);
        assert_eq!(words("'/my apps/nvim'"), ["/my apps/nvim", "+call cursor(7,12)", file]);
        assert_eq!(words("ed"), ["ed", "+7", file]);
        assert_eq!(words("mine -l{line} {file}#{column}"), ["mine", "-l7", &format!("{file}#12")]);
    }
}

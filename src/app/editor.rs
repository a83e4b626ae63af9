//! Opens the user's editor at a place. Only the user's environment chooses the program, and a file's name stays text.

mod launch;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

const VARIABLES: [&str; 3] = ["SHADERPAD_EDITOR", "VISUAL", "EDITOR"];
/// Looked for when no variable names an editor.
const COMMON: [&str; 7] = ["code", "codium", "zed", "subl", "notepad++", "kate", "gedit"];
/// Editors whose installers leave them off the path, below the system's folder of programs.
const INSTALLED: &[&str] = if cfg!(windows) {
    &["Sublime Text/subl.exe", "Notepad++/notepad++.exe"]
} else if cfg!(target_vendor = "apple") {
    &[
        "Visual Studio Code.app/Contents/Resources/app/bin/code",
        "VSCodium.app/Contents/Resources/app/bin/codium",
        "Sublime Text.app/Contents/SharedSupport/bin/subl",
    ]
} else {
    &[]
};
/// The editor that comes with the system. It cannot be given a line.
const BUILT_IN: Option<&str> = if cfg!(windows) {
    Some("notepad")
} else if cfg!(target_vendor = "apple") {
    Some("open -t")
} else {
    None
};
const IN_TERMINAL: [&str; 9] = ["vi", "vim", "nvim", "nano", "hx", "helix", "kak", "micro", "ne"];

/// A program and its arguments, in which `{file}`, `{line}` and `{column}` stand for the place.
#[derive(Debug)]
pub struct Editor(Vec<String>);

impl Editor {
    pub fn find() -> Result<Self, String> {
        let named =
            VARIABLES.iter().find_map(|name| std::env::var(name).ok().filter(|command| !command.trim().is_empty()));
        let command = named.or_else(installed).or(BUILT_IN.map(Into::into));
        Self::parse(&command.ok_or("no editor was found; set VISUAL or SHADERPAD_EDITOR")?)
    }

    fn parse(command: &str) -> Result<Self, String> {
        let words = if Path::new(command).is_file() { Some(vec![command.to_owned()]) } else { split(command) };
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
                "kate" | "idea" | "idea64" | "clion" | "clion64" | "rustrover" | "rustrover64" => {
                    &["--line", "{line}", "--column", "{column}", "{file}"]
                }
                "notepad++" => &["-n{line}", "-c{column}", "{file}"],
                "notepad" | "open" => &["{file}"],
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
        let name = words[0].display().to_string();
        let failure = |cause: &dyn std::fmt::Display| format!("cannot start `{name}`: {cause}");
        // Unlike `Command`, this finds a script such as `code.cmd` by its bare name.
        words[0] = which::which(&words[0]).map_err(|error| failure(&error))?.into();
        let command = if IN_TERMINAL.contains(&&*self.name()) {
            launch::in_terminal(&words)
        } else {
            Ok(launch::detached(&words))
        };
        let mut child = command.and_then(|mut command| command.spawn()).map_err(|error| failure(&error))?;
        std::thread::spawn(move || child.wait());
        Ok(())
    }
}

fn installed() -> Option<String> {
    let folder =
        if cfg!(windows) { std::env::var_os("ProgramFiles").map(PathBuf::from) } else { Some("/Applications".into()) };
    let off_path = folder.iter().flat_map(|folder| INSTALLED.iter().map(|program| folder.join(program)));
    let mut programs = COMMON.into_iter().map(PathBuf::from).chain(off_path);
    programs.find(|program| which::which(program).is_ok()).map(|program| program.display().to_string())
}

/// The words of a command, as the system's shell would find them.
fn split(command: &str) -> Option<Vec<String>> {
    if !cfg!(windows) {
        return shlex::split(command);
    }
    // A backslash is part of a path there.
    let words = shlex::split(&command.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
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

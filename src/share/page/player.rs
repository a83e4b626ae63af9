//! Joins the modules of the player that a page needs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::minify;

macro_rules! modules {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("player/", $name, ".js")))),*]
    };
}

/// Each imports only those before it. They come to share one scope, so no two declare the same name.
const MODULES: &[(&str, &str)] = &modules![
    "core" "frame" "main" "panel" "credit" "tuning" "controls" "color_control" "rare_controls" "date" "pointer"
    "pointer_details" "keyboard" "math" "keyframes" "expressions" "binary" "blocks" "samplers" "textures"
    "keyboard_texture" "clips" "video" "speaker" "spectrum" "rhythm" "sound_files" "targets" "depth" "sound_target"
    "cameras" "transforms" "orbit" "meshes" "lines" "sprites" "pose" "wireframe"
];
const STYLES: [(&str, &str); 5] = [
    ("panel", include_str!("player/panel.css")),
    ("credit", include_str!("player/credit.css")),
    ("controls", include_str!("player/controls.css")),
    ("color_control", include_str!("player/color_control.css")),
    ("rare_controls", include_str!("player/rare_controls.css")),
];

static IMPORT: LazyLock<Regex> = LazyLock::new(|| crate::regex(r#"(?m)^import [^"]*"\./(\w+)\.js";"#));

/// With all that they import, in order.
fn needed(parts: &BTreeSet<&'static str>) -> Vec<&'static str> {
    let (mut names, mut codes) = (parts.clone(), Vec::new());
    for &(name, code) in MODULES.iter().rev() {
        if names.contains(name) {
            let (imports, own) = code.split_at(imports_end(code));
            names.extend(IMPORT.captures_iter(imports).filter_map(|import| Some(import.get(1)?.as_str())));
            codes.insert(0, own);
        }
    }
    codes
}

fn imports_end(code: &str) -> usize {
    const LAST_WORDS: &str = ".js\";";
    code.rfind(LAST_WORDS).map_or(0, |start| start + LAST_WORDS.len())
}

pub fn script(parts: &BTreeSet<&'static str>) -> String {
    let code = needed(parts).concat().replace("\nexport ", "\n");
    format!("\"use strict\";{{{}}}", minify::script(&code))
}

pub fn style(parts: &BTreeSet<&'static str>) -> String {
    STYLES.iter().filter(|(name, _)| parts.contains(name)).map(|(_, code)| minify::style(code)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modules_import_one_way_and_declare_no_name_twice() {
        let declaration = crate::regex(r"(?m)^(?:export )?(?:async )?(?:const|let|function) (\w+)");
        let (mut earlier, mut declared) = (BTreeSet::new(), BTreeSet::new());
        for (name, code) in MODULES {
            for import in IMPORT.captures_iter(code) {
                assert!(earlier.contains(&import[1]), "{name} imports {}", &import[1]);
            }
            for found in declaration.captures_iter(code) {
                assert!(declared.insert(found[1].to_owned()), "{name} declares {} again", &found[1]);
            }
            earlier.insert(*name);
        }
    }
}

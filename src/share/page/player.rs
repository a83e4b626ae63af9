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
    "core" "frame" "main" "panel" "fixed_size" "credit" "tuning" "controls" "color_control" "rare_controls" "date" "pointer"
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

fn with_imports(modules: &BTreeSet<&'static str>) -> BTreeSet<&'static str> {
    debug_assert!(modules.iter().all(|wanted| MODULES.iter().any(|(name, _)| name == wanted)), "{modules:?}");
    let mut names = modules.clone();
    for &(name, code) in MODULES.iter().rev() {
        if names.contains(name) {
            let imports = IMPORT.captures_iter(&code[..imports_end(code)]);
            names.extend(imports.filter_map(|import| Some(import.get(1)?.as_str())));
        }
    }
    names
}

fn imports_end(code: &str) -> usize {
    const LAST_WORDS: &str = ".js\";";
    code.rfind(LAST_WORDS).map_or(0, |start| start + LAST_WORDS.len())
}

pub fn script(modules: &BTreeSet<&'static str>) -> String {
    let modules = with_imports(modules);
    let needed = MODULES.iter().filter(|(name, _)| modules.contains(name));
    let code = needed.map(|(_, code)| &code[imports_end(code)..]).collect::<String>().replace("\nexport ", "\n");
    // As parameters, these two get short names.
    minify::script(&format!("\"use strict\"; ((window, document) => {{ {code} }})(self, self.document);"))
}

pub fn style(modules: &BTreeSet<&'static str>) -> String {
    let modules = with_imports(modules);
    STYLES.iter().filter(|(name, _)| modules.contains(name)).map(|(_, code)| minify::style(code)).collect()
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

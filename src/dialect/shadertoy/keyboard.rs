//! The keyboard of VS Code's Shader Toy extension.

use crate::dialect::Translation;
use crate::dialect::tables::key;
use crate::dialect::translation::own_shader;
use crate::glsl::TokenStream;
use crate::project::{Filter, Location, PassTable, TargetTable, TextureSource, TextureTable};

/// In the order of the texture's rows.
const FUNCTIONS: [&str; 4] = ["isKeyDown", "isKeyPressed", "isKeyToggled", "isKeyReleased"];
/// Each run of names has codes that follow one another.
const KEYS: [(u8, &str); 14] = [
    (8, "Backspace Tab"),
    (13, "Enter"),
    (16, "Shift Ctrl Alt Pause Caps"),
    (27, "Escape"),
    (32, "Space PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow"),
    (45, "Insert Delete"),
    (91, "LeftWindow RightWindows Select"),
    (96, "Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9"),
    (106, "NumpadMultiply NumpadAdd"),
    (109, "NumpadSubtract NumpadPeriod NumpadDivide"),
    (112, "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12"),
    (144, "NumLock ScrollLock"),
    (186, "SemiColon Equal Comma Dash Period ForwardSlash GraveAccent"),
    (219, "OpenBracket BackSlash CloseBraket SingleQuote"),
];
const FOUR_ROWS: &str = "key-states";

/// Its sampler, and those of its functions and constants that the code `lacks`.
pub fn declarations(lacks: impl Fn(&str) -> bool) -> Vec<String> {
    let mut found = vec!["uniform sampler2D iKeyboard;".to_owned()];
    for (row, name) in FUNCTIONS.into_iter().enumerate().filter(|(_, name)| lacks(name)) {
        let is_set =
            format!("textureSize(iKeyboard, 0).y > {row} && texelFetch(iKeyboard, ivec2(key, {row}), 0).r > 0.0");
        found.push(format!("bool {name}(int key) {{ return {is_set}; }}"));
    }
    let single = ('0'..='9').chain('A'..='Z').map(|key| (key as u8, key.to_string()));
    let keys = KEYS.iter().flat_map(|(first, names)| (*first..).zip(names.split(' ').map(String::from))).chain(single);
    let used = keys.filter(|(_, key)| lacks(&format!("Key_{key}")));
    found.extend(used.map(|(code, key)| format!("const int Key_{key} = {code};")));
    found
}

/// Feeds `iKeyboard`. The fourth row, of releases, needs a pass with state, so only code that can see it gets that.
pub fn bind(code: &TokenStream, directive: &Location, pass: &mut PassTable, out: &mut Translation) {
    out.set_texture("iKeyboard", TextureTable::of_source(directive, TextureSource::Keyboard));
    if !code.mentions("isKeyReleased") && !code.mentions("iKeyboard") {
        return;
    }
    if !out.has_target(FOUR_ROWS) {
        let target =
            TargetTable { size: key([256, 4]), filter: key(Filter::Nearest), ..TargetTable::of_format("rgba8") };
        out.set_target(FOUR_ROWS, target);
        let fragment = own_shader!(out, "key-states.frag");
        let update = PassTable::new(FOUR_ROWS, fragment).with_target(FOUR_ROWS);
        out.add_pass(update.with_uniform("uKeyboard", "iKeyboard").with_uniform("uBefore", FOUR_ROWS));
    }
    pass.uniforms.insert(directive.with("iKeyboard".into()), FOUR_ROWS.into());
}

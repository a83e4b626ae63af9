//! Gives Shadertoy's code the uniforms that it uses, and a `main`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{CHANNELS, DIRECTIVES};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::dialect::regex;
use crate::glsl::port::{COLOR, Port, START};
use crate::glsl::{Declaration, Stage, StageRequest};
use crate::project::{Dimension, Setting};

/// Each name and its declaration. Names such as `i_time_` match a built-in source, and no user has them.
const GLOBALS: [(&str, &str); 15] = [
    ("iResolution", "uniform vec3 iResolution;"),
    ("iTime", "uniform float iTime;"),
    ("iGlobalTime", "uniform float iGlobalTime;"),
    ("iTimeDelta", "uniform float iTimeDelta;"),
    ("iFrame", "uniform int iFrame;"),
    ("iMouse", "uniform vec4 iMouse;"),
    ("iDate", "uniform vec4 iDate;"),
    ("iSampleRate", "const float iSampleRate = 44100.0;"),
    ("iFrameRate", "uniform float i_delta_; float iFrameRate = 1.0 / max(i_delta_, 1e-6);"),
    ("iGlobalDelta", "uniform float u_delta_; float iGlobalDelta = u_delta_;"),
    ("iGlobalFrame", "uniform int i_frame_; int iGlobalFrame = i_frame_;"),
    ("iChannelTime", "uniform float i_time_; float iChannelTime[4] = float[4](i_time_, i_time_, i_time_, i_time_);"),
    ("iMouseButton", "uniform vec4 i_drag_; vec4 iMouseButton = vec4(i_drag_.z > 0.0, 0.0, 0.0, 0.0);"),
    ("iViewMatrix", "uniform mat4 i_view_; mat4 iViewMatrix = inverse(i_view_);"),
    ("st_assert", "void st_assert(bool holds) {} void st_assert(bool holds, int mark) {}"),
];
const KEY_FUNCTIONS: [(&str, &str); 4] =
    [("isKeyDown", "0"), ("isKeyPressed", "1"), ("isKeyToggled", "2"), ("isKeyReleased", "")];
/// Each run of names has codes that follow one another.
const KEYS: [(u8, &str); 8] = [
    (8, "Backspace Tab"),
    (13, "Enter"),
    (16, "Shift Ctrl Alt Pause Caps"),
    (27, "Escape"),
    (32, "Space PageUp PageDown End Home LeftArrow UpArrow RightArrow DownArrow"),
    (45, "Insert Delete"),
    (112, "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12"),
    (186, "SemiColon Equal Comma Dash Period ForwardSlash GraveAccent"),
];

pub fn adapt(stage: &Stage, request: StageRequest) -> Result<Stage, Diagnostic> {
    let port = Port::new(stage, &format!("mainImage({COLOR}, gl_FragCoord.xy);"))?;
    let lacks = |name: &str| (port.flat.mentions(name) || port.trailer.contains(name)) && !port.declares(name);
    let mut header: Vec<String> =
        GLOBALS.iter().filter(|(name, _)| lacks(name)).map(|(_, code)| (*code).into()).collect();
    let mut sizes = Vec::new();
    for name in (0..CHANNELS).map(|index| format!("iChannel{index}")) {
        let bound = bound_dimension(&name, request);
        let declared = lacks(&name) || bound.is_some() && !port.declares(&name);
        header.extend(declared.then(|| format!("uniform sampler{} {name};", bound.unwrap_or_default().suffix())));
        let depth = if bound == Some(Dimension::Volume) { "" } else { ", 1" };
        sizes.push(if declared { format!("vec3(textureSize({name}, 0){depth})") } else { "vec3(0)".into() });
    }
    if lacks("iChannelResolution") {
        // The site's length matters to a function that takes the whole array.
        let length = sizes.iter().rposition(|size| size != "vec3(0)").map_or(0, |last| last + 1).max(4);
        header.push(format!("vec3 iChannelResolution[{length}] = vec3[]({});", sizes[..length].join(", ")));
    }
    if stage.directives().any(|(name, ..)| name == "iKeyboard") {
        header.push("uniform sampler2D iKeyboard;".into());
        for (name, row) in KEY_FUNCTIONS.into_iter().filter(|(name, _)| lacks(name)) {
            let answer = if row.is_empty() {
                "false".into()
            } else {
                format!("texelFetch(iKeyboard, ivec2(key, {row}), 0).r > 0.0")
            };
            header.push(format!("bool {name}(int key) {{ return {answer}; }}"));
        }
        let single = ('0'..='9').chain('A'..='Z').map(|key| (key as u8, key.to_string()));
        let keys =
            KEYS.iter().flat_map(|(first, names)| (*first..).zip(names.split(' ').map(String::from))).chain(single);
        header.extend(
            keys.filter(|(_, key)| lacks(&format!("Key_{key}")))
                .map(|(code, key)| format!("const int Key_{key} = {code};")),
        );
    }
    let mut controls = Vec::new();
    for (_, rest, place) in stage.directives().filter(|(name, ..)| *name == "iUniform") {
        let (code, control) = uniform(rest, place())?;
        header.push(code);
        controls.push(control);
    }
    let footer = if port.declares("main") { String::new() } else { entry(&port, request) };
    let mut adapted = port.finish(&header.join("\n"), &footer, &DIRECTIVES);
    adapted.declarations.splice(..0, controls);
    Ok(adapted)
}

/// Of what the project gives this sampler.
fn bound_dimension(sampler: &str, StageRequest { project, pass, .. }: StageRequest) -> Option<Dimension> {
    let name = match [&pass.uniforms, &project.uniforms]
        .iter()
        .find_map(|table| table.0.get(sampler))
        .map(|entry| &entry.setting)
    {
        Some(Setting::Name(name)) => name,
        _ => sampler,
    };
    project
        .textures
        .get(name)
        .map(|texture| texture.dimension)
        .or(project.targets.get(name).map(|target| target.dimension))
}

fn entry(port: &Port, StageRequest { project, pass, .. }: StageRequest) -> String {
    let target = pass.targets.first();
    let into_cube = target.is_some_and(|name| project.targets[name].dimension == Dimension::Cube);
    let (inputs, call) = if target.is_some() && target == project.sound.as_ref() {
        let mut functions = port
            .unit
            .iter()
            .flat_map(|unit| unit.functions())
            .filter(|function| port.flat.text(function.name) == "mainSound");
        let index = if functions.any(|function| function.parameters.len() == 2) { "index, " } else { "" };
        let call = format!(
            "int index = int(gl_FragCoord.y) * int(i_resolution_.x) + int(gl_FragCoord.x);\n\
             {COLOR}.xy = 0.5 + 0.5 * mainSound({index}float(index / 44100) + float(index % 44100) / 44100.0);"
        );
        ("uniform vec2 i_resolution_;", call)
    } else if into_cube && port.declares("mainCubemap") {
        ("in vec3 vDirection;", format!("mainCubemap({COLOR}, gl_FragCoord.xy, vec3(0), normalize(vDirection));"))
    } else if port.declares("mainImage") {
        // Some shaders make `mainImage` a macro, in order to wrap it.
        ("", format!("mainImage({COLOR}, gl_FragCoord.xy);"))
    } else {
        ("", port.trailer.clone())
    };
    format!("{inputs}\nvoid main() {{ {START}\n{call}\n}}")
}

/// The declaration and the control for what follows `#iUniform`.
fn uniform(text: &str, span: Span) -> Result<(String, Declaration), Diagnostic> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^(float|int|[i]?vec[234]|color3) (\w+) ?(?:= ?([^{]*?))? ?(?:\bin ?\{([^}]*)\})? ?(?:step .*)?;?$")
    });
    let found = FORM
        .captures(text)
        .ok_or_else(|| span.error("expected a form such as `#iUniform float gain = 1.0 in { 0.0, 2.0 }`"))?;
    let numbers = |group: usize| -> Vec<f64> {
        let words = found.get(group).map_or("", |text| text.as_str()).split(['(', ')', ',', ';']);
        words
            .filter_map(|word| word.trim().trim_end_matches('f').parse().ok())
            .filter(|number: &f64| number.is_finite())
            .collect()
    };
    let (kind, name) = (found[1].replace("color3", "vec3"), found[2].to_owned());
    let count = kind.bytes().last().filter(u8::is_ascii_digit).map_or(1, |digit| usize::from(digit - b'0'));
    let (given, ends) = (numbers(3), numbers(4));
    let value: Vec<_> =
        (0..count).map(|index| given.get(index).or(given.last()).or(ends.first()).copied().unwrap_or(0.0)).collect();
    let range = ends
        .first()
        .zip(ends.last())
        .filter(|(low, high)| low < high)
        .map(|(low, high)| format!(", range = [{low:?}, {high:?}]"));
    let hints = format!(
        "value = {value:?}{}{}",
        range.unwrap_or_default(),
        if &found[1] == "color3" { ", color = true" } else { "" }
    );
    let comment = Some(Span::new(&Source::added_to(&span.source, "hints", &hints), 0..hints.len()));
    Ok((format!("uniform {kind} {name};"), Declaration { name, span, length: None, comment }))
}

//! Gives Shadertoy's code the uniforms that it uses, and a `main`.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::{CHANNELS, DIRECTIVES, NOTHING, ghostty, keyboard};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::regex;
use crate::glsl::port::{COLOR, Port, START};
use crate::glsl::{Stage, StageRequest, UniformDeclaration};
use crate::project::{Dimension, Hints, Project, Setting};

/// Each name and its declaration. Names such as `i_time_` match a built-in source, and no user has them.
const GLOBALS: [(&str, &str); 18] = [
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
    ("iChannelTime", "uniform float iChannelTime[4];"),
    ("iTimeOffset", "float iTimeOffset = 0.0;"),
    ("iBlockOffset", "float iBlockOffset = 0.0;"),
    ("iSampleOffset", "int iSampleOffset = 0;"),
    ("iMouseButton", "uniform vec4 i_drag_; vec4 iMouseButton = vec4(i_drag_.z > 0.0, 0.0, 0.0, 0.0);"),
    ("iViewMatrix", "uniform mat4 i_view_; mat4 iViewMatrix = inverse(i_view_);"),
    (
        "st_assert",
        "int shaderpad_mark = -1;
        void st_assert(bool holds, int mark) {
            if (!holds) shaderpad_mark = max(shaderpad_mark, mark < 0 ? 3 : min(mark, 3));
        }
        void st_assert(bool holds) { st_assert(holds, 0); }",
    ),
];
/// These are declared even if the code does not use them, so that a watch or a probe can.
const ALWAYS_DECLARED: [&str; 6] = ["iResolution", "iTime", "iTimeDelta", "iFrame", "iMouse", "iDate"];
/// Red, green, blue or yellow, by the highest mark that failed.
const FAILED_COLOR: &str =
    "vec4[](vec4(1, 0, 0, 1), vec4(0, 1, 0, 1), vec4(0, 0, 1, 1), vec4(1, 1, 0, 1))[shaderpad_mark]";
/// The site makes sound in blocks of so many samples.
const SOUND_BLOCK: u32 = 512 * 512;

/// What the hosts declare, but for what depends on the channels.
pub(super) fn globals() -> impl Iterator<Item = (&'static str, &'static str)> {
    GLOBALS.into_iter().chain(ghostty::GLOBALS)
}

pub fn adapt(stage: &Stage, request: StageRequest) -> Result<Stage, Diagnostic> {
    let port = super::port(stage);
    let call = stage.expand(&format!("mainImage({COLOR}, gl_FragCoord.xy);"))?;
    let lacks = |name: &str| (port.stage.has_tokens(&[name]) || call.contains(name)) && !port.declares(name);
    let is_wanted = |name: &str| lacks(name) || ALWAYS_DECLARED.contains(&name) && !port.declares(name);
    let mut header: Vec<String> = globals().filter(|(name, _)| is_wanted(name)).map(|(_, code)| code.into()).collect();
    if lacks("iPalette") {
        header.push(ghostty::palette());
    }
    let mut sizes = Vec::new();
    let mut loaded = Vec::new();
    for name in (0..CHANNELS).map(|index| format!("iChannel{index}")) {
        let resource = bound_resource(&name, request);
        let bound = dimension_of(resource, request.project);
        let declared = lacks(&name) || bound.is_some() && !port.declares(&name);
        let is_loaded = bound.is_some() && resource != NOTHING;
        loaded.push(u8::from(is_loaded).to_string());
        header.extend(declared.then(|| format!("uniform sampler{} {name};", bound.unwrap_or_default().suffix())));
        let depth = if bound == Some(Dimension::Volume) { "" } else { ", 1" };
        sizes.push(if declared && is_loaded {
            format!("vec3(textureSize({name}, 0){depth})")
        } else {
            "vec3(0)".into()
        });
    }
    if lacks("iChannelResolution") {
        // The site's length matters to a function that takes the whole array.
        let length = sizes.iter().rposition(|size| size != "vec3(0)").map_or(0, |last| last + 1).max(4);
        header.push(format!("vec3 iChannelResolution[{length}] = vec3[]({});", sizes[..length].join(", ")));
    }
    if lacks("shaderpad_loaded") {
        header.push(format!("const int shaderpad_loaded[4] = int[]({});", loaded[..4].join(", ")));
    }
    if stage.directives().iter().any(|directive| directive.name == "iKeyboard") {
        header.extend(keyboard::declarations(lacks));
    }
    let mut controls = Vec::new();
    for directive in stage.directives().iter().filter(|directive| directive.name == "iUniform") {
        let (code, control) = uniform(&directive.rest, directive.span.clone())?;
        header.push(code);
        controls.push(control);
    }
    let footer = if port.declares("main") { String::new() } else { entry(&port, &call, request, lacks) };
    let mut adapted = port.finish(&header.join("\n"), &footer, &DIRECTIVES);
    adapted.described_uniforms = controls;
    let inputs = GLOBALS.into_iter().map(|(name, _)| name).filter(|name| name.starts_with('i'));
    adapted.host_names =
        inputs.chain(["iChannel0", "iChannel1", "iChannel2", "iChannel3", "iChannelResolution"]).collect();
    Ok(adapted)
}

/// The name of what the project gives this sampler.
fn bound_resource<'a>(sampler: &'a str, StageRequest { project, pass, .. }: StageRequest<'a>) -> &'a str {
    let entry = [&pass.uniforms, &project.uniforms].into_iter().find_map(|table| table.0.get(sampler));
    match entry.map(|entry| &entry.setting) {
        Some(Setting::Name(name)) => name,
        _ => sampler,
    }
}

fn dimension_of(name: &str, project: &Project) -> Option<Dimension> {
    project
        .textures
        .get(name)
        .map(|texture| texture.dimension)
        .or(project.targets.get(name).map(|target| target.dimension))
}

/// `expanded_call` is what a call of `mainImage` comes to if that is a macro.
fn entry(
    port: &Port,
    expanded_call: &str,
    StageRequest { project, pass, .. }: StageRequest,
    lacks: impl Fn(&str) -> bool,
) -> String {
    let target = pass.targets.first();
    let into_cube = target.is_some_and(|name| project.targets[name].dimension == Dimension::Cube);
    let (inputs, call) = if target.is_some() && target == project.sound.as_ref() {
        let mut functions =
            port.stage.unit().functions().filter(|function| port.stage.code().text(function.name) == "mainSound");
        let index = if functions.any(|function| function.parameters.len() == 2) { "index, " } else { "" };
        let offsets = [
            ("iSampleOffset", "iSampleOffset = first;"),
            ("iTimeOffset", "iTimeOffset = float(first) / 44100.0;"),
            ("iBlockOffset", "iBlockOffset = float(first) / 44100.0;"),
        ];
        let offsets: String = offsets.iter().filter(|(name, _)| lacks(name)).map(|(_, code)| *code).collect();
        let call = format!(
            "int index = int(gl_FragCoord.y) * int(i_resolution_.x) + int(gl_FragCoord.x);\n\
             int first = index - index % {SOUND_BLOCK}; {offsets}\n\
             {COLOR}.xy = 0.5 + 0.5 * mainSound({index}float(index / 44100) + float(index % 44100) / 44100.0);"
        );
        ("uniform vec2 i_resolution_;", call)
    } else if into_cube && port.declares("mainCubemap") {
        ("in vec3 vDirection;", format!("mainCubemap({COLOR}, gl_FragCoord.xy, vec3(0), normalize(vDirection));"))
    } else if port.declares("mainImage") {
        // Some shaders make `mainImage` a macro, in order to wrap it.
        ("", format!("mainImage({COLOR}, gl_FragCoord.xy);"))
    } else {
        ("", expanded_call.to_owned())
    };
    let verdict =
        if lacks("st_assert") { format!("if (shaderpad_mark >= 0) {COLOR} = {FAILED_COLOR};") } else { String::new() };
    format!("{inputs}\nvoid main() {{ {START}\n{call}\n{verdict}}}")
}

/// The declaration and the control for what follows `#iUniform`.
fn uniform(text: &str, span: Span) -> Result<(String, UniformDeclaration), Diagnostic> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^(float|int|[i]?vec[234]|color3) (\w+) ?(?:= ?([^{\[]*?))? ?(?:\bin ?[{\[]([^}\]]*)[}\]])? ?(?:step .*)?;?$",
        )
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
    let kind = found[1].replace("color3", "vec3");
    let name = found[2].to_owned();
    let count = kind.bytes().last().filter(u8::is_ascii_digit).map_or(1, |digit| usize::from(digit - b'0'));
    let given = numbers(3);
    let ends = numbers(4);
    // With no value it starts at the low end, which is one number or a vector.
    let start = if given.is_empty() { &ends[..ends.len() / 2] } else { &given[..] };
    let value: Vec<_> = (0..count).map(|index| start.get(index).or(start.last()).copied().unwrap_or(0.0)).collect();
    let [low, high] = [f64::min, f64::max].map(|pick| ends.iter().copied().reduce(pick));
    let hints = Hints {
        value: Some(value),
        range: low.zip(high).filter(|(low, high)| low < high && (high - low).is_finite()).map(Into::into),
        color: (&found[1] == "color3").then_some(true),
        ..Hints::default()
    };
    let code = format!("uniform {kind} {name};");
    Ok((code, UniformDeclaration { name, span, length: None, comment: None, hints: Some(hints) }))
}

//! A small file of each dialect, whose picture is one flat colour on its left half.

/// Each dialect's name and files. The first is opened, and the last has `@COLOR@` for a `vec3` and `@CODE@` for
/// functions.
pub const DIALECTS: [(&str, &[(&str, &str)]); 9] = [
    ("GLSL", &[("a.frag", PLAIN)]),
    (
        "Shadertoy",
        &[(
            "a.glsl",
            "@CODE@\nvoid mainImage(out vec4 c, in vec2 p) {\n    c = vec4(p.x < 0.5 * iResolution.x ? @COLOR@ : vec3(shade(p)), 1.0);\n}\n",
        )],
    ),
    ("Shadertoy JSON", &[("a.json", JSON)]),
    ("glslViewer", &[("a.frag", VIEWER)]),
    ("GLSL Sandbox", &[("a.frag", SANDBOX)]),
    ("ISF", &[("a.fs", ISF)]),
    ("Bonzomatic", &[("a.glsl", BONZOMATIC)]),
    ("SHADERed", &[("a.sprj", SPRJ), ("a.vert", VERTEX), ("a.frag", PLAIN)]),
    ("HLSL", &[("a.toml", "[[pass]]\nfragment = \"a.hlsl\"\n"), ("a.hlsl", HLSL)]),
];

/// So many lines of functions, and then `float shade(vec2)`. As of a library, it uses one in ten.
pub fn code(lines: usize) -> String {
    let function = |index: usize| {
        let (scale, slope) = (3 + index % 7, 1 + index % 9);
        format!(
            "float f{index}(vec2 p, float a) {{\n    a = a * 0.{scale} + p.y * 0.01;\n    a += p.x * 0.00{slope};\n    return fract(a);\n}}\n"
        )
    };
    let calls: String = (0..lines / 5).step_by(10).map(|index| format!("a = f{index}(p, a); ")).collect();
    (0..lines / 5).map(function).collect::<String>()
        + &format!("float shade(vec2 p) {{ float a = 0.0; {calls}return 0.2 * a; }}\n")
}

/// `text` is that of the file `name`.
pub fn fill(name: &str, text: &str, color: &str, code: &str) -> String {
    let code = if name.ends_with(".json") { code.replace('\n', "\\n") } else { code.into() };
    text.replace("@CODE@", &code).replace("@COLOR@", color)
}

pub const PLAIN: &str = "#version 330 core
uniform vec2 u_resolution;
out vec4 outColor;
@CODE@
void main() {
    outColor = vec4(gl_FragCoord.x < 0.5 * u_resolution.x ? @COLOR@ : vec3(shade(gl_FragCoord.xy)), 1.0);
}
";

const JSON: &str = r#"{"Shader": {"info": {"id": "abc", "name": "Sample"}, "renderpass": [
{"type": "common", "name": "Common", "inputs": [], "outputs": [], "code": "@CODE@"},
{"type": "image", "name": "Image", "outputs": [{"id": 37}],
 "inputs": [{"channel": 0, "ctype": "keyboard", "id": 33, "sampler": {"filter": "nearest", "wrap": "clamp", "vflip": "true"}}],
 "code": "void mainImage(out vec4 c, vec2 p) {\n c = vec4(p.x < 0.5 * iResolution.x ? @COLOR@ : vec3(shade(p)), 1);\n}"}]}}
"#;

const VIEWER: &str = "#ifdef GL_ES
precision mediump float;
#endif
uniform vec2 u_resolution;
varying vec2 v_texcoord;
@CODE@
void main() {
    gl_FragColor = vec4(v_texcoord.x < 0.5 ? @COLOR@ : vec3(shade(v_texcoord * u_resolution)), 1.0);
}
";

const SANDBOX: &str = "precision highp float;
uniform vec2 resolution;
varying vec2 surfacePosition;
@CODE@
void main(void) {
    gl_FragColor = vec4(gl_FragCoord.x < 0.5 * resolution.x ? @COLOR@ : vec3(shade(surfacePosition)), 1.0);
}
";

const ISF: &str = r#"/*{ "INPUTS": [{ "NAME": "edge", "TYPE": "float", "DEFAULT": 0.5, "MAX": 1 }], "PASSES": [{}] }*/
@CODE@
void main() {
    gl_FragColor = vec4(isf_FragNormCoord.x < edge ? @COLOR@ : vec3(shade(gl_FragCoord.xy)), 1.0);
}
"#;

const BONZOMATIC: &str = "#version 410 core
uniform float fGlobalTime;
uniform vec2 v2Resolution;
uniform sampler1D texFFT;
layout(location = 0) out vec4 out_color;
@CODE@
void main(void) {
    out_color = vec4(gl_FragCoord.x < 0.5 * v2Resolution.x ? @COLOR@ : vec3(shade(gl_FragCoord.xy)), 1.0);
}
";

const SPRJ: &str = r#"<?xml version="1.0"?>
<project version="2"><pipeline><pass name="Flat" type="shader">
<shader type="vs" path="a.vert"/><shader type="ps" path="a.frag"/>
<items><item name="Quad" type="geometry"><type>ScreenQuadNDC</type></item></items>
<variables><variable type="float2" name="u_resolution" system="ViewportSize"/></variables>
</pass></pipeline></project>
"#;

const VERTEX: &str =
    "#version 330\nlayout(location = 0) in vec2 place;\nvoid main() { gl_Position = vec4(place, 0, 1); }\n";

const HLSL: &str = "#define vec2 float2
#define vec3 float3
#define fract frac
cbuffer Frame { float2 uResolution; };
@CODE@
float4 main(float4 place : SV_POSITION) : SV_TARGET {
    return float4(place.x < 0.5 * uResolution.x ? @COLOR@ : shade(place.xy).xxx, 1.0);
}
";

//! The rules of Shadertoy, of its VS Code extension and of Ghostty.

use serde_json::Value;

use crate::dialects::{fifth, main_image, pass, shadertoy};
use crate::folder::*;
use crate::running::Running;

fn site(passes: &[Value]) -> Folder {
    Folder::with(&[("a.json", &shadertoy("a", passes).to_string())])
}

fn bare(lines: &str, color: &str) -> Folder {
    Folder::with(&[("a.glsl", &format!("{lines}\n{}", main_image(color)))])
}

/// Six frames at 30 a second, whose red is 10 times their number.
pub fn paint_frames(folder: &Folder) {
    for frame in 0..6 {
        folder.paint(&format!("frame-{frame}.png"), (3, 2), |_, _| [10 * frame, 0, 0, 255]);
    }
}

/// A WAV file of 0.3 seconds that stays at half of full scale.
pub fn write_sound(folder: &Folder, name: &str) {
    let samples = 16384i16.to_le_bytes().repeat(13230);
    let length = samples.len() as u32;
    let format = [16, 0x0001_0001, 44100, 88200, 0x0010_0002u32].map(u32::to_le_bytes).concat();
    let parts: [&[u8]; 7] =
        [b"RIFF", &(36 + length).to_le_bytes(), b"WAVEfmt ", &format, b"data", &length.to_le_bytes(), &samples];
    folder.write(name, parts.concat());
}

#[test]
fn each_host_defines_its_macros() {
    let code = format!(
        "#if HW_PERFORMANCE == 1\n#define FAST 1\n#else\n#define FAST 0\n#endif\n\
         #ifdef SHADER_TOY\n#define EDITOR 1\n#else\n#define EDITOR 0\n#endif\n{}",
        main_image("FAST, EDITOR, CURSORSTYLE_BAR == 2, 1")
    );
    let folder = site(&[pass("image", 37, &code, &[])]);
    folder.write("a.glsl", &code);
    folder.write("p.toml", "[[pass]]\nfragment = 'a.glsl'");
    assert_eq!(["a.json", "a.glsl", "p.toml"].map(|file| folder.color(&[file])), [[255, 0, 255], [255; 3], [255; 3]]);
}

#[test]
fn the_channel_structs_have_their_four_members() {
    let color =
        "texture(iCh0.sampler, p).g, (iCh0.size.x + iCh1.size.x + iCh0.time) / 255., iCh0.loaded - iCh1.loaded, 1";
    let folder = site(&[pass("image", 37, &main_image(color), &[(0, "texture", 5)])]);
    folder.write("a.glsl", main_image(color));
    folder.write("media/note", "");
    folder.paint("media/own.png", (7, 1), |_, _| opaque(GREEN));
    assert_eq!(fifth(&folder, &["a.json"]), [GREEN[1], 7, 255]);
    assert_eq!(fifth(&folder, &["a.glsl", "media/own.png"]), [GREEN[1], 7, 255]);
}

#[test]
fn a_failed_assertion_colours_its_pixel() {
    let code = "void mainImage(out vec4 c, vec2 p) { c = vec4(.2); st_assert(p.x > 1.); st_assert(p.x < 3., 2); }";
    let picture = Folder::with(&[("a.glsl", code)]).render(&["a.glsl", "--size", "4x1"]);
    assert_eq!(picture.pixels(), [[255, 0, 0], [51; 3], [51; 3], [0, 0, 255]]);
}

#[test]
fn a_discarded_pixel_keeps_its_value() {
    let once =
        "#define SKIP discard\nvoid mainImage(out vec4 c, vec2 p) { if (iFrame > 1) SKIP; c = vec4(0, 1, 0, 1); }";
    let reader = main_image("texture(iChannel0, p)");
    let buffer = site(&[pass("image", 37, &reader, &[(0, "buffer", 257)]), pass("buffer", 257, once, &[])]);
    assert_eq!(fifth(&buffer, &["a.json"]), [0, 255, 0]);
    assert_eq!(fifth(&site(&[pass("image", 37, once, &[])]), &["a.json"]), [0, 255, 0]);
    let files = bare("#iChannel0 'b.glsl'", "texture(iChannel0, p)");
    files.write("b.glsl", once);
    assert_eq!(fifth(&files, &["a.glsl"]), [0, 255, 0]);
}

#[test]
fn a_channels_time_is_its_place_in_its_own_clip() {
    let lines = "#iChannel0 \"file://frame-%d.png\"\n#iChannel1 \"a.wav\"\n#iChannel2 \"frame-0.png\"";
    let folder = bare(lines, "iChannelTime[0], iChannelTime[1], iChannelTime[2] + texture(iChannel0, p).r, 1");
    paint_frames(&folder);
    write_sound(&folder, "a.wav");
    assert_near(folder.color(&["a.glsl", "--time", "1.11"]), bytes([0.11, 0.21, 30.0 / 255.0]));
    folder.write("b.glsl", main_image("iChannelTime[0]"));
    assert_near(folder.color(&["b.glsl", "a.wav", "--time", "1.11"]), bytes([0.21; 3]));
    let project = "size = [1, 1]\n[texture.song]\nfile = 'a.wav'\n[[pass]]\nfragment = 'b.glsl'\nuniforms = { iChannel0 = 'song' }";
    assert_near(folder.draw(project, &["--time", "1.11"]).pixel(0, 0), bytes([0.21; 3]));
}

#[test]
fn a_missing_video_still_keeps_time() {
    let folder = site(&[pass("image", 37, &main_image("iChannelTime[1] / 5."), &[(1, "video", 5)])]);
    assert_eq!(fifth(&folder, &["a.json"]), [51; 3]);
}

#[test]
fn the_two_filters_are_separate() {
    // Black and white pixels, read 0.3 of the way from the first centre to the second: enlarged, shrunk, and at level 1.
    let color = "textureLod(iChannel0, vec2(.4), -1.).r, textureLod(iChannel0, vec2(.4), .4).r, textureLod(iChannel0, vec2(.4), 1.).r, 1";
    let cases = [
        ("NearestMipMapNearest", "Nearest", [0, 0, 128]),
        ("Nearest", "Linear", [77, 0, 0]),
        ("Linear", "Nearest", [0, 77, 77]),
        ("LinearMipMapLinear", "Nearest", [0, 97, 128]),
        ("NearestMipMapLinear", "Nearest", [0, 51, 128]),
        ("LinearMipMapNearest", "Nearest", [0, 77, 128]),
    ];
    for (min, mag, expected) in cases {
        let folder =
            bare(&format!("#iChannel0 'a.png'\n#iChannel0::MagFilter '{mag}'\n#iChannel0::MinFilter \"{min}\""), color);
        folder.paint("a.png", (2, 1), |x, _| opaque([255 * x as u8; 3]));
        assert_near(folder.color(&["a.glsl"]), expected);
    }
}

#[test]
fn the_sites_sound_is_red_and_the_extensions_is_grey() {
    let wave = "texelFetch(iChannel0, ivec2(0, 1), 0)";
    let mut image = pass("image", 37, &main_image(wave), &[(0, "music", 5)]);
    image["inputs"][0]["src"] = "/media/a/song.wav".into();
    let folder = site(&[image]);
    write_sound(&folder, "media/song.wav");
    folder.write("a.glsl", main_image(wave));
    folder.write("b.glsl", format!("#iChannel0 \"media/song.wav\"\n{}", main_image(wave)));
    assert_near(fifth(&folder, &["a.json"]), [192, 0, 0]);
    assert_near(fifth(&folder, &["a.glsl", "media/song.wav"]), [192, 0, 0]);
    assert_near(fifth(&folder, &["b.glsl"]), [192; 3]);
}

#[test]
fn the_sites_keyboard_is_red() {
    let code = main_image("texelFetch(iChannel0, ivec2(65, 2), 0) * .8 + .2");
    let running = Running::open(site(&[pass("image", 37, &code, &[(0, "keyboard", 5)])]), &["a.json"]);
    running.shows([51; 3]);
    running.key("a");
    running.shows([255, 51, 51]);
}

#[test]
fn the_extension_sees_a_key_released() {
    let color = "texture(iChannel0, p).r + float(isKeyReleased(Key_A)) * .4, isKeyDown(Key_Numpad0), .2, 1";
    let running = Running::open(bare("#iKeyboard\n#iChannel0 \"self\"", color), &["a.glsl"]);
    running.shows([0, 0, 51]);
    running.key("a");
    running.shows([102, 0, 51]);
}

#[test]
fn a_control_takes_either_brackets_and_starts_at_its_low_end() {
    let lines = "#iUniform float a = 0.2 in [0, 1]\n#iUniform vec2 b in { vec2(0.4, 0.6), vec2(1.0, 1.0) }\n#iVertex \"default\"";
    assert_eq!(bare(lines, "a, b, 1").color(&["a.glsl"]), [51, 102, 153]);
}

#[test]
fn code_may_define_the_texture_functions_of_webgl_1() {
    let folder = bare("vec4 texture2D(sampler2D s, vec2 p) { return texture(s, p).grba; }", "texture2D(iChannel0, p)");
    folder.paint("a.png", (1, 1), |_, _| opaque([10, 20, 30]));
    assert_eq!(folder.color(&["a.glsl", "a.png"]), [20, 10, 30]);
}

#[test]
fn ghosttys_uniforms_are_controls() {
    let folder = bare("", "iCurrentCursor.z / 255., float(iFocus) - iTimeCursorChange, iPalette[17].b, 1");
    assert_eq!(folder.color(&["a.glsl"]), [10, 255, 95]);
    assert_eq!(folder.color(&["a.glsl", "--set", "iTimeCursorChange=0.6"]), [10, 102, 95]);
}

#[test]
fn ghosttys_code_may_use_glsl_430() {
    let folder = bare("const vec2[2] STEPS = { vec2(0), vec2(.2, .4) };", "STEPS[1], fma(iTime, 0., .6), 1");
    assert_eq!(folder.color(&["a.glsl"]), [51, 102, 153]);
}

#[test]
fn a_gltf_sampler_has_two_filters_too() {
    let model = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0, "sampler": 0 }], "images": [{ "uri": "a.png" }],
        "samplers": [{ "magFilter": 9728, "minFilter": 9987 }],
        "buffers": [{ "uri": "a.bin", "byteLength": 36 }], "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC2" }] }"#;
    let color = "textureLod(uTexture, vec2(.4), -1.).r, textureLod(uTexture, vec2(.4), 1.).r, 1";
    let folder = Folder::with(&[("a.gltf", model), ("a.frag", &shader("uniform sampler2D uTexture;", color))]);
    folder.write("a.bin", [-1f32, -1., 0., 1., -1., 0., 0., 1., 0.].map(f32::to_le_bytes).concat());
    folder.paint("a.png", (2, 1), |x, _| opaque([255 * x as u8; 3]));
    let project =
        "size = [9, 9]\n[mesh.a]\nkind = 'model'\nfile = 'a.gltf'\n[[pass]]\ndraw = ['a']\nfragment = 'a.frag'";
    assert_near(folder.draw(project, &[]).pixel(4, 4), [0, 128, 255]);
}

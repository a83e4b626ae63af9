//! A page's `pixels` are those of `render`.

use std::process::Command;

use serde_json::json;
use shaderpad::project::preset::PRESETS;

use super::browser::Page;
use crate::folder::*;
use crate::harness::samples;
use crate::model_kit::{Glb, rectangle, show, texture};

fn sampling(declarations: &str, color: &str) -> String {
    shader(&format!("in vec2 vUv; {declarations}"), color)
}

const BEYOND_WEBGL: [&str; 3] = ["normals", "particles", "tessellation"];

#[test]
fn presets_beyond_webgl_are_refused() {
    let folder = Folder::with(&[]);
    for name in BEYOND_WEBGL {
        let outcome = folder.run(&["convert", &preset(name), "-o", "refused.html"]);
        assert!(outcome.status == 1 && outcome.stderr.contains("WebGL 2 has no"), "{name}: {}", outcome.stderr);
    }
}

#[test]
fn each_preset_that_webgl_can_express_matches() {
    let folder = Folder::with(&[]);
    for name in PRESETS.iter().map(|preset| preset.name).filter(|name| !BEYOND_WEBGL.contains(name)) {
        // At this size, their details are smaller than a pixel.
        let outliers = if ["ripples", "terrain"].contains(&name) { 0.15 } else { 0.03 };
        Page::of(&folder, &[&preset(name)]).assert_matches_within([96, 54], 0.1, outliers);
    }
}

#[test]
fn each_dialect_matches() {
    for (_, files) in samples::DIALECTS {
        let folder = Folder::with(&[]);
        for (name, text) in files {
            folder.write(name, samples::fill(name, text, "vec3(0.8, 0.4, 0.2)", &samples::code(10)));
        }
        let page = Page::of(&folder, &[files[0].0]);
        let drawn =
            page.evaluate(super::SWIFTSHADER, "[...await shaderpad.pixels({ size: [4, 1], time: 0.1 })].slice(0, 3)");
        assert_near(serde_json::from_value(drawn).unwrap(), page.render([4, 1], 0.1).pixel(0, 0));
    }
}

#[test]
fn desktop_glsl_blocks_expressions_and_keyframes_match() {
    let code = "#version 330 core
        struct Light { vec3 color; float gains[2]; };
        uniform Light uLight;
        uniform Look { vec2 shift; mat2x3 tint; float weights[3]; bool on; } look;
        layout(std140) uniform Fed { vec4 fed; };
        uniform float uKeyed, uFormula, texture, a__b = 0.25;
        uniform vec3 uTurned; uniform ivec2 uCount; uniform uint uBits; uniform vec4 uDate;
        in vec2 vUv; out vec4 color;
        float half_way = uKeyed / 2;
        void main() {
            vec3 all[8] = vec3[](uLight.color * uLight.gains[1], look.tint * look.shift, vec3(look.weights[2], look.on, 0),
                fed.rgb, vec3(half_way, uFormula, texture + a__b), uTurned, vec3(uCount, uBits) / 10, uDate.xzw / vec3(4000, 2, 2));
            color = vec4(all[int(vUv.x * 8)] * (1 + int(vUv.y * 2)) / 2, 1);
        }";
    let project = "buffer.Fed.data = [0.1, 0.5, 0.9, 1]
        [uniforms]
        'uLight.color' = [1, 0.5, 0.25]
        'uLight.gains' = [0, 0.8]
        'look.shift' = [0.5, 0.25]
        'look.tint' = [1, 0.5, 0, 0, 1, 2]
        'look.weights' = [0, 0, 0.7]
        'look.on' = true
        uKeyed = { keyframes = [[0, 0], [0.4, 2], [0.5, 1]], ease = 'smooth', loop = true }
        uFormula = 'smoothstep(0, 3, time ^ 2 + 1) * (resolution.x > 40 ? 1 : 0) - round(-0.5) / 4'
        uTurned = 'inverse(mat3(2, 0, 1, 0, 4, 0, 0, 1, 2)) * vec3(1, 2, fract(time) + 1)'
        texture = 0.5
        uCount = [3, 7]
        uBits = 9
        [[pass]]
        fragment = 'a.frag'";
    Page::of_project(&Folder::with(&[("a.frag", code)]), project).assert_matches(0.75);
}

#[test]
fn labels_and_array_lengths_that_the_desktop_works_out_match() {
    let declarations = "uniform float levels[] = float[](0.2, 0.6);
        float at(uint x) { switch (x) { case 0: return levels[0]; case 1u: return levels[1]; default: return 1; } }";
    let folder =
        Folder::with(&[("a.frag", &sampling(declarations, "vec3(at(uint(vUv.x * 3)))").replace("330", "450"))]);
    Page::of(&folder, &["a.frag"]).assert_matches(0.0);
}

#[test]
fn a_keyframed_camera_and_placement_loop_with_the_duration() {
    let project = "duration = 1.5
        target.scene = {}
        [camera.main]
        eye = { keyframes = [[0, [4, 0, 0]], [1, [0, 2, 4]], [2, [-4, 0, 0]]], ease = 'spline' }
        fov = { keyframes = [[0, 30], [1, 70]] }
        [mesh.box]
        kind = 'cube'
        rotation = { keyframes = [[0, [0, 0, 0]], [2, [90, 0, 45]]] }
        [[pass]]\ndraw = ['box']\ntarget = 'scene'\n[[pass]]\nfragment = 'show.frag'";
    let folder = Folder::with(&[("show.frag", &sampling("uniform sampler2D scene;", "texture(scene, vUv).rgb"))]);
    Page::of_project(&folder, project).assert_matches(2.2);
}

#[test]
fn targets_of_each_kind_match() {
    let folder = Folder::with(&[
        ("cube.frag", &shader("in vec3 vDirection;", "abs(normalize(vDirection))")),
        ("layers.frag", &sampling("uniform int uLayer;", "vec3(vUv, uLayer / 3.0)")),
        (
            "two.frag",
            "#version 330 core\nin vec2 vUv; out uvec4 count; out vec4 glow;\nvoid main() { count = uvec4(vUv * 9, 0, 0); glow = vec4(vUv * 4, 0, 1); }",
        ),
        ("seed.frag", &sampling("", "vec3(vUv, 0)")),
        (
            "step.frag",
            &sampling(
                "uniform sampler2D state; uniform int uIteration;",
                "texture(state, vUv).gbr * 0.99 + 0.001 * uIteration",
            ),
        ),
        (
            "show.frag",
            &sampling(
                "uniform samplerCube sky; uniform sampler3D fog; uniform usampler2D count; uniform sampler2D glow, state, depth; uniform vec2 uSize;",
                "vec3[](texture(sky, vec3(vUv - 0.5, 0.3)).rgb, texture(fog, vUv.yxy).rgb, texture(count, vUv).rgb / 9.0, textureLod(glow, vUv, 2).rgb / 4,\
             texture(state, vUv).rgb, vec3(uSize / 32, 0), texture(depth, vUv.yx).rrr)[int(gl_FragCoord.x) % 7]",
            ),
        ),
    ]);
    let project = "uniforms = { uSize = 'state.size', uDivisor = 3 }
        mesh.ball.kind = 'sphere'
        camera.main = { eye = [0, 0, 3], near = 1.5, far = 4 }
        [target]
        sky = { kind = 'cube', size = 16 }
        fog = { size = [4, 4, 4], format = 'srgb8' }
        count = { format = 'rg16ui' }
        glow = { format = 'rgba16f', filter = 'mipmap' }
        state = { format = 'rgba32f', width = 'floor(width / $uDivisor)', height = 'max(height / 2, 1)' }
        depth = { format = 'depth32f', size = [24, 24] }
        [[pass]]\nfragment = 'cube.frag'\ntarget = 'sky'
        [[pass]]\nfragment = 'layers.frag'\ntarget = 'fog'
        [[pass]]\nfragment = 'two.frag'\ntarget = ['count', 'glow']
        [[pass]]\nfragment = 'seed.frag'\ntarget = 'state'\nonce = true
        [[pass]]\nfragment = 'step.frag'\ntarget = 'state'\nrepeat = 2
        [[pass]]\ndraw = ['ball']\ntarget = 'depth'
        [[pass]]\nfragment = 'show.frag'";
    Page::of_project(&folder, project).assert_matches(0.1);
}

#[test]
fn a_1d_target_becomes_one_row() {
    let declarations = "uniform sampler1D line; float at(sampler1D own, float x) { return texture(own, x).r; }";
    let color = "vec3(at(line, texture(line, vUv.x).r), texelFetch(line, int(vUv.y * textureSize(line, 0)), 0).r, 0)";
    let folder =
        Folder::with(&[("ramp.frag", &sampling("", "vUv.xxx * vUv.x")), ("a.frag", &sampling(declarations, color))]);
    let project = "target.line = { kind = '1d', size = 8 }
        [[pass]]\nfragment = 'ramp.frag'\ntarget = 'line'\n[[pass]]\nfragment = 'a.frag'";
    Page::of_project(&folder, project).assert_matches(0.0);
}

#[test]
fn render_state_and_vertex_formats_match() {
    let folder = Folder::with(&[
        ("half.frag", &shader4("in vec2 vUv;", "vec4(vUv, 1, 0.5)")),
        (
            "own.vert",
            "#version 330 core\nin vec2 aPosition; in int aSide; in mat2 aTurn; out vec2 vUv;\nvoid main() { vUv = vec2(aSide) / 4; gl_Position = vec4(aTurn * aPosition, 0, 1); }",
        ),
    ]);
    let project = "mesh.box = { kind = 'cube', scale = [-1, 1, 1], rotation = [10, 20, 30] }
        [mesh.fan]
        kind = 'vertices'
        topology = 'triangle_fan'
        layout = [{ name = 'aSide', type = 'u8' }, { name = 'aPosition', type = 'f16', count = 2 }]
        data = [[1, 0, 0], [2, 0.9, 0], [3, 0.9, 0.9], [4, 0, 0.9]]
        [[mesh.fan.buffer]]
        per = 'instance'
        layout = [{ name = 'aTurn', count = 4 }]
        data = [[1, 0, 0, 1], [-0.5, 0, 0, -1]]
        [[pass]]\ndraw = ['fan']\nvertex = 'own.vert'\nfragment = 'half.frag'\nclear = [0.2, 0, 0, 0.5]
        [[pass]]\ndraw = ['box']\ncolor_write = false\nstencil = { pass = 'replace' }
        [[pass]]\nfragment = 'half.frag'\nstencil = { func = 'equal' }\nblend = { src = 'dst_alpha', dst = 'src_alpha' }
        [[pass]]\ndraw = ['box']\nwireframe = true\ndepth = false";
    Page::of_project(&folder, project).assert_matches_within([96, 64], 0.0, 0.03);
}

#[test]
fn images_of_each_format_match() {
    let names = ["png", "jpg", "webp", "tga", "deep", "turned", "flipped"];
    let each = names.map(|name| format!("(texture({name}, vUv).rgb + texture({name}, vUv).a) / 2")).join(", ");
    let declarations = format!("uniform sampler2D {}; uniform samplerCube faces;", names.join(", "));
    let color = format!("vec3[]({each}, texture(faces, vec3(vUv - 0.5, 1)).rgb)[int(gl_FragCoord.x) % 8]");
    let folder = Folder::with(&[("a.frag", &sampling(&declarations, &color))]);
    // The colours of clear pixels must survive.
    let image = image::DynamicImage::from(image::RgbaImage::from_fn(16, 16, |x, y| {
        [16 * x, 8 * y, 100, y * y].map(|value| value as u8).into()
    }));
    ["a.png", "a.webp", "a.tga"].into_iter().for_each(|name| image.save(folder.path(name)).unwrap());
    image.to_rgba16().save(folder.path("deep.png")).unwrap();
    image.to_rgb8().save(folder.path("a.jpg")).unwrap();
    let jpeg = std::fs::read(folder.path("a.jpg")).unwrap();
    let quarter_turn = b"\xff\xe1\0\x22Exif\0\0II\x2a\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    folder.write("turned.jpg", [&jpeg[..2], quarter_turn, &jpeg[2..]].concat());
    let project = "[texture]
        png = { file = 'a.png', srgb = true }
        jpg.file = 'a.jpg'
        webp = { file = 'a.webp', filter = 'mipmap' }
        tga.file = 'a.tga'
        deep.file = 'deep.png'
        turned.file = 'turned.jpg'
        flipped = { file = 'a.png', flip = true }
        faces = { kind = 'cube', files = ['a.png', 'a.png', 'a.png', 'a.png', 'a.png', 'a.png'] }
        [[pass]]\nfragment = 'a.frag'";
    Page::of_project(&folder, project).assert_matches(0.0);
}

#[test]
fn videos_animations_and_sounds_match() {
    let declarations = "uniform sampler2D film, lossless, gif, numbered, song, bins; uniform vec3 uFacts, uRhythm;";
    let each = "texture(film, vUv).rgb, texture(lossless, vUv).rgb, texture(gif, vUv).rgb, texture(numbered, vUv).rgb, \
        texture(song, vec2(vUv.y / 8, 0)).rgb, texture(bins, vec2(vUv.y / 16, 0.5)).rgb, uFacts, uRhythm";
    let folder =
        Folder::with(&[("a.frag", &sampling(declarations, &format!("vec3[]({each})[int(gl_FragCoord.x) % 8]")))]);
    let frames = "color=s=32x32:r=10:d=1,geq=lum=40+N*12+Y*2:cb=128:cr=128";
    let tone = "aevalsrc=sin(2*PI*(300+200*t)*t)/4:d=1:s=32000";
    for (source, output) in [
        (frames, "-pix_fmt yuv420p film.mp4"),
        (frames, "-c:v ffv1 lossless.mkv"),
        (frames, "a.gif"),
        (frames, "frame-%d.png"),
        (tone, "song.flac"),
        (tone, "song.wav"),
    ] {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", source]).args(output.split(' ')).current_dir(folder.path(""));
        assert!(ffmpeg.status().unwrap().success());
    }
    let project = "uniforms.uFacts = ['film.time', 'gif.frame / gif.frames', 'song.volume * 4']
        uniforms.uRhythm = ['song.bass', 'song.middle', 'song.beat']
        [texture]
        film.file = 'film.mp4'
        lossless.file = 'lossless.mkv'
        gif.file = 'a.gif'
        numbered = { file = 'frame-%d.png', fps = 5 }
        song.file = 'song.flac'
        bins = { file = 'song.wav', spectrum = 'linear' }
        [[pass]]\nfragment = 'a.frag'";
    Page::of_project(&folder, project).assert_matches(1.7);
}

#[test]
fn sounds_of_each_format_match_and_lose_their_tags() {
    let kept = ["mp3", "aac", "m4a", "ogg", "opus", "flac"];
    let names = [&kept[..], &["mp2", "oga"]].concat();
    let each: Vec<_> = names.iter().map(|name| format!("texture({name}, vec2(vUv.y / 4, 0)).rgb")).collect();
    let color = format!("vec3[]({})[int(gl_FragCoord.x) % 8]", each.join(", "));
    let folder = Folder::with(&[("a.frag", &sampling(&format!("uniform sampler2D {};", names.join(", ")), &color))]);
    let mut project = String::new();
    for name in names {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", "aevalsrc=sin(2*PI*(300+2000*t)*t)/4:d=1:s=48000"]);
        ffmpeg.args(["-metadata", "title=/home/ada/song", "-write_id3v1", "1", "-write_apetag", "1"]);
        assert!(ffmpeg.arg(folder.path(&format!("a.{name}"))).status().unwrap().success());
        project += &format!("texture.{name}.file = 'a.{name}'\n");
    }
    let page = Page::of_project(&folder, &format!("{project}[[pass]]\nfragment = 'a.frag'"));
    page.assert_matches(0.7);
    let are_tagged = "JSON.parse(data.textContent).files.map((file) => atob(file).includes('/home/ada'))";
    assert_eq!(page.evaluate(super::SWIFTSHADER, are_tagged), json!(kept.map(|_| false)));
}

#[test]
fn poses_and_materials_match() {
    let declarations = "in vec3 vNormal; in vec4 vTangent; uniform float uRoughness; uniform Material { vec4 uBaseColor; }; uniform sampler2D uTexture;";
    let color = "vec4(uBaseColor.rgb * texture(uTexture, vUv).rgb / 2 + abs(vNormal + vTangent.yzx) * uRoughness / 2, uBaseColor.a)";
    let folder = Folder::with(&[("a.frag", &shader4(&format!("in vec2 vUv; {declarations}"), color))]);
    folder.paint("map.png", (8, 8), |x, y| [32 * x as u8, 32 * y as u8, 200, 255]);
    folder.write("skin.glb", crate::poses::stretching().bytes());

    let mut file = Glb::default();
    let map = texture(&mut file, "map.png", json!({}));
    let mut nodes = Vec::new();
    for (depth, color) in [(0.5, [1.0, 0.2, 0.2, 0.5]), (-0.5, [0.2, 1.0, 0.2, 0.7])] {
        let mut primitive = rectangle(&mut file, [1.0, 0.5]);
        let surface = json!({ "baseColorFactor": color, "baseColorTexture": map, "roughnessFactor": color[3] });
        primitive["material"] =
            file.add("materials", json!({ "pbrMetallicRoughness": surface, "alphaMode": "BLEND" })).into();
        primitive["targets"] =
            json!([{ "POSITION": file.floats(&[[0.0, -1.0, 0.0f32], [0.0; 3], [0.5; 3], [0.0; 3]]) }]);
        nodes.push(show(&mut file, primitive, json!({ "translation": [0, 0, depth] })));
    }
    let times = file.floats(&[0.0, 2.0f32]);
    let samplers = json!([
        { "input": times, "output": file.floats(&[[0.0, 0.0, 0.0, 1.0f32], [0.0, -0.6, 0.0, -0.8]]) },
        { "input": times, "output": file.floats(&[0.0, 0.0, 1.0, 0.5, 1.0, 0.0f32]), "interpolation": "CUBICSPLINE" },
    ]);
    let channels = json!([
        { "sampler": 0, "target": { "node": nodes[0], "path": "rotation" } },
        { "sampler": 1, "target": { "node": nodes[1], "path": "weights" } },
    ]);
    file.add("animations", json!({ "samplers": samplers, "channels": channels }));
    folder.write("cards.glb", file.bytes());
    let project = "mesh.skin = { kind = 'model', file = 'skin.glb', animation = 0, position = [-1.5, 0, 0] }
        mesh.cards = { kind = 'model', file = 'cards.glb', animation = 0 }
        [[pass]]\ndraw = ['skin', 'cards']\nfragment = 'a.frag'";
    Page::of_project(&folder, project).assert_matches_within([96, 64], 2.7, 0.03);
}

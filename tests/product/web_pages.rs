//! `convert` to a web page, which Chromium draws on both of its back ends.

mod browser;
mod interaction;
mod pictures;

use crate::folder::*;
use crate::running::Running;
use browser::{Page, SWIFTSHADER};

#[test]
fn what_webgl_lacks_is_refused_at_its_place_and_nothing_is_written() {
    let folder = Folder::with(&[
        ("red.frag", &flat(RED)),
        ("id.frag", &shader("", "vec3(gl_PrimitiveID)")),
        ("comma.frag", &shader("void f() {}", "(f(), vec3(1))")),
        ("camera.frag", &shader("uniform sampler2D me;", "texture(me, vec2(0.5)).rgb")),
        ("a.geom", "#version 330 core\nlayout(triangles) in; layout(points, max_vertices = 1) out;\nvoid main() {}"),
    ]);
    for (project, place, cause) in [
        ("[[pass]]\nfragment = 'red.frag'\ngeometry = 'a.geom'", "a.geom:1", "no geometry shaders"),
        ("[[pass]]\nfragment = 'comma.frag'", "comma.frag:4", "`,` between"),
        ("[[pass]]\nfragment = 'id.frag'", "id.frag:4", "gl_PrimitiveID"),
        ("texture.me.source = 'webcam'\n[[pass]]\nfragment = 'camera.frag'", "a.toml:1", "webcam"),
        ("[[pass]]\nfragment = 'red.frag'\nstencil = {}\nstencil_back = { reference = 2 }", "a.toml:", "back faces"),
    ] {
        folder.write("a.toml", project);
        let outcome = folder.run(&["convert", "a.toml", "-o", "a.html"]);
        let error = outcome.stderr.lines().find(|line| line.contains("error")).unwrap_or_default();
        assert!(outcome.status == 1 && error.starts_with(place) && error.contains(cause), "{}", outcome.stderr);
        assert!(!folder.path("a.html").exists());
    }
}

#[test]
fn code_that_only_a_browser_would_refuse_is_refused() {
    let nested = "struct A { float x; }; struct B { A a; }; struct C { B b; }; struct D { C c; }; struct E { D d; };";
    let long = format!("vec3({})", ["vUv.x"; 300].join(" + "));
    let long_name = "n".repeat(1025);
    for (declarations, color, cause) in [
        ("float a[]; float f() { a[2] = vUv.x; return a[2]; }", "vec3(f())", "arrays with no length"),
        ("void p() {} float f() { vUv.x > 0 ? p() : p(); return 1; }", "vec3(f())", "`?:` between"),
        ("uniform B { float x; } b[2];", "vec3(b[int(vUv.x)].x)", "a variable index"),
        ("out vec4 m[1]; float f() { m[int(vUv.x)] = vec4(1); return 1; }", "vec3(f())", "a variable index"),
        ("uniform sampler2D t;", "textureOffset(t, vUv, ivec2(0, 8), 1.0).rgb", "texel offsets"),
        (&format!("{nested} E e;"), "vec3(e.d.c.b.a.x = 1)", "nested more than four"),
        ("", &long, "expressions this long"),
        (&format!("float {long_name} = 1;"), &format!("vec3({long_name})"), "more than 1,024 characters"),
        ("", "vec3(ldexp(vUv.x, 1))", "it lacks `ldexp`"),
    ] {
        let code = shader(&format!("in vec2 vUv; {declarations}"), color).replace("330", "450");
        let project = "texture.t.source = 'noise'\n[[pass]]\nfragment = 'a.frag'";
        let folder = Folder::with(&[("a.frag", &code), ("a.toml", project)]);
        let outcome = folder.run(&["convert", "a.toml", "-o", "a.html"]);
        let error = outcome.stderr.lines().find(|line| line.contains("error")).unwrap_or_default();
        assert!(error.starts_with("a.frag:") && error.contains(cause), "{cause}: {}", outcome.stderr);
        assert!(!folder.path("a.html").exists());
    }
}

#[test]
fn names_and_comments_stay_text_and_no_path_is_given_away() {
    let attack = "</script><!--<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>";
    let code = format!(
        "// Copyright {attack}\n{}",
        shader("uniform float uGain; uniform sampler2D photo;", "vec3(uGain) * texture(photo, vec2(0)).rgb")
    );
    let project = format!(
        "texture.photo.file = 'photo.png'\n[[pass]]\nname = \"{attack}\"\nfragment = 'a.frag'\nuniforms.uGain = 0.5"
    );
    let folder = Folder::with(&[("a.frag", &code), ("a&amp;b.toml", &project)]);
    let secret = folder.path("scene.blend").display().to_string();
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("photo.png")).unwrap(), 1, 1);
    encoder.add_text_chunk("File".into(), secret.clone()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[200]).unwrap();

    let page = Page::of(&folder, &[&folder.path("a&amp;b.toml").display().to_string()]);
    let seen =
        page.evaluate(SWIFTSHADER, "[window.ran ?? 0, document.title, document.querySelector('aside').textContent]");
    assert_eq!((&seen[0], &seen[1]), (&0.into(), &"a&amp;b".into()));
    assert_eq!(seen[2].as_str().unwrap().matches(attack).count(), 2, "{seen}");
    let stored = page.evaluate(SWIFTSHADER, "JSON.parse(data.textContent).files.map(atob).join()");
    let name = folder.path("").file_name().unwrap().to_string_lossy().into_owned();
    assert!(stored.as_str().unwrap().contains("IDAT") && !stored.as_str().unwrap().contains(&name));
    assert!(!folder.read("page.html").contains(&name));
}

#[test]
fn a_file_outside_the_project_needs_trust() {
    let folder = Folder::with(&[
        ("own/a.frag", &shader("uniform sampler2D photo;", "texture(photo, vec2(0)).rgb")),
        ("own/a.toml", "texture.photo.file = '../private.png'\n[[pass]]\nfragment = 'a.frag'"),
    ]);
    folder.paint("private.png", (1, 1), |_, _| opaque(RED));
    let outcome = folder.run(&["convert", "own/a.toml", "-o", "a.html"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("private.png") && !folder.path("a.html").exists());
    folder.succeed("convert own/a.toml -o a.html --trust private.png");
}

#[test]
fn a_plain_shaders_player_is_small_and_a_photo_keeps_its_compression() {
    let declarations =
        "// Copyright Ada\nuniform float uTime, uGain; uniform vec2 uResolution, uMouse; uniform vec3 uColor;";
    let folder = Folder::with(&[
        ("plain.frag", &shader(declarations, "uGain * uColor + vec3(uMouse / uResolution, uTime)")),
        ("photo.frag", &shader("uniform sampler2D photo; in vec2 vUv;", "texture(photo, vUv).rgb")),
        ("photo.toml", "size = [8, 8]\ntexture.photo.file = 'photo.jpg'\n[[pass]]\nfragment = 'photo.frag'"),
    ]);
    folder.succeed("convert plain.frag -o plain.html");
    let own = regex_lite::Regex::new(r#"base64,[^"]*|application/json">[^<]*"#).unwrap();
    let player = own.replace_all(&folder.read("plain.html"), "").len();
    assert!(player < 14_000, "{player}");

    let noisy = |x: u32, y: u32| image::Rgb([(x * y) as u8, (x * 7 + y) as u8, (y * y) as u8]);
    image::RgbImage::from_fn(512, 512, noisy).save(folder.path("photo.jpg")).unwrap();
    folder.succeed("convert photo.toml -o photo.html");
    let [photo, page] = ["photo.jpg", "photo.html"].map(|name| folder.path(name).metadata().unwrap().len());
    assert!(page < photo * 4 / 3 + 20_000, "{page} bytes for a photo of {photo}");
}

#[test]
fn the_window_shares_in_each_format_with_the_tuned_values() {
    let folder = Folder::with(&[(
        "a.frag",
        &shader("uniform float uGain; // value = 0.2, range = [0, 1]", "vec3(uGain, 0, 0)"),
    )]);
    let running = Running::open(folder, &["a.frag"]);
    running.drag_to_end("uGain slider");
    running.shows([255, 0, 0]);
    for (format, name) in [
        ("Web page", "a-001.html"),
        ("Shadertoy tab", "a-001.glsl"),
        ("Shadertoy JSON", "a-001.json"),
        ("Folder", "a-001"),
    ] {
        running.key("ctrl+e");
        ["Share", format].into_iter().for_each(|label| running.click_on(label));
        running.key("Return");
        running.prints(&format!("Saved {name}\n"));
    }
    for written in ["a-001.glsl", "a-001.json", "a-001"] {
        assert_eq!(running.folder.color(&[written]), [255, 0, 0], "{written}");
    }
    assert!(running.folder.read("a-001.html").contains(r#""name":"uGain","value":[1.0]"#));
}

#[test]
fn tuned_constants_are_shared_as_numbers_in_the_authors_code() {
    let code = "#define LEVEL 0.2\nconst vec2 BASE = vec2(0, 0.4);\nuniform float uBlue; // value = 0\n\
        void mainImage(out vec4 color, vec2 at) { color = vec4(BASE.x + LEVEL, BASE.y, uBlue, 1); }\n";
    let running = Running::open(Folder::with(&[("a.glsl", code)]), &["a.glsl"]);
    running.shows([51, 102, 0]);
    running.type_into("uBlue", "1");
    running.click_on("Unfold Constants");
    running.type_into("LEVEL", "0.8");
    running.shows([204, 102, 255]);
    for (format, name) in [("Web page", "a-001.html"), ("Shadertoy tab", "a-001.glsl")] {
        running.key("ctrl+e");
        ["Share", format].into_iter().for_each(|label| running.click_on(label));
        running.key("Return");
        running.prints(&format!("Saved {name}\n"));
        assert!(!running.folder.read(name).contains("shaderpad_constant"), "{name}");
    }
    let tab = running.folder.read("a-001.glsl");
    assert!(tab.starts_with("#define LEVEL 0.8\nconst vec2 BASE = vec2(0, 0.4);"), "{tab}");
    assert_eq!(running.folder.color(&["a-001.glsl"]), [204, 102, 255]);
    assert!(running.folder.read("a-001.html").contains(r#""name":"uBlue","value":[1.0]"#));
    assert_eq!(running.folder.read("a.glsl"), code);
}

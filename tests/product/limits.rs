//! Past each limit, the refusal is clear, and needs little memory and time.

use std::process::Command;

use crate::folder::*;

#[test]
fn what_is_too_large_is_refused_under_a_cap() {
    let each = |count: usize, line: &dyn Fn(usize) -> String| (1..=count).map(line).collect::<String>();
    let pass = |more: &str| format!("{more}\n[[pass]]\nfragment = 'a.frag'");
    let mesh = |keys: &str| pass(&format!("mesh.m = {{ {keys} }}"));
    let folder = Folder::with(&[("a.frag", &flat(RED)), ("0.glsl", &"float x;\n".repeat(100))]);
    (1..300).for_each(|n| folder.write(&format!("{n}.glsl"), format!("#include \"{}.glsl\"\n", n - 1).repeat(2)));
    folder.write("comment.glsl", "/".repeat(1 << 20));
    folder.write("huge.png", []);
    std::fs::File::options().write(true).open(folder.path("huge.png")).unwrap().set_len(3 << 30).unwrap();
    assert!(Command::new("mkfifo").arg(folder.path("pipe.png")).status().unwrap().success());
    for (name, text, cause) in [
        (
            "b.frag",
            shader(
                &format!("#define A0 1.0\n{}", each(40, &|n| format!("#define A{n} A{0}+A{0}\n", n - 1))),
                "vec3(A40)",
            ),
            "4000000 tokens",
        ),
        (
            "b.frag",
            shader("#define F(a) a+a", &format!("vec3({}1.0{})", "F(".repeat(40), ")".repeat(40))),
            "4000000 tokens",
        ),
        (
            "b.frag",
            shader(
                &format!(
                    "float f0(float x) {{ return x; }}{}",
                    each(30, &|n| format!("float f{n}(float x) {{ return f{0}(f{0}(x)); }}\n", n - 1))
                ),
                "vec3(f30(1.0))",
            ),
            "statements",
        ),
        (
            "b.frag",
            shader("uniform float u[100000000];", "vec3(u[9])"),
            "b.frag:2:15: error: an array may have at most",
        ),
        ("b.frag", shader("", &format!("vec3({}1{})", "(".repeat(50_000), ")".repeat(50_000))), "nests deeper"),
        ("b.frag", shader("#include \"299.glsl\"", "vec3(1)"), "200"),
        ("b.frag", shader("#include \"40.glsl\"", "vec3(1)"), "lines"),
        ("b.frag", shader("#include \"pipe.png\"", "vec3(1)"), "a pipe"),
        ("b.frag", " ".repeat(17 << 20), "16 MiB"),
        ("b.frag", "\n".repeat(1_000_000) + &flat(RED), "b.frag:1000001:1: error: with its includes"),
        ("b.frag", shader(&"#include \"comment.glsl\"\n".repeat(17), "vec3(1)"), "16 MiB"),
        ("b.frag", shader(&format!("#if {}1{}\n#endif", "(".repeat(257), ")".repeat(257)), "vec3(1)"), "limit of 256"),
        ("b.frag", shader("const int N = 1 << 10; float u[N * N + 1];", "vec3(u[9])"), "an array may have at most"),
        ("b.frag", shader("struct S { float a[0x800]; }; S u[1024];", "vec3(u[9].a[9])"), "an array may have at most"),
        ("b.toml", pass(&format!("x = {}{}", "[".repeat(9999), "]".repeat(9999))), "b.toml:1:"),
        ("b.toml", pass("").repeat(1001), "at most 1000 passes"),
        ("b.toml", pass(&each(10_001, &|n| format!("[target.t{n}]\n"))), "at most 10000"),
        ("b.toml", pass("size = [16385, 1]"), "16384"),
        ("b.toml", pass("target.t = { format = 'rgba32f', kind = 'array', size = [16384, 16384, 9] }"), "MiB"),
        ("b.toml", pass("texture.t.file = 'huge.png'"), "2048 MiB"),
        ("b.toml", pass("texture.t.file = 'pipe.png'"), "a pipe"),
        ("b.toml", pass("buffer.b.file = '/dev/zero'"), "a device"),
        ("b.toml", mesh("kind = 'sprites', sprite = [{ scatter.count = 8000001 }]"), "8000000"),
        ("b.toml", mesh("kind = 'sphere', segments = 2049"), "2048"),
        ("b.toml", mesh("kind = 'cube', segments = 2048"), "at most 10000000 vertices"),
        ("b.toml", mesh("kind = 'cube', segments = 1290"), "this makes 10000086"),
        ("b.toml", pass(&each(5000, &|n| format!("mesh.m{n}.kind = 'plane'\nmesh.s{n}.kind = 'torus'\n"))), "vertices"),
        ("b.toml", mesh("kind = 'points', count = 100000001"), "100000000"),
        ("b.toml", mesh("kind = 'cube', instances = 16000001"), "16000000"),
        (
            "b.toml",
            mesh(&format!("kind = 'sprites', sprite = [{}]", "{ frames = 16384 },".repeat(489))),
            "8000000 frames",
        ),
        ("b.toml", pass(&format!("target.t.width = '{}1'", "1+".repeat(150))), "300 characters"),
        ("b.toml", pass("target.t.scale = 16.5"), "16"),
        ("b.toml", pass("") + "\nrepeat = 100001", "100000"),
        ("b.toml", pass("buffer.b.bytes = 1073741825"), "1073741824"),
        (
            "b.toml",
            pass(&each(9999, &|n| format!("buffer.b{n}.bytes = 1073741824\n"))),
            "half of this machine's memory",
        ),
        ("b.sprj", format!("<project>{}</project>", "<a/>".repeat(200_001)), "limit of 200000"),
        ("b.toml", pass(&each(200, &|n| format!("mesh.m{n} = {{ kind = 'sphere', segments = 2048 }}\n"))), "vertices"),
    ] {
        folder.write(name, text);
        // The cap is on the processor's time, so a busy machine cannot fail this.
        let script = format!("ulimit -d 2000000 -t 60; LP_NUM_THREADS=1 exec {PROGRAM} check {name}");
        let output = Command::new("bash").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(1) && said.lines().next().unwrap().contains(cause),
            "{cause}: {said:.400}"
        );
    }
}

#[test]
fn text_at_each_limit_is_drawn() {
    let nested = format!("#if {}1{}\n#define C 0, 1, 0\n#endif", "1 + (".repeat(256), ")".repeat(256));
    for code in ["\n".repeat(999_996) + &shader("", "0, 1, 0"), shader(&nested, "C")] {
        assert_eq!(Folder::with(&[("a.frag", &code)]).color(&["a.frag"]), [0, 255, 0]);
    }
}

#[test]
fn targets_that_would_fill_the_memory_together_are_refused_before_any_is_made() {
    let targets: String = (0..9999).map(|n| format!("target.t{n}.format = 'rgba32f'\n")).collect();
    let folder =
        Folder::with(&[("a.frag", &flat(RED)), ("a.toml", &format!("{targets}[[pass]]\nfragment = 'a.frag'"))]);
    let script = format!("ulimit -d 2000000; LP_NUM_THREADS=1 exec {PROGRAM} render a.toml --size 8192x8192 -o a.png");
    let output = Command::new("bash").args(["-c", &script]).current_dir(folder.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.starts_with("a.toml:") && said.contains("half of this machine's memory"), "{said:.400}");
}

#[test]
fn groups_from_a_buffer_are_checked_before_each_dispatch() {
    let code = "layout(local_size_x = 1) in; buffer counts { uvec3 groups; }; void main() { groups.y = 4000000000u; }";
    let project = "buffer.counts = { type = 'u32', data = [1, 1, 1] }\n[[pass]]\ncompute = 'a.comp'\ngroups = 'counts'\nrepeat = 2";
    let outcome = Folder::with(&[("a.comp", code), ("a.toml", project)]).run(&["render", "a.toml", "-o", "a.png"]);
    assert!(
        outcome.status == 1 && outcome.stderr.contains("[1, 4000000000, 1] groups are more than"),
        "{}",
        outcome.stderr
    );
}

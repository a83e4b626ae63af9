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
        ("b.frag", shader("uniform float u[100000000];", "vec3(u[9])"), "b.frag:2:1: error: an array may have at most"),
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

//! Times edits of a folder of Shadertoy's shaders. Each is drawn whole, and then a band of it is painted over in a
//! colour that the edits change.

use std::path::Path;
use std::time::Duration;

use crate::floor::median;
use crate::harness::Save;
use crate::trial::{Edit, Trial, Versions};

const EDITS: [Edit; 3] = [Edit::Code, Edit::Number, Edit::Integer];

/// What another viewer needs before and after Shadertoy's code.
const HEADER: &str = "#version 330
uniform vec2 u_resolution;
uniform float u_time;
uniform float u_delta;
uniform int u_frame;
uniform vec4 u_date;
#define iResolution vec3(u_resolution, 1.0)
#define iTime u_time
#define iTimeDelta u_delta
#define iFrame u_frame
#define iDate u_date
#define iMouse vec4(0.0)
";
const FOOTER: &str = "out vec4 benchOut;\nvoid main() { mainImage(benchOut, gl_FragCoord.xy); }\n";

pub struct Viewer {
    pub command: Vec<String>,
    pub is_shaderpad: bool,
}

/// The shader as plain GLSL.
pub fn plain(code: &str, color: &str) -> String {
    [HEADER, &with_band(code, color), FOOTER].concat()
}

/// The name and the code of each shader in a folder.
pub fn shaders(folder: &Path) -> Vec<(String, String)> {
    let read = |file: std::fs::DirEntry| {
        let code = std::fs::read_to_string(file.path()).expect("cannot read the shader");
        (file.file_name().to_string_lossy().into_owned(), code)
    };
    let mut shaders: Vec<_> = folder.read_dir().expect("cannot read the folder").flatten().map(read).collect();
    shaders.sort();
    shaders
}

pub fn with_band(code: &str, color: &str) -> String {
    format!(
        "#define mainImage benchImage\n{code}\n#undef mainImage\n#define BENCH_COLOR {color}
void mainImage(out vec4 benchPixel, in vec2 benchPlace) {{
    benchImage(benchPixel, benchPlace);
    if (benchPlace.x < 256.0) benchPixel = vec4(BENCH_COLOR, 1.0);
}}\n"
    )
}

impl Viewer {
    /// The time of each save, or of the wait for it if it was missed. `None` if the viewer cannot show the shader.
    fn time(&self, code: &str, edit: Edit, saves: usize) -> Option<Vec<Duration>> {
        let complete = if self.is_shaderpad { with_band } else { plain };
        let code = code.to_owned();
        let mut versions = Versions::new(move |count, color| {
            vec![("shader.frag".into(), complete(&code, &edit.color(count, color)).into())]
        });
        let mut trial = Trial::try_start(&self.command, &mut versions, Duration::from_secs(5))?;
        trial.marks_saves = !self.is_shaderpad;
        Some((0..saves).map(|_| trial.reload(Save::InPlace).unwrap_or(Trial::MISSED_AFTER)).collect())
    }

    /// Other viewers treat every edit alike, so they are spared the third kind.
    fn edits(&self) -> &[Edit] {
        if self.is_shaderpad { &EDITS } else { &EDITS[..2] }
    }
}

/// A shader counts only if every viewer shows it.
pub fn run(folder: &Path, viewers: &[Viewer], saves: usize) {
    let columns: Vec<_> =
        viewers.iter().flat_map(|viewer| viewer.edits().iter().map(move |&edit| (viewer, edit))).collect();
    let print_row = |name: &str, cells: Vec<String>| {
        println!("{name:<16}{}", cells.iter().map(|cell| format!("{cell:>12.11}")).collect::<String>());
    };
    let print_medians = |name: &str, times: &[Vec<Duration>]| {
        print_row(name, times.iter().map(|times| format!("{:.1}", median(times.clone()))).collect());
    };
    print_row("median ms", columns.iter().map(|(viewer, _)| crate::name_of(&viewer.command)).collect());
    print_row("", columns.iter().map(|(_, edit)| format!("{edit:?}")).collect());
    let mut all = vec![Vec::new(); columns.len()];
    for (name, code) in shaders(folder) {
        let times: Option<Vec<_>> = columns.iter().map(|&(viewer, edit)| viewer.time(&code, edit, saves)).collect();
        let Some(times) = times else {
            println!("{name:<16}left out: a viewer does not show it");
            continue;
        };
        print_medians(&name, &times);
        all.iter_mut().zip(times).for_each(|(all, times)| all.extend(times));
    }
    print_medians("all saves", &all);
}

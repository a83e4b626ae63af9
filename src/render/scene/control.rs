//! The uniforms that the panel lists.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, suggestion};
use crate::glsl::{Opaque, Scalar, Type};
use crate::project::{Animated, Builtin, Entry, Hints, Project, Setting, Slot, Table, Track, Value};

/// A uniform, or a key of a mesh or a camera, that the user can tune.
#[derive(Clone, Debug)]
pub struct Control {
    pub slot: Slot,
    pub kind: Type,
    /// Its value until it is tuned. With keyframes, that at time 0.
    pub base: Value,
    /// Its keyframes until they are edited.
    pub track: Option<Track>,
    pub range: Option<[f64; 2]>,
    pub color: bool,
    /// Whether it is a button: true for one frame after each press, and never saved.
    pub momentary: bool,
    pub appearance: Appearance,
    /// What the project file says in its slot.
    pub written: Option<Setting>,
    pub precedence: Precedence,
    /// Whether `base` was computed rather than written by the user. A change of it then does not count as an edit.
    pub derived: bool,
    /// The passes that it feeds, if it is a uniform.
    pub passes: Vec<String>,
}

/// The keyframes of those controls that have any, by the control's index.
pub type Tracks = Arc<BTreeMap<usize, Track>>;

/// The values of all controls at one time.
#[derive(Clone, Copy)]
pub struct ValuesAt<'a> {
    pub values: &'a [Value],
    /// They take the place of their controls' values.
    pub tracks: &'a Tracks,
    pub time: f64,
}

impl ValuesAt<'_> {
    pub fn get(self, control: usize) -> [f64; 16] {
        match self.tracks.get(&control) {
            Some(track) => track.at(self.time),
            None => std::array::from_fn(|at| self.values[control].get(at).copied().unwrap_or(0.0)),
        }
    }
}

/// How the panel shows a control. Each hint here suits its type.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Appearance {
    /// The labels and the values of its dropdown, if it has one.
    pub options: Vec<(String, f64)>,
    pub group: Option<String>,
    /// Whether its slider is logarithmic.
    pub log: bool,
    /// Whether it is tuned as a unit vector.
    pub direction: bool,
    /// Whether it is a colour with a slider for its brightness.
    pub intensity: bool,
}

impl Appearance {
    pub fn of(hints: &Hints) -> Self {
        Self {
            options: hints.options.clone().map_or(Vec::new(), |options| options.0),
            group: hints.group.clone().filter(|group| !group.trim().is_empty()),
            log: hints.log == Some(true),
            direction: hints.direction == Some(true),
            intensity: hints.intensity == Some(true),
        }
    }

    /// What is wrong with these hints for a uniform of this type.
    pub fn mismatch(hints: &Hints, kind: Type) -> Option<&'static str> {
        let is_vector = |sizes: [usize; 2]| sizes.map(|rows| Type::vector(Scalar::Float, rows)).contains(&kind);
        if hints.options.is_some() && kind.components() > 1 {
            Some("`options` needs a single number")
        } else if hints.log == Some(true) && (kind.is_matrix() || kind.scalar == Scalar::Bool) {
            Some("`log` needs a number or a vector of numbers")
        } else if hints.direction == Some(true) && !is_vector([2, 3]) {
            Some("`direction` needs a vec2 or a vec3")
        } else if hints.intensity == Some(true) && !is_vector([3, 4]) {
            Some("`intensity` needs a vec3 or a vec4")
        } else {
            None
        }
    }
}

pub fn is_named_as_color(name: &str) -> bool {
    ["color", "colour", "tint", "albedo", "coldiffuse"].iter().any(|word| name.to_lowercase().contains(word))
}

/// Where a uniform's first value is given, and the values of lower rank that it overrides.
#[derive(Clone, Debug, Default)]
pub struct Precedence {
    /// `None` if the value is the shader's own initialiser, or zero.
    pub winner: Option<Entry>,
    pub overridden: Vec<Value>,
}

/// Where a uniform of the user's shaders gets its value.
#[derive(Clone, Debug)]
pub struct UniformSource {
    /// Where another source for it would be saved.
    pub slot: Slot,
    pub kind: Type,
    pub opaque: Option<Opaque>,
    /// The source, the resource or the expression, as a project would name it. `None` if there is no such text.
    pub text: Option<String>,
    /// What the project file says in its slot.
    pub written: Option<Setting>,
    /// Whether it is a sampler with no texture.
    pub is_placeholder: bool,
    /// An index into the pipeline's controls, if it is one.
    pub control: Option<usize>,
    /// The first draw that reads it, and its index among that draw's uniforms.
    pub(crate) draw: usize,
    pub(crate) uniform: usize,
}

/// A built-in value, such as the time, that a uniform or an expression reads.
#[derive(Clone, Debug, PartialEq)]
pub struct BuiltinUniform {
    pub kind: Type,
    pub source: Builtin,
}

impl Control {
    /// A logarithmic range that includes zero spans four powers of ten.
    pub const LOG_SPAN: f64 = 1e4;

    /// The ends of its slider, if that is logarithmic.
    pub fn log_range(&self) -> [f64; 2] {
        let lowest = if self.kind.scalar == Scalar::Float { 0.001 } else { 1.0 };
        self.range.unwrap_or([lowest, 1000.0])
    }

    /// One with no hints, of which the project says nothing.
    pub fn plain(slot: Slot, kind: Type, base: Value) -> Self {
        Self {
            slot,
            kind,
            base,
            track: None,
            range: None,
            color: false,
            momentary: false,
            appearance: Appearance::default(),
            written: None,
            precedence: Precedence::default(),
            derived: false,
            passes: Vec::new(),
        }
    }

    /// Whether it stands for a `#define` or a `const` of a shader.
    pub fn is_constant(&self) -> bool {
        matches!(self.slot.table, Table::Constants(_))
    }

    /// Its value or its keyframes, as the files give them.
    pub fn untuned(&self) -> Animated {
        self.track.clone().map_or_else(|| Animated::Fixed(self.base.clone()), Animated::Keyed)
    }

    /// The keyframes that the files give these controls.
    pub fn tracks(controls: &[Self]) -> Tracks {
        Arc::new(
            controls.iter().enumerate().filter_map(|(index, control)| Some((index, control.track.clone()?))).collect(),
        )
    }

    /// The nearest value that a component of this type can hold. A float comes out as the shortest
    /// decimal that stands for it, so that it is the same once saved and read again.
    pub fn nearest(kind: Type, number: f64) -> f64 {
        match kind.scalar {
            Scalar::Bool => f64::from(number != 0.0),
            Scalar::Int => (number.round() as i32).into(),
            Scalar::Uint => (number.round() as u32).into(),
            Scalar::Float => (number as f32).to_string().parse().unwrap_or(number),
        }
    }
}

/// For each uniform that MIDI can tune: its index, and a control for its entry in `[midi]`. A controller
/// below 0 is none.
pub fn knobs(project: &Project, controls: &[Control], diagnostics: &mut Vec<Diagnostic>) -> Vec<(usize, Control)> {
    let mut knobs = Vec::new();
    for (index, control) in controls
        .iter()
        .enumerate()
        .filter(|(_, control)| control.slot.table.holds_uniforms() && !control.kind.is_matrix())
    {
        let name = control.slot.to_string();
        let rows = control.kind.rows;
        let entry = project.midi.0.get(&name);
        let mut base = vec![-1.0; rows];
        let is_controller = |number: &f64| (-1.0..128.0).contains(number) && number.fract() == 0.0;
        match entry.map(|entry| (entry, &entry.setting)) {
            Some((_, Setting::Control(Hints { value: Some(value), .. })))
                if value.len() == rows && value.iter().all(is_controller) =>
            {
                base.clone_from(value)
            }
            Some((entry, _)) => diagnostics.push(entry.error(format!(
                "`{name}` has type {}, and takes a controller from 0 to 127, or -1, for each component",
                control.kind
            ))),
            None => {}
        }
        let written = entry.map(|_| base.clone().into());
        let slot = Slot { table: Table::Midi, name };
        knobs.push((index, Control { written, ..Control::plain(slot, Type::vector(Scalar::Int, rows), base) }));
    }
    let known: Vec<_> = knobs.iter().map(|(_, knob)| knob.slot.name.as_str()).collect();
    let lack = crate::input::devices::check_midi().err();
    for (nth, (name, span)) in
        project.midi.0.iter().filter_map(|(name, entry)| Some((name, entry.span.as_ref()?))).enumerate()
    {
        if nth == 0
            && let Some(lack) = &lack
        {
            diagnostics.push(span.warning(lack));
        }
        if !known.contains(&name.as_str()) {
            diagnostics.push(span.warning(format!("no control is named `{name}`{}", suggestion(name, &known))));
        }
    }
    knobs
}

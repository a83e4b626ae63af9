//! What feeds a uniform or a varying, as GLSL in terms of Shadertoy's inputs.

use std::collections::HashMap;

use glam::UVec2;

use super::passes::ToyPass;
use crate::glsl::analysis::DataType;
use crate::glsl::{Scalar, Type};
use crate::project::{Builtin, Piece, Track};
use crate::render::{Expression, Feed, Operation, Provider, builtin_value};
use crate::share::BuiltProject;

const TERMS_IN_A_SUM: usize = 16;

const UV: &str = "gl_FragCoord.xy / iResolution.xy";
/// Sizes with the aspect ratios 1, 2, 4, 1/2 and 1/4. No two share a side, so a value that counts pixels fits no formula.
const SHAPES: [[u32; 2]; 5] = [[500, 500], [1400, 700], [1200, 300], [400, 800], [900, 3600]];
/// An expression's shared steps are written out at each use, which could double its length with each step.
const MAX_LENGTH: usize = 1 << 16;

pub struct Values<'a> {
    built: &'a BuiltProject<'a>,
    pass: &'a ToyPass<'a>,
    feeds: HashMap<&'a str, &'a Feed>,
    /// Whether the code so far reads one of Shadertoy's inputs.
    pub varies: bool,
    /// How the result differs from the project.
    pub notes: Vec<&'static str>,
}

/// What the vertex stages of full-screen passes give.
pub fn varying(name: &str, kind: &str) -> Option<String> {
    Some(match (name, kind) {
        ("vUv" | "v_texcoord" | "out_texcoord" | "isf_FragNormCoord", "vec2") => UV.into(),
        ("v_position", "vec4") => format!("vec4(2.0 * {UV} - 1.0, 0.0, 1.0)"),
        ("v_color", "vec4") => "vec4(1.0)".into(),
        ("v_normal", "vec3") => "vec3(0.0, 0.0, 1.0)".into(),
        ("v_normal", "vec4") => "vec4(0.0, 0.0, 1.0, 1.0)".into(),
        ("surfacePosition", "vec2") => "(gl_FragCoord.xy - 0.5 * iResolution.xy) / iResolution.y".into(),
        _ => return None,
    })
}

fn literal(kind: Type, value: &[f64]) -> String {
    let number = |index: usize| {
        let number = value.get(index).copied().unwrap_or_default();
        match kind.scalar {
            Scalar::Bool => (number != 0.0).to_string(),
            Scalar::Int => (number as i32).to_string(),
            Scalar::Uint => format!("{}u", number as u32),
            Scalar::Float => format!("{:?}", (number as f32).clamp(f32::MIN, f32::MAX)),
        }
    };
    let numbers: Vec<_> = (0..kind.components()).map(number).collect();
    if numbers.len() == 1 { numbers.concat() } else { format!("{kind}({})", numbers.join(", ")) }
}

fn float(number: f64) -> String {
    literal(Type::vector(Scalar::Float, 1), &[number])
}

fn floats(kind: Type) -> Type {
    Type { scalar: Scalar::Float, ..kind }
}

/// A number from its values at [`SHAPES`]. A camera fits its view to the shorter side, so each side has its formula.
fn in_terms_of_aspect([square, wide, wider, tall, taller]: [f64; 5]) -> Option<String> {
    let (across, up) = ("iResolution.x / iResolution.y", "iResolution.y / iResolution.x");
    let landscape = in_terms_of_ratio([square, wide, wider], across, up)?;
    let portrait = in_terms_of_ratio([square, tall, taller], up, across)?;
    Some(if landscape == portrait {
        landscape
    } else {
        format!("iResolution.x > iResolution.y ? {landscape} : {portrait}")
    })
}

/// A number that is constant, or linear in a ratio or in its reciprocal, from its values at the ratios 1, 2 and 4.
fn in_terms_of_ratio([one, two, four]: [f64; 3], ratio: &str, reciprocal: &str) -> Option<String> {
    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-4 * one.abs().max(four.abs()).max(0.01);
    let formula = |factor: f64, variable: &str| {
        let rest = if is_near(one, factor) { String::new() } else { format!(" + {}", float(one - factor)) };
        format!("{} * {variable}{rest}", float(factor))
    };
    if is_near(one, two) && is_near(one, four) {
        Some(float(one))
    } else if is_near(four, one + 3.0 * (two - one)) {
        Some(formula(two - one, ratio))
    } else if is_near(four, one - 1.5 * (one - two)) {
        Some(formula(2.0 * (one - two), reciprocal))
    } else {
        None
    }
}

/// `code` is of the type `own`.
fn converted(code: &str, own: Type, wanted: Type) -> String {
    if own == wanted { code.into() } else { format!("{wanted}({code})") }
}

impl<'a> Values<'a> {
    pub fn new(built: &'a BuiltProject<'a>, pass: &'a ToyPass<'a>) -> Self {
        let inactive = pass.draw.inactive.iter().map(|(name, feed)| (name.as_str(), feed));
        Self { built, pass, feeds: inactive.chain(pass.draw.named_feeds()).collect(), varies: false, notes: Vec::new() }
    }

    /// Whether this is the time in a project that loops, which Shadertoy's own does not.
    pub fn is_looped(&self, name: &str) -> bool {
        name == "iTime" && self.built.pipeline.duration.is_some()
    }

    /// Whether Shadertoy's uniform of this name has the same value.
    pub fn is_native(&self, name: &str, kind: &DataType) -> bool {
        let wanted = match (name, &*kind.to_string()) {
            ("iResolution", "vec3") => Builtin::Resolution,
            ("iTime", "float") => Builtin::Time,
            ("iTimeDelta", "float") => Builtin::Delta,
            ("iFrame", "int") => Builtin::Frame,
            ("iMouse", "vec4") => Builtin::Drag,
            ("iDate", "vec4") => Builtin::Date,
            _ => return false,
        };
        self.feeds.get(name).is_none_or(|feed| matches!(feed, Feed::Source(source, _) if *source == wanted))
    }

    /// The value of a uniform, or of a member or an element of one. An error names what Shadertoy lacks.
    pub fn uniform(&mut self, name: &str, data_type: &DataType) -> Result<String, String> {
        let parts: Result<Vec<_>, _> = match data_type {
            DataType::Array(element, Some(length)) => {
                (0..*length).map(|index| self.uniform(&format!("{name}[{index}]"), element)).collect()
            }
            DataType::Struct(own) => own
                .fields
                .iter()
                .map(|field| self.uniform(&format!("{name}.{}", field.name), &field.data_type))
                .collect(),
            _ => {
                let kind = data_type.value().ok_or_else(|| format!("its type is `{data_type}`"))?;
                return self.feeds.get(name).copied().map_or(Ok(literal(kind, &[])), |feed| self.feed(feed, kind));
            }
        };
        Ok(format!("{data_type}({})", parts?.join(", ")))
    }

    fn feed(&mut self, feed: &Feed, kind: Type) -> Result<String, String> {
        Ok(match feed {
            Feed::Control(control) => match self.built.tracks.get(control) {
                Some(track) => converted(&self.track(track, floats(kind)), floats(kind), kind),
                None => literal(kind, &self.built.values[*control]),
            },
            Feed::Constant(value) => literal(kind, value),
            Feed::Iteration | Feed::Layer => literal(kind, &[]),
            Feed::Source(source, camera) => self.source(*source, *camera, kind)?,
            Feed::Size(Provider::Texture(texture)) => literal(kind, &texture.texture.spec.size.as_dvec3().to_array()),
            Feed::Size(Provider::Graph(_)) => self.source(Builtin::Resolution, None, kind)?,
            Feed::Track(track) => converted(&self.track(track, floats(kind)), floats(kind), kind),
            Feed::Expression(expression) => self.expression(expression, kind)?,
            Feed::Material(..) => return Err("it is part of a model's material".into()),
            Feed::Playback(_, fact) => {
                return Err(format!("it follows a video or a sound, through `.{}`", fact.name()));
            }
        })
    }

    fn source(&mut self, source: Builtin, camera: Option<usize>, kind: Type) -> Result<String, String> {
        let vector = |rows| Type::vector(Scalar::Float, rows);
        let time = self.time();
        let (code, own) = match (source, kind.rows) {
            (Builtin::Time, _) => (time.as_str(), vector(1)),
            (Builtin::Delta, _) => ("iTimeDelta", vector(1)),
            (Builtin::FrameInterval, _) => ("(iFrame > 0 ? iTimeDelta : 0.0)", vector(1)),
            (Builtin::Frame, _) => ("iFrame", Type::vector(Scalar::Int, 1)),
            (Builtin::Resolution, 2) => ("iResolution.xy", vector(2)),
            (Builtin::Resolution, _) => ("iResolution", vector(3)),
            (Builtin::Aspect, 1) => ("(iResolution.x / iResolution.y)", vector(1)),
            (Builtin::Aspect, _) => ("vec2(iResolution.x / iResolution.y, 1.0)", vector(2)),
            (Builtin::Date, _) => ("iDate", vector(4)),
            (Builtin::CalendarDate, _) => ("(iDate + vec4(0.0, 1.0, 0.0, 0.0))", vector(4)),
            (Builtin::Mouse | Builtin::Drag, 2) => ("iMouse.xy", vector(2)),
            (Builtin::Drag, _) => ("iMouse", vector(4)),
            (Builtin::Press, _) => ("vec4(iMouse.xyz, abs(iMouse.w) * sign(iMouse.z))", vector(4)),
            (Builtin::Mouse, _) => ("vec4(iMouse.xy, 0.0, 0.0)", vector(4)),
            (Builtin::MouseUv, 2) => ("(iMouse.xy / iResolution.xy)", vector(2)),
            (Builtin::MouseUv, _) => ("vec4(iMouse.xy / iResolution.xy, 0.0, 0.0)", vector(4)),
            (Builtin::CenteredMouseUv, _) => {
                ("vec4(iMouse == vec4(0.0) ? vec2(0.5) : iMouse.xy / iResolution.xy, 0.0, 0.0)", vector(4))
            }
            (Builtin::MouseButtons, _) => ("vec4(iMouse.xy / iResolution.xy, iMouse.z > 0.0, 0.0)", vector(4)),
            (Builtin::Wasd | Builtin::MouseDelta, _) => return Err(format!("its source is `{}`", source.name())),
            _ => return self.transform(source, camera, kind),
        };
        if matches!(source, Builtin::Mouse | Builtin::MouseUv | Builtin::CenteredMouseUv | Builtin::MouseButtons) {
            self.notes.push("on Shadertoy, the mouse moves only while its button is held");
        }
        self.varies = true;
        Ok(converted(code, own, kind))
    }

    /// A matrix or a place of the camera, as it stands now. A projection's scale follows the picture's shape.
    fn transform(&mut self, source: Builtin, camera: Option<usize>, kind: Type) -> Result<String, String> {
        let pipeline = self.built.pipeline;
        if source.follows_camera()
            && let Some(rig) = camera.or(self.pass.draw.camera).map(|index| &pipeline.scene.cameras[index])
            && let Some(moving) =
                rig.controls.iter().chain(&rig.lens).flatten().find(|&control| self.built.tracks.contains_key(control))
        {
            return Err(format!(
                "the camera `{}` moves, as its `{}` has keyframes",
                rig.name, pipeline.controls[*moving].slot.name
            ));
        }
        let values = self.built.values_at(0.0);
        let at_shapes = SHAPES.map(UVec2::from).map(|size| {
            let transforms = pipeline.transforms(self.pass.draw, camera, values, size);
            builtin_value(source, kind, &self.built.inputs(size), &transforms)
        });
        let value = if at_shapes.iter().all(|other| *other == at_shapes[0]) {
            literal(kind, &at_shapes[0])
        } else {
            let numbers = (0..kind.components()).map(|index| in_terms_of_aspect(at_shapes.map(|value| value[index])));
            let numbers = numbers.collect::<Option<Vec<_>>>();
            let numbers =
                numbers.ok_or_else(|| format!("its source `{}` follows the picture's size", source.name()))?;
            self.varies = true;
            format!("{kind}({})", numbers.join(", "))
        };
        if source.follows_camera() {
            self.notes.push("on Shadertoy, the camera stays where it is now");
        }
        Ok(value)
    }

    /// The project's clock, which loops if it has a duration.
    fn time(&self) -> String {
        self.built.pipeline.duration.map_or("iTime".into(), |duration| format!("mod(iTime, {})", float(duration)))
    }

    /// The first value, and for each piece the change that the clock has made in it, and the cut that follows it.
    fn track(&mut self, track: &Track, kind: Type) -> String {
        self.varies = true;
        let time = track.period().map_or(self.time(), |period| format!("mod({}, {})", self.time(), float(period)));
        let (keys, pieces) = (track.keyframes.rows(), track.pieces());
        let mut reached = match pieces.first() {
            Some(lead_in) if lead_in.start < keys[0][0] => lead_in.cubic[0].clone(),
            _ => keys[0][1..].to_vec(),
        };
        let mut terms = vec![literal(kind, &reached)];
        let cut = |from: &[f64], to: &[f64], at: f64| {
            let change: Vec<_> = to.iter().zip(from).map(|(to, from)| to - from).collect();
            let is_cut = to.iter().zip(from).any(|(&to, &from)| (to - from).abs() > 1e-12 * to.abs().max(1.0));
            is_cut.then(|| format!("{} * step({}, {time})", literal(kind, &change), float(at)))
        };
        for Piece { start, end, cubic } in &pieces {
            terms.extend(cut(&reached, &cubic[0], *start));
            let share = format!("clamp(({time} - {}) / {}, 0.0, 1.0)", float(*start), float(end - start));
            let degree = cubic.iter().rposition(|power| power.iter().any(|&number| number != 0.0)).unwrap_or(0);
            let change = cubic[1..=degree].iter().rfold(None, |higher: Option<String>, power| {
                let power = literal(kind, power);
                Some(higher.map_or(format!("{power} * {share}"), |higher| format!("({power} + {higher}) * {share}")))
            });
            terms.extend(change);
            reached = (0..reached.len()).map(|at| cubic.iter().map(|power| power[at]).sum()).collect();
        }
        terms.extend(cut(&reached, &keys[keys.len() - 1][1..], track.end()));
        // WebGL limits the length of one sum, so a long one becomes a sum of sums.
        let sum = |terms: &[String]| format!("({})", terms.join(" + "));
        while terms.len() > TERMS_IN_A_SUM {
            terms = terms.chunks(TERMS_IN_A_SUM).map(sum).collect();
        }
        sum(&terms)
    }

    fn expression(&mut self, expression: &Expression<Feed>, wanted: Type) -> Result<String, String> {
        let mut codes = Vec::<String>::new();
        for step in &expression.steps {
            let kind = floats(step.kind);
            let operand = |nth: usize| (&codes[step.operands[nth]], floats(expression.steps[step.operands[nth]].kind));
            let component = |nth: usize, index: usize| match operand(nth) {
                (code, own) if own.is_matrix() => format!("{code}[{}][{}]", index / own.rows, index % own.rows),
                (code, own) if own.rows > 1 => format!("{code}.{}", &"xyzw"[index..=index]),
                (code, _) => code.clone(),
            };
            let each = |part: &dyn Fn(usize) -> String| {
                let parts = (0..kind.components()).map(part).collect::<Vec<_>>().join(", ");
                if kind.components() == 1 { parts } else { format!("{kind}({parts})") }
            };
            let code = match &step.operation {
                Operation::Number(number) => literal(kind, &[*number; 16]),
                Operation::Variable(feed) => self.feed(feed, kind)?,
                Operation::Gather(components) => each(&|index| component(index, components[index])),
                Operation::Function(function) => each(&|index| {
                    call(function.name, &(0..function.arity).map(|nth| component(nth, index)).collect::<Vec<_>>())
                }),
                Operation::Product => format!("({} * {})", operand(0).0, operand(1).0),
                Operation::Inverse => format!("inverse({})", operand(0).0),
            };
            if code.len() > MAX_LENGTH {
                return Err("its expression is too long".into());
            }
            codes.push(code);
        }
        let own = expression.steps.last().map_or(wanted, |last| floats(last.kind));
        Ok(converted(&codes.pop().unwrap_or_default(), own, wanted))
    }
}

/// An operator or a function of floats.
fn call(name: &str, arguments: &[String]) -> String {
    match (name, arguments) {
        ("%", [a, b]) => format!("mod({a}, {b})"),
        // GLSL's `pow` has no value for a negative base.
        ("^" | "pow", [a, b]) => format!("(pow(abs({a}), {b}) * ({a} < 0.0 && mod({b}, 2.0) == 1.0 ? -1.0 : 1.0))"),
        ("+" | "-" | "*" | "/", [a, b]) => format!("({a} {name} {b})"),
        ("&&" | "||", [a, b]) => format!("float({a} != 0.0 {name} {b} != 0.0)"),
        ("<" | ">" | "<=" | ">=" | "==" | "!=", [a, b]) => format!("float({a} {name} {b})"),
        ("-" | "+", [a]) => format!("({name} {a})"),
        ("!", [a]) => format!("float({a} == 0.0)"),
        ("bool", [a]) => format!("float({a} != 0.0)"),
        ("int", [a]) => format!("trunc({a})"),
        ("?", [condition, a, b]) => format!("({condition} != 0.0 ? {a} : {b})"),
        _ => format!("{name}({})", arguments.join(", ")),
    }
}

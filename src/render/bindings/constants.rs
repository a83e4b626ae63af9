//! The shaders' constants, and the controls that tune them once they are uniforms.

use std::sync::{Arc, OnceLock};

use super::feeds::{DrawBindings, Feed, LinkedDraw};
use crate::glsl::{Constant, Scalar, Stage, Type};
use crate::project::{Slot, Table};
use crate::render::program::defaults;
use crate::render::scene::Control;
use crate::render::scene::control::is_named_as_color;

/// The shaders' constants. Unless they are controls, they are found only when first shown, which keeps reloads fast.
pub struct Constants {
    stages: Vec<Arc<[Stage]>>,
    found: OnceLock<Vec<Constant>>,
    /// The index of the first one's control. The others follow. `None` while they are compiled in.
    pub first_control: Option<usize>,
    /// Whether they are compiled in because the driver would not take them as uniforms.
    pub are_refused: bool,
}

/// Those of the user's stages.
pub fn find_constants<'a>(stages: impl Iterator<Item = &'a Stage>) -> Vec<Constant> {
    Constant::all(stages.filter(|stage| !defaults::is_default(stage)))
}

impl Constants {
    /// Adds a control for each that is `lifted`, and has it feed the draws.
    pub(crate) fn bind(
        lifted: Vec<Constant>,
        draws: &[LinkedDraw],
        bound: &mut [DrawBindings],
        controls: &mut Vec<Control>,
    ) -> Self {
        if lifted.is_empty() {
            let stages = draws.chunk_by(|a, b| a.index == b.index).map(|own| own[0].stages.clone()).collect();
            return Self { stages, found: OnceLock::new(), first_control: None, are_refused: false };
        }
        let first = controls.len();
        controls.extend(lifted.iter().map(control));
        for (linked, bound) in draws.iter().zip(bound) {
            // The debugger may read one that the picture does not.
            let mut is_inactive = vec![true; lifted.len()];
            for (feed, uniform) in bound.feeds.iter_mut().zip(&linked.shader.uniforms) {
                if let Some(index) = Constant::index_of_uniform(&uniform.name).filter(|&index| index < lifted.len()) {
                    *feed = Feed::Control(first + index);
                    controls[first + index].passes.push(linked.pass.name.clone());
                    is_inactive[index] = false;
                }
            }
            let inactive = (0..lifted.len()).filter(|&index| is_inactive[index]);
            bound.inactive.extend(inactive.map(|index| (Constant::uniform(index), Feed::Control(first + index))));
        }
        Self { stages: Vec::new(), found: lifted.into(), first_control: Some(first), are_refused: false }
    }

    pub fn all(&self) -> &[Constant] {
        self.found.get_or_init(|| find_constants(self.stages.iter().flat_map(|stages| stages.iter())))
    }

    /// Each with its control, which is among `controls`. None while they are compiled in.
    pub fn with_controls<'a>(&'a self, controls: &'a [Control]) -> impl Iterator<Item = (&'a Constant, &'a Control)> {
        self.first_control.into_iter().flat_map(move |first| self.all().iter().zip(&controls[first..]))
    }
}

fn control(constant: &Constant) -> Control {
    let Constant { name, kind, value, .. } = constant;
    let can_be_color = [3, 4].map(|rows| Type::vector(Scalar::Float, rows)).contains(kind);
    let is_abbreviated = name.to_lowercase().split('_').any(|word| word == "col") || name.ends_with("Col");
    Control {
        range: (kind.rows == 1).then(|| range_around(value[0], kind.scalar)),
        color: can_be_color && (is_named_as_color(name) || is_abbreviated),
        ..Control::plain(Slot { table: Table::Constants(constant.owner()), name: name.clone() }, *kind, value.clone())
    }
}

/// From zero to about twice the number, and as far the other way for one that is negative.
fn range_around(number: f64, scalar: Scalar) -> [f64; 2] {
    if number == 0.0 {
        return if scalar == Scalar::Float { [-1.0, 1.0] } else { [0.0, 10.0] };
    }
    let twice = 2.0 * number.abs();
    // Rounded to one digit.
    let end = format!("{twice:.0e}").parse().unwrap_or(twice);
    [if number < 0.0 { -end } else { 0.0 }, end]
}

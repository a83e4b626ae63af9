//! Carries out what arrives by OSC and MIDI.

use super::session::Session;
use super::ui::SPEEDS;
use crate::diagnostic::{Diagnostic, Severity, suggestion};
use crate::glsl::Scalar;
use crate::input::Remote;
use crate::render::Control;

const CLOCK_ADDRESSES: [&str; 4] = ["time", "play", "speed", "restart"];
/// A sender of many addresses must not fill the log.
const MOST_NOTES: usize = 20;

impl Session {
    pub fn obey(&mut self, remote: Remote) {
        match remote {
            Remote::Osc(address, numbers) if numbers.iter().all(|number| number.is_finite()) => {
                self.osc(&address, &numbers)
            }
            Remote::Osc(..) => {}
            Remote::Knob(controller, place) => self.knob(controller.into(), place),
        }
    }

    fn osc(&mut self, address: &str, numbers: &[f64]) {
        let Some(pipeline) = self.pipeline.clone() else { return };
        let (pass, name) = address.rsplit_once('/').map_or((None, address), |(pass, name)| (Some(pass), name));
        let uniforms = || pipeline.controls.iter().filter(|control| control.slot.table.holds_uniforms());
        let addressed = |control: &&Control| {
            control.slot.name == name && pass.is_none_or(|pass| control.passes.iter().any(|own| own == pass))
        };
        for control in uniforms().filter(addressed) {
            let mut value = self.tuning.value(control).clone();
            value.iter_mut().zip(numbers).for_each(|(component, number)| *component = *number);
            self.tuning.set(control, &value);
        }
        match (address, numbers.first().copied()) {
            _ if uniforms().any(|control| addressed(&control)) => {}
            ("time", Some(time)) => self.clock.seek(time.clamp(0.0, 1e9)),
            ("speed", Some(speed)) => self.clock.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end()),
            ("play", on) => self.clock.playing = on != Some(0.0),
            // A button sends 0 when it is let go.
            ("restart", Some(0.0)) => {}
            ("restart", _) => self.clock.seek(0.0),
            _ if self.diagnostics.len() >= MOST_NOTES => {}
            _ => {
                let known: Vec<_> =
                    uniforms().map(|control| control.slot.name.as_str()).chain(CLOCK_ADDRESSES).collect();
                let shown: String = address.chars().take(100).collect();
                let text = format!("OSC: nothing takes `/{shown}` with these arguments{}", suggestion(&shown, &known));
                self.report(Diagnostic::new(Severity::Warning, text));
            }
        }
    }

    fn knob(&mut self, controller: f64, place: f64) {
        let Some(pipeline) = self.pipeline.clone() else { return };
        let learning = self.learning.take();
        for (control, knob) in pipeline.knobs.iter().map(|(index, knob)| (&pipeline.controls[*index], knob)) {
            let mut controllers = self.tuning.value(knob).clone();
            if let Some((_, component)) =
                learning.as_ref().filter(|(slot, component)| *slot == control.slot && *component < controllers.len())
            {
                controllers[*component] = controller;
                self.tuning.set(knob, &controllers);
            }
            let usual =
                if matches!(control.kind.scalar, Scalar::Int | Scalar::Uint) { [0.0, 127.0] } else { [0.0, 1.0] };
            let ([low, high], mut value) = (control.range.unwrap_or(usual), self.tuning.value(control).clone());
            for component in (0..value.len()).filter(|&component| controllers[component] == controller) {
                value[component] =
                    if control.kind.scalar == Scalar::Bool { place.round() } else { low + (high - low) * place };
                self.tuning.set(control, &value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gl::Headless;
    use crate::input::Clock;
    use crate::playground::{Options, Playground};

    #[test]
    fn a_controller_is_learnt_and_saved_and_sweeps_the_range() {
        let (folder, headless) = (tempfile::tempdir().unwrap(), Headless::new().unwrap());
        let code = "uniform vec2 uPair; // range = [2, 4]\nout vec4 color; void main() { color = uPair.xyxy; }";
        std::fs::write(folder.path().join("a.frag"), code).unwrap();
        let options = Options::of(&folder.path().join("a.frag"));
        let mut playground = Playground::new(&headless.gl, options.clone()).unwrap();
        let mut open = || {
            let mut session = Session::new(options.home.clone(), Clock::new(0.0, 60.0));
            session.built(playground.build().unwrap().0, std::time::Instant::now());
            session
        };
        let send = |session: &mut Session, message: [u8; 3]| {
            Remote::of_midi(&message).into_iter().for_each(|remote| session.obey(remote));
            session.values(session.pipeline.as_ref().unwrap())[0].clone()
        };
        let mut session = open();
        assert_eq!(send(&mut session, [0xb0, 7, 127]), [0.0, 0.0]);
        session.learning = Some((session.pipeline.as_ref().unwrap().controls[0].slot.clone(), 1));
        assert_eq!(send(&mut session, [0x90, 60, 127]), [0.0, 0.0]);
        assert_eq!(send(&mut session, [0xb3, 7, 127]), [0.0, 4.0]);
        assert_eq!(send(&mut session, [0xb0, 8, 0]), [0.0, 4.0]);
        session.tuning.save(&options.home, &Default::default()).unwrap();
        assert!(std::fs::read_to_string(&options.home.project).unwrap().contains("[midi]\nuPair = [-1, 7]"));
        assert_eq!(send(&mut open(), [0xb0, 7, 0]), [0.0, 2.0]);
    }
}

//! Turns OSC and MIDI messages into commands.

use super::{Command, Parameters};
use crate::diagnostic::{Diagnostic, Severity, suggestion};
use crate::glsl::Scalar;
use crate::input::Remote;
use crate::render::{Control, Pipeline};

const CLOCK_ADDRESSES: [&str; 4] = ["time", "play", "speed", "restart"];

impl Parameters {
    /// The error is a warning about an OSC address that nothing takes.
    pub fn commands_for(&self, remote: &Remote, pipeline: &Pipeline) -> Result<Vec<Command>, Diagnostic> {
        match remote {
            Remote::Osc(_, numbers) if !numbers.iter().all(|number| number.is_finite()) => Ok(Vec::new()),
            Remote::Osc(address, numbers) => osc_commands(address, numbers, pipeline, self),
            Remote::Knob(controller, position) => Ok(self.midi_commands(f64::from(*controller), *position, pipeline)),
        }
    }

    /// `position` goes from 0 to 1.
    fn midi_commands(&self, controller: f64, position: f64, pipeline: &Pipeline) -> Vec<Command> {
        let mut commands = Vec::new();
        for (control, knob) in pipeline.knobs.iter().map(|(index, knob)| (&pipeline.controls[*index], knob)) {
            let mut controllers = self.tuning().value(knob).clone();
            if let Some((slot, component)) = self.learning()
                && *slot == control.slot
                && *component < controllers.len()
            {
                controllers[*component] = controller;
                commands.push(Command::Set(knob.slot.clone(), controllers.clone()));
            }
            if controllers.contains(&controller) {
                let components = self.value(control).into_iter().zip(&controllers);
                let moved = value_at(control, position);
                let value = components.map(|(old, &mapped)| if mapped == controller { moved } else { old });
                commands.push(Command::Set(control.slot.clone(), value.collect()));
            }
        }
        if self.learning().is_some() {
            commands.push(Command::StopLearningMidi);
        }
        commands
    }
}

/// What a controller at this position gives a component of `control`.
fn value_at(control: &Control, position: f64) -> f64 {
    let options = &control.appearance.options;
    if let Some(last) = options.len().checked_sub(1) {
        return options[last.min((position * options.len() as f64) as usize)].1;
    }
    let [low, high] = match control.kind.scalar {
        Scalar::Bool => return position.round(),
        _ if control.appearance.log => control.log_range(),
        Scalar::Int | Scalar::Uint => control.range.unwrap_or([0.0, 127.0]),
        Scalar::Float => control.range.unwrap_or([0.0, 1.0]),
    };
    if control.appearance.log && low >= 0.0 && position > 0.0 {
        let start = if low > 0.0 { low } else { high / Control::LOG_SPAN };
        return high * (start / high).powf(1.0 - position);
    }
    low + (high - low) * position
}

/// A uniform takes an address before the clock does. Components that a message leaves out keep their value.
fn osc_commands(
    address: &str,
    numbers: &[f64],
    pipeline: &Pipeline,
    parameters: &Parameters,
) -> Result<Vec<Command>, Diagnostic> {
    let (pass, name) = address.rsplit_once('/').map_or((None, address), |(pass, name)| (Some(pass), name));
    let uniforms = || pipeline.controls.iter().filter(|control| control.slot.table.holds_uniforms());
    let is_addressed = |control: &&Control| {
        control.slot.name == name && pass.is_none_or(|pass| control.passes.iter().any(|own| own == pass))
    };
    let set = |control: &Control| {
        let mut value = parameters.value(control);
        value.iter_mut().zip(numbers).for_each(|(component, number)| *component = *number);
        Command::Set(control.slot.clone(), value)
    };
    let sets: Vec<_> = uniforms().filter(is_addressed).map(set).collect();
    if !sets.is_empty() {
        return Ok(sets);
    }
    let command = match (address, numbers.first().copied()) {
        ("time", Some(time)) => Command::Seek(time),
        ("speed", Some(speed)) => Command::SetSpeed(speed),
        ("play", on) => Command::SetPlaying(on != Some(0.0)),
        // A button sends 0 when it is let go.
        ("restart", Some(0.0)) => return Ok(Vec::new()),
        ("restart", _) => Command::Restart,
        _ => {
            let known: Vec<_> = uniforms().map(|control| control.slot.name.as_str()).chain(CLOCK_ADDRESSES).collect();
            let shown: String = address.chars().take(100).collect();
            let text = format!("OSC: nothing takes `/{shown}` with these arguments{}", suggestion(&shown, &known));
            return Err(Diagnostic::new(Severity::Warning, text));
        }
    };
    Ok(vec![command])
}

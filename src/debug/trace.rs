//! A recording, as a list of steps.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use crate::glsl::instrument::{Check, Event, Site, ValueShape};
use crate::render::DebugRecording;

#[derive(Clone, Copy)]
pub struct Step {
    record: usize,
    /// The step that entered its function.
    entry: usize,
    pub depth: usize,
}

pub struct Trace {
    pub recording: Arc<DebugRecording>,
    pub steps: Vec<Step>,
}

impl Trace {
    pub fn new(recording: Arc<DebugRecording>) -> Self {
        let (mut steps, mut entries, mut record) = (Vec::new(), Vec::new(), 0);
        while let Some(site) = recording
            .records
            .get(record)
            .and_then(|words| recording.code.sites.get((words[0] as u16 as usize).checked_sub(1)?))
        {
            let next = record + site.shape.words().div_ceil(3).max(1);
            if next > recording.records.len() {
                break;
            }
            if site.event == Event::Enter {
                entries.push(steps.len());
            }
            steps.push(Step { record, entry: entries.last().copied().unwrap_or(0), depth: entries.len() });
            if site.event == Event::Return {
                entries.pop();
            }
            record = next;
        }
        Self { recording, steps }
    }

    fn record(&self, step: usize) -> [u32; 4] {
        self.recording.records[self.steps[step].record]
    }

    pub fn site(&self, step: usize) -> &Site {
        &self.recording.code.sites[self.record(step)[0] as u16 as usize - 1]
    }

    pub(super) fn words(&self, step: usize) -> impl Iterator<Item = u32> {
        self.recording.records[self.steps[step].record..].iter().flat_map(|record| &record[1..]).copied()
    }

    pub fn value(&self, step: usize) -> Value {
        self.site(step).shape.read(&mut self.words(step))
    }

    /// The steps of this kind.
    pub fn all(&self, event: Event) -> impl Iterator<Item = usize> {
        (0..self.steps.len()).filter(move |&step| self.site(step).event == event)
    }

    /// What went wrong on the way to this step.
    pub fn fault(&self, step: usize) -> Option<&Check> {
        self.recording.code.checks.get(self.check_index(step)?)
    }

    pub(super) fn check_index(&self, step: usize) -> Option<usize> {
        (self.record(step)[0] as usize >> 16).checked_sub(1)
    }

    /// Each check that failed, once, with the first step at which it did.
    pub fn faults(&self) -> Vec<(usize, &Check)> {
        let mut seen = HashSet::new();
        let failed = (0..self.steps.len()).filter_map(|step| Some((step, self.fault(step)?)));
        failed.filter(|(step, _)| seen.insert(self.record(*step)[0] >> 16)).collect()
    }

    /// The first step that holds a NaN, or else an infinity, if the run ends in one or has no colour.
    pub fn first_not_finite(&self) -> Option<usize> {
        let numbers = |step| super::numbers(&self.value(step));
        let suspect = |step: &usize| {
            self.words(*step).take(self.site(*step).shape.words()).any(|bits| !f32::from_bits(bits).is_finite())
        };
        let color = self.all(Event::Color).next().map(numbers);
        [f64::is_nan, f64::is_infinite].into_iter().find_map(|test| {
            let holds = |numbers: &Vec<f64>| numbers.iter().any(|&number| test(number));
            if color.as_ref().is_some_and(|color| !holds(color)) {
                return None;
            }
            (0..self.steps.len()).filter(suspect).find(|&step| holds(&numbers(step)))
        })
    }

    /// The text that this step printed, if it is a call of `printf`.
    pub fn printed(&self, step: usize) -> Option<String> {
        let Site { event: Event::Print(format), shape: ValueShape::Struct(arguments), .. } = self.site(step) else {
            return None;
        };
        let mut words = self.words(step);
        let mut values = arguments.iter().map(|(_, shape)| shape.read(&mut words));
        static FIELD: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| crate::regex(r"%%|%[-+ 0-9]*(?:\.(\d))?(?:v\d)?([a-z])"));
        let field = |found: &regex_lite::Captures| {
            let Some(letter) = found.get(2) else { return "%".into() };
            let value = values.next().unwrap_or("?".into());
            let digits = found.get(1).and_then(|digits| digits.as_str().parse::<usize>().ok());
            let number = |number: f64| match digits {
                Some(digits) => format!("{number:.digits$}").to_lowercase(),
                None => format!("{:x}", number as i64 as u32),
            };
            if digits.is_none() && letter.as_str() != "x" {
                return super::text(&value);
            }
            let parts: Vec<Value> = super::numbers(&value).into_iter().map(|part| number(part).into()).collect();
            super::text(&if parts.len() == 1 { parts[0].clone() } else { parts.into() })
        };
        Some(FIELD.replace_all(format.trim_end_matches("\\n"), field).into_owned())
    }

    /// A step in a few words.
    pub fn describe(&self, step: usize) -> String {
        let Site { event, name, shape, .. } = self.site(step);
        let value = || super::text(&self.value(step));
        match event {
            Event::Enter => format!("enter {name}"),
            Event::Print(_) => self.printed(step).unwrap_or_default(),
            Event::Condition => value(),
            _ if *shape == ValueShape::EMPTY => name.clone(),
            Event::Return => format!("return {}", value()),
            _ => format!("{name} = {}", value()),
        }
    }

    /// Each function with its calls and its own steps, the busiest first.
    pub fn functions(&self) -> Vec<(&str, usize, usize)> {
        let mut counts = HashMap::<_, (usize, usize)>::new();
        for (index, step) in self.steps.iter().enumerate().filter(|(_, step)| step.depth > 0) {
            let (calls, steps) = counts.entry(self.site(step.entry).name.as_str()).or_default();
            *calls += usize::from(step.entry == index);
            *steps += 1;
        }
        let mut all: Vec<_> = counts.into_iter().map(|(name, (calls, steps))| (name, calls, steps)).collect();
        all.sort_by_key(|&(name, _, steps)| (std::cmp::Reverse(steps), name));
        all
    }
}

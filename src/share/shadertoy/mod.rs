//! Writes a project as Shadertoy's code: one tab, or its JSON with Common and up to four buffers.

mod channels;
mod code;
mod passes;
mod values;

use std::collections::HashSet;

use serde_json::{Value as Json, json};

use super::BuiltProject;
use crate::diagnostic::{Diagnostic, Span};
use crate::glsl::Section;
use channels::Input;
use code::Tab;

fn refusal(place: &Span, what: impl std::fmt::Display) -> Diagnostic {
    place.error(format!("Shadertoy cannot express {what}"))
}

/// Shadertoy's ids of its first buffer and of its image.
const FIRST_BUFFER_ID: usize = 257;
const IMAGE_ID: usize = 37;

pub fn tab(built: &BuiltProject, notes: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let passes = passes::of(built)?;
    if let [buffer, _, ..] = &passes[..] {
        return Err(buffer
            .pass
            .place
            .error(format!("one tab has no room for the pass `{}`; write a .json file", buffer.pass.name)));
    }
    let tab = Tab::of(built, &passes, &passes[0], notes)?;
    if let Some(channel) = tab.channels.iter().find(|channel| channel.input != Input::Nothing) {
        return Err(channel.place.error(format!("code alone cannot feed `{}`; write a .json file", channel.sampler)));
    }
    Ok(credit(built) + &joined(&tab.print(&HashSet::new())?))
}

pub fn json(built: &BuiltProject, notes: &mut Vec<Diagnostic>) -> Result<String, Diagnostic> {
    let passes = passes::of(built)?;
    let tabs = passes.iter().map(|pass| Tab::of(built, &passes, pass, notes)).collect::<Result<Vec<_>, _>>()?;
    let (common, codes) = with_common(&tabs)?;
    let mut listed = Vec::new();
    for (index, (tab, code)) in tabs.iter().zip(codes).enumerate() {
        let inputs: Vec<_> = tab.channels.iter().filter_map(channels::Channel::json).collect();
        if index + 1 == tabs.len() {
            listed.insert(0, pass_json("Image", "image", credit(built) + &code, inputs, Some(IMAGE_ID)));
        } else {
            let name = format!("Buffer {}", char::from(b'A' + index as u8));
            listed.push(pass_json(&name, "buffer", code, inputs, Some(FIRST_BUFFER_ID + index)));
        }
    }
    if !common.is_empty() {
        listed.push(pass_json("Common", "common", common, Vec::new(), None));
    }
    let info =
        json!({ "id": "", "name": built.title(), "username": "", "description": "", "tags": [], "published": 0 });
    Ok(format!("{:#}\n", json!({ "ver": "0.1", "info": info, "renderpass": listed })))
}

fn pass_json(name: &str, kind: &str, code: String, inputs: Vec<Json>, output: Option<usize>) -> Json {
    let outputs: Vec<_> = output.iter().map(|id| json!({ "id": id, "channel": 0 })).collect();
    json!({ "name": name, "type": kind, "description": "", "inputs": inputs, "outputs": outputs, "code": code })
}

fn credit(built: &BuiltProject) -> String {
    let lines: String = built.credit().map(|line| format!("// {}\n", line.trim_end_matches('\\'))).collect();
    if lines.is_empty() { lines } else { lines + "\n" }
}

fn joined(sections: &[Section]) -> String {
    sections.iter().map(|section| &*section.text).collect::<Vec<_>>().join("\n")
}

/// Common's code, and each tab's. Common takes the files that every pass includes, if they stand on their own.
fn with_common(tabs: &[Tab]) -> Result<(String, Vec<String>), Diagnostic> {
    let shared = code::used_in_shared_files(tabs);
    if !shared.is_empty() {
        let printed = tabs.iter().map(|tab| tab.print(&shared)).collect::<Result<Vec<_>, _>>().unwrap_or_default();
        let is_everywhere =
            |section: &&Section| section.source.is_some() && printed.iter().all(|own| own.contains(section));
        let common: Vec<_> = printed.iter().take(1).flatten().filter(is_everywhere).cloned().collect();
        let rest = |own: &Vec<Section>| {
            joined(&own.iter().filter(|section| !common.contains(section)).cloned().collect::<Vec<_>>())
        };
        let (text, codes): (_, Vec<_>) = (joined(&common), printed.iter().map(rest).collect());
        let is_same =
            |(own, code): (&Vec<Section>, &String)| code::is_reordering(&format!("{text}{code}"), &joined(own));
        if !common.is_empty() && printed.iter().zip(&codes).all(is_same) {
            return Ok((text, codes));
        }
    }
    let codes = tabs.iter().map(|tab| Ok(joined(&tab.print(&HashSet::new())?)));
    Ok((String::new(), codes.collect::<Result<_, Diagnostic>>()?))
}

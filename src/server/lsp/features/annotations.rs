//! What the editor draws in and beside the text: colours of names, folds, parameter hints and swatches.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Query, parameter};
use crate::ide::{self, FoldKind, SymbolKind};
use crate::server::lsp::positions;

pub const TOKEN_TYPES: [&str; 7] = ["variable", "parameter", "property", "function", "struct", "macro", "comment"];
pub const TOKEN_MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

pub fn semantic_tokens(query: &Query) -> Answer {
    let text = &query.source.text;
    let units = |text: &str| text.encode_utf16().count();
    let mut data = Vec::new();
    // Each token's place is given from the one before.
    let mut previous = 0;
    for token in ide::highlights(query.shader_set()?.indexed(), &query.source.path) {
        let (Some(between), Some(own)) = (text.get(previous..token.bytes.start), text.get(token.bytes.clone())) else {
            continue;
        };
        let kind = match token.kind {
            SymbolKind::Parameter => 1,
            SymbolKind::Field => 2,
            SymbolKind::Function => 3,
            SymbolKind::Struct => 4,
            SymbolKind::Macro => 5,
            SymbolKind::Inactive => 6,
            _ => 0,
        };
        let modifiers = usize::from(token.is_declaration)
            | usize::from(token.is_read_only) << 1
            | usize::from(token.is_built_in) << 2;
        let on_its_line = between.rsplit('\n').next().unwrap_or_default();
        data.extend([between.matches('\n').count(), units(on_its_line), units(own), kind, modifiers]);
        previous = token.bytes.start;
    }
    Ok(json!({ "data": data }))
}

pub fn folding_ranges(query: &Query) -> Answer {
    let folds = ide::folds(&query.source.text).into_iter().map(|(lines, kind)| {
        let mut fold = json!({ "startLine": lines.start(), "endLine": lines.end() });
        match kind {
            FoldKind::Block => {}
            FoldKind::Branch => fold["kind"] = "region".into(),
            FoldKind::Comment => fold["kind"] = "comment".into(),
            FoldKind::Includes => fold["kind"] = "imports".into(),
        }
        fold
    });
    Ok(folds.collect())
}

pub fn inlay_hints(query: &Query) -> Answer {
    const PARAMETER: u8 = 2;
    let hints = ide::parameter_hints(query.shader_set()?.indexed(), &query.source.path, query.bytes()?);
    let hint = |(offset, name): (usize, String)| {
        let position = positions::position(&query.source, offset);
        json!({ "position": position, "label": name + ":", "kind": PARAMETER, "paddingRight": true })
    };
    Ok(hints.into_iter().map(hint).collect())
}

pub fn colors(query: &Query) -> Answer {
    let swatches = ide::colors(&query.source.text).into_iter().map(|(bytes, color)| {
        let [red, green, blue, alpha] = color.map(crate::project::widen);
        json!({ "range": query.range(bytes), "color": { "red": red, "green": green, "blue": blue, "alpha": alpha } })
    });
    Ok(swatches.collect())
}

pub fn color_presentations(query: &Query) -> Answer {
    #[derive(Deserialize)]
    struct Color {
        red: f32,
        green: f32,
        blue: f32,
        alpha: f32,
    }
    let Color { red, green, blue, alpha } = parameter(query.params, "color")?;
    let bytes = query.bytes()?;
    let text = ide::color_text(&query.source.text, bytes.clone(), [red, green, blue, alpha]);
    Ok(Value::Array(vec![json!({ "label": text, "textEdit": { "range": query.range(bytes), "newText": text } })]))
}

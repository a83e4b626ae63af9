//! Any text gets an answer, at any place. These call `ide` directly, which is quick enough for thousands of cases.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shaderpad::diagnostic::Source;
use shaderpad::ide::{self, Cursor};
use shaderpad::workspace::Workspace;

use super::{LIBRARY, SCENE};
use crate::folder::Folder;
use crate::harness::samples;

/// Each file's name and text.
fn shaders() -> Vec<(&'static str, String)> {
    let code = format!("{LIBRARY}{}", samples::code(5));
    let lone = samples::DIALECTS.iter().filter(|(_, files)| files.len() == 1).map(|(_, files)| files[0]);
    let dialects = lone.map(|(name, text)| (name, samples::fill(name, text, "vec3(1.0, 0.5, 0.0)", &code)));
    dialects.chain([("a.frag", SCENE.to_owned())]).collect()
}

fn ask_everything(workspace: &mut Workspace, source: &Arc<Source>, offsets: &[usize]) {
    let (path, text) = (&source.path, &source.text);
    workspace.set_text(source.clone());
    let older = workspace.last_shader_set(path).unwrap();
    let shader_set = workspace.shader_set(path).unwrap();
    let shader_set = shader_set.indexed();
    for &offset in offsets {
        let cursor = Cursor::new(source, offset);
        ide::completions(shader_set, &cursor, &|_| Vec::new());
        ide::signature_help(shader_set, &cursor);
        if cursor.is_served_by(older.indexed()) {
            ide::completions(older.indexed(), &cursor, &|_| Vec::new());
        }
        ide::hover(shader_set, path, offset);
        ide::definitions(shader_set, path, offset);
        let spellings = ide::references(&[shader_set], path, offset);
        let mut spellings: Vec<_> = spellings.iter().map(|(span, _)| &span.source.text[span.range.clone()]).collect();
        spellings.dedup();
        assert!(spellings.len() <= 1, "{spellings:?}");
        drop(ide::rename(&[shader_set], path, offset, "uv"));
    }
    let highlights = ide::highlights(shader_set, path);
    assert!(highlights.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start), "{highlights:?}");
    assert!(highlights.iter().all(|token| !text[token.bytes.clone()].contains('\n')));
    for symbol in ide::outline(shader_set, path) {
        assert!(symbol.bytes.start <= symbol.name_bytes.start && symbol.name_bytes.end <= symbol.bytes.end);
    }
    ide::parameter_hints(shader_set, path, 0..text.len());
    ide::search_symbols([source.clone()].into_iter(), "");
    ide::folds(text);
    ide::colors(text);
}

#[test]
fn every_prefix_of_a_shader_gets_an_answer() {
    let (folder, mut workspace) = (Folder::with(&[("lib/lamp.glsl", LIBRARY)]), Workspace::default());
    for (name, text) in shaders() {
        let step = if text == SCENE { 1 } else { 13 };
        for (end, _) in text.char_indices().step_by(step) {
            ask_everything(&mut workspace, &Source::new(folder.path(name), &text[..end]), &[end]);
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
    #[test]
    fn a_shader_with_any_edit_gets_an_answer(
        (name, text) in proptest::sample::select(shaders()),
        start in any::<proptest::sample::Index>(),
        length in 0..30usize,
        typed in "([(){}\\[\\];,.#=é🌈\"\\\\ \n]|/\\*|//|\n#define |\n#if |##|struct |vec3|gain|TWICE){0,6}",
    ) {
        let (folder, mut workspace) = (Folder::with(&[("lib/lamp.glsl", LIBRARY)]), Workspace::default());
        workspace.set_text(Source::new(folder.path(name), &*text));
        workspace.shader_set(&folder.path(name));
        let start = text.floor_char_boundary(start.index(text.len()));
        let text = [&text[..start], &typed, &text[text.floor_char_boundary(start + length)..]].concat();
        let offsets = [start, start + typed.len(), text.floor_char_boundary(start + 80)];
        ask_everything(&mut workspace, &Source::new(folder.path(name), text), &offsets);
    }
}

//! Checks that modules import one way only. In each list, a module may use only those before it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::regex;

const TOP_LEVEL: &[&str] = &[
    "diagnostic",
    "budget",
    "programs",
    "files",
    "watch",
    "project",
    "glsl",
    "graph",
    "asset",
    "mesh",
    "input",
    "dialect",
    "gl",
    "render",
    "playground",
    "debug",
    "export",
    "share",
    "sketch",
    "ide",
    "workspace",
    "server",
    "app",
    "cli",
];

const RENDER: &[&str] =
    &["program", "resources", "scene", "bindings", "pipeline", "build", "frame", "execute", "capture", "renderer"];

const GLSL: &[&str] = &[
    "types",
    "added_names",
    "preprocess",
    "problem",
    "syntax",
    "analysis",
    "highlight",
    "stage",
    "transform",
    "report",
    "frontend",
];

#[test]
fn the_stages_of_glsl_import_one_way() {
    assert_eq!(violations(&["glsl"], GLSL), Vec::<String>::new());
}

#[test]
fn top_level_modules_import_one_way() {
    assert_eq!(violations(&[], TOP_LEVEL), Vec::<String>::new());
}

#[test]
fn the_stages_of_render_import_one_way() {
    assert_eq!(violations(&["render"], RENDER), Vec::<String>::new());
}

#[test]
fn a_wrong_order_and_an_unlisted_module_are_reported() {
    let reversed: Vec<_> = RENDER[1..].iter().rev().copied().collect();
    let found = violations(&["render"], &reversed);
    assert!(found.contains(&"render::build::builder uses pipeline".to_owned()), "{found:?}");
    assert!(found.contains(&"program is not in the list".to_owned()), "{found:?}");
}

#[test]
fn paths_are_found_in_groups_and_through_super() {
    let code = "use crate::{gl::{self, Rect}, files};\n// crate::app\nsuper::super::scene::f();";
    let paths = used_paths(code, &["render", "build", "builder"]);
    assert_eq!(paths, [vec!["gl"], vec!["files"], vec!["render", "scene", "f"]]);
}

/// The imports among the children of `parent` that go against `order`, and the children that it leaves out.
fn violations(parent: &[&str], order: &[&str]) -> Vec<String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folder = source.join(parent.join("/"));
    let root = fs::read_to_string(folder.join(if parent.is_empty() { "lib.rs" } else { "mod.rs" })).unwrap();
    let reexports: Vec<_> = regex(r"\buse (\w+)::([^;]*);").captures_iter(&root).collect();
    let rank = |name: &str| order.iter().position(|listed| *listed == name);
    // A name that the parent re-exports counts as the child that it comes from.
    let rank_of_used = |name: &str| {
        rank(name).or_else(|| rank(&reexports.iter().find(|export| words(&export[2]).any(|word| word == name))?[1]))
    };

    let mut found = Vec::new();
    for file in rust_files(&folder) {
        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let module: Vec<_> = relative.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
        let Some(&child) = module.get(parent.len()) else { continue };
        // Tests may use any module, as those that compare the GLSL analysis with the driver do.
        if ["lib", "main", "layering"].contains(&child) || module.contains(&"tests") {
            continue;
        }
        let Some(own_rank) = rank(child) else {
            found.push(format!("{child} is not in the list"));
            continue;
        };
        let code = fs::read_to_string(&file).unwrap();
        let before_tests = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for path in used_paths(before_tests, &module) {
            if let Some([name, ..]) = path.strip_prefix(parent)
                && let Some(used_rank) = rank_of_used(name)
                && used_rank > own_rank
            {
                found.push(format!("{} uses {}", module.join("::"), order[used_rank]));
            }
        }
    }
    found
}

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// The paths in `code` that begin with `crate` or `super`, made absolute. A group gives the first name of each item.
fn used_paths<'a>(code: &'a str, module: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut paths = Vec::new();
    for found in regex(r"//.*|\b((?:crate|super)(?:::\w+)+|crate|super)\b(?:::\{([^;]*))?").captures_iter(code) {
        let Some(written) = found.get(1) else { continue };
        let mut path = module.to_vec();
        for segment in written.as_str().split("::") {
            match segment {
                "crate" => path.clear(),
                "super" => path.truncate(path.len().saturating_sub(1)),
                name => path.push(name),
            }
        }
        let Some(group) = found.get(2) else {
            paths.push(path);
            continue;
        };
        let mut depth = 0;
        let items = group.as_str().split(|character: char| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            character == ',' && depth == 0
        });
        for name in items.filter_map(|item| words(item).next()) {
            paths.push(path.iter().copied().chain([name]).collect());
        }
    }
    paths
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

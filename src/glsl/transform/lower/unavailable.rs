//! What cannot be rewritten for an older driver. It is removed if `main` never reaches it, and else refused by name.

use std::collections::HashMap;

use super::Target;
use crate::diagnostic::Diagnostic;
use crate::glsl::TokenStream;
use crate::glsl::analysis::reached_from;
use crate::glsl::problem::Problem;
use crate::glsl::syntax::{Declaration, StatementKind, Tokens, Unit};

/// A feature, by the name that a message gives it.
#[derive(Clone, Copy)]
pub struct Need<'a> {
    pub name: &'a str,
    pub version: u32,
    pub extension: &'a str,
}

const IMAGE: Need = Need { name: "an image", version: 420, extension: "GL_ARB_shader_image_load_store" };
const COUNTER: Need = Need { name: "an atomic counter", version: 420, extension: "GL_ARB_shader_atomic_counters" };
const STORAGE: Need = Need { name: "a storage buffer", version: 430, extension: "GL_ARB_shader_storage_buffer_object" };
const NESTED_ARRAY: Need = Need { name: "an array of arrays", version: 430, extension: "GL_ARB_arrays_of_arrays" };

/// Built-in names, with the version and the extension that bring them.
const BUILT_INS: [(&str, u32, &str); 7] = [
    ("memoryBarrier", 420, IMAGE.extension),
    ("memoryBarrierImage memoryBarrierBuffer memoryBarrierAtomicCounter", 430, "GL_ARB_compute_shader"),
    ("textureQueryLevels", 430, "GL_ARB_texture_query_levels"),
    ("textureSamples", 450, "GL_ARB_shader_texture_image_samples"),
    ("gl_CullDistance", 450, "GL_ARB_cull_distance"),
    ("gl_HelperInvocation", 450, "GL_ARB_ES3_1_compatibility"),
    ("gl_BaseVertex gl_BaseInstance gl_DrawID anyInvocation allInvocations allInvocationsEqual", 460, ""),
];

impl Need<'_> {
    pub(super) fn is_met(self, target: &Target) -> bool {
        target.has(self.version, self.extension)
    }

    pub(super) fn refusal(self, code: &TokenStream, token: usize, target: &Target) -> Diagnostic {
        let dotted = |version: u32| format!("{}.{}", version / 100, version / 10 % 10);
        let text = if target.newest >= self.version {
            format!("{} needs `#version {}`", self.name, self.version)
        } else {
            format!(
                "{} needs OpenGL {}, and this driver has {}",
                self.name,
                dotted(self.version),
                dotted(target.newest)
            )
        };
        Problem::error(token..token + 1, text).diagnostic(code)
    }
}

fn need_of(declaration: &Declaration, code: &TokenStream) -> Option<Need<'static>> {
    let (kind, name) = (&declaration.kind, declaration.kind.text(code));
    let shape = ["image", "iimage", "uimage"].iter().find_map(|start| name.strip_prefix(start));
    let is_nested = |declaration: &Declaration| {
        declaration.names.iter().any(|name| declaration.kind.lengths.len() + name.lengths.len() > 1)
    };
    if shape.is_some_and(|shape| ["1D", "2D", "3D", "Cube", "Buffer"].iter().any(|start| shape.starts_with(start))) {
        Some(IMAGE)
    } else if name == "atomic_uint" {
        Some(COUNTER)
    } else if kind.has(code, &["buffer"]) {
        Some(STORAGE)
    } else if is_nested(declaration) || kind.members.iter().flatten().any(is_nested) {
        Some(NESTED_ARRAY)
    } else {
        None
    }
}

/// The names by which code uses what is declared.
fn handles(declaration: &Declaration, code: &TokenStream) -> Vec<usize> {
    let kind = &declaration.kind;
    let mut names: Vec<_> = declaration.names.iter().map(|name| name.name).collect();
    if names.is_empty() && !kind.qualifiers.is_empty() {
        names.extend(kind.members.iter().flatten().flat_map(|member| &member.names).map(|name| name.name));
    }
    names.extend(kind.name.filter(|&name| name > 0 && code.text(name - 1) == "struct"));
    names
}

/// The tokens to remove.
pub(super) fn find_unused(code: &TokenStream, unit: &Unit, target: &Target) -> Result<Vec<Tokens>, Diagnostic> {
    let unmet = |declaration| need_of(declaration, code).filter(|need| !need.is_met(target));
    // Each name that must not be used, with the token to blame in place of the use.
    let mut forbidden = HashMap::new();
    for (names, version, extension) in BUILT_INS {
        if !target.has(version, extension) {
            forbidden.extend(names.split(' ').map(|name| (name, (Need { name, version, extension }, None))));
        }
    }
    for function in unit.functions() {
        forbidden.remove(code.text(function.name));
    }
    let (mut removed, mut roots) = (Vec::new(), Vec::new());
    for global in unit.globals() {
        let Some(need) = unmet(global) else {
            roots.push(global.tokens.clone());
            continue;
        };
        for name in handles(global, code) {
            let blamed = if global.kind.members.is_some() { global.kind.name } else { Some(name) };
            forbidden.insert(code.text(name), (need, blamed));
        }
        removed.push(global.tokens.clone());
    }
    let first_use = |mut tokens: Tokens| {
        tokens.find_map(|token| {
            let (need, blamed) = forbidden.get(code.text(token))?;
            (token == 0 || code.text(token - 1) != ".").then_some((*need, blamed.unwrap_or(token)))
        })
    };
    let mut in_use = roots.iter().cloned().find_map(first_use);
    // Code with a syntax error may call anything, and must reach the driver.
    if !unit.errors.is_empty() {
        roots.push(0..code.tokens.len());
    }
    let reached = reached_from(roots, code, unit);

    let mut is_in_unreached = false;
    for function in unit.functions() {
        let mut declarations: Vec<_> = function.parameters.iter().collect();
        if let Some(body) = &function.body {
            body.walk(&mut |statement| {
                if let StatementKind::Declaration(declaration) = &statement.kind {
                    declarations.push(declaration);
                }
            });
        }
        let declared = declarations.into_iter().find_map(|own| Some((unmet(own)?, own.names.first()?.name)));
        let found = first_use(function.tokens.clone()).or(declared);
        if reached.contains(code.text(function.name)) {
            in_use = in_use.or(found);
        } else {
            is_in_unreached |= found.is_some();
        }
    }
    if let Some((need, token)) = in_use {
        return Err(need.refusal(code, token, target));
    }
    if is_in_unreached {
        // Those that call such a function must go with it.
        let unreached = unit.functions().filter(|function| !reached.contains(code.text(function.name)));
        removed.extend(unreached.map(|function| function.tokens.clone()));
    }
    Ok(removed)
}

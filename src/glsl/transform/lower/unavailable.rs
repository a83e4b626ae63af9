//! What cannot be rewritten for an older driver. It is removed if `main` never reaches it, and else refused by name.

use std::collections::{HashMap, HashSet};

use super::TargetGlsl;
use super::names::Names;
use crate::diagnostic::Diagnostic;
use crate::glsl::analysis::reached_overloads;
use crate::glsl::problem::Problem;
use crate::glsl::syntax::{Declaration, StatementKind, Tokens, Unit};
use crate::glsl::{StageKind, TokenStream};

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
const BUILT_INS: [(&str, u32, &str); 10] = [
    ("memoryBarrier", 420, IMAGE.extension),
    ("memoryBarrierImage memoryBarrierBuffer memoryBarrierAtomicCounter", 430, "GL_ARB_compute_shader"),
    (
        "gl_MaxImageUnits gl_MaxImageSamples gl_MaxFragmentImageUniforms gl_MaxCombinedImageUniforms",
        420,
        IMAGE.extension,
    ),
    ("gl_MaxAtomicCounterBindings gl_MaxFragmentAtomicCounters gl_MaxCombinedAtomicCounters", 420, COUNTER.extension),
    ("gl_MaxComputeWorkGroupCount gl_MaxComputeWorkGroupSize", 430, "GL_ARB_compute_shader"),
    ("textureQueryLevels", 430, "GL_ARB_texture_query_levels"),
    ("textureSamples", 450, "GL_ARB_shader_texture_image_samples"),
    ("gl_CullDistance", 450, "GL_ARB_cull_distance"),
    ("gl_HelperInvocation", 450, "GL_ARB_ES3_1_compatibility"),
    ("gl_BaseVertex gl_BaseInstance gl_DrawID anyInvocation allInvocations allInvocationsEqual", 460, ""),
];
/// The same, for those that other stages had sooner.
const FRAGMENT_BUILT_INS: (&str, u32, &str) = ("gl_Layer gl_ViewportIndex", 430, "GL_ARB_fragment_layer_viewport");

impl Need<'_> {
    pub(super) fn is_met(self, target: &TargetGlsl) -> bool {
        target.has(self.version, self.extension)
    }

    pub(super) fn refusal(self, code: &TokenStream, token: usize, target: &TargetGlsl) -> Diagnostic {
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
pub(super) fn find_unused(code: &TokenStream, unit: &Unit, target: &TargetGlsl) -> Result<Vec<Tokens>, Diagnostic> {
    let unmet = |declaration| need_of(declaration, code).filter(|need| !need.is_met(target));
    // Each name that must not be used, with the token to blame in place of the use.
    let mut forbidden = HashMap::new();
    let of_stage = (target.stage == StageKind::Fragment).then_some(FRAGMENT_BUILT_INS);
    for (names, version, extension) in BUILT_INS.into_iter().chain(of_stage) {
        if !target.has(version, extension) {
            forbidden.extend(names.split(' ').map(|name| (name, (Need { name, version, extension }, None))));
        }
    }
    let variables = unit.globals().flat_map(|global| &global.names).map(|variable| variable.name);
    for own in unit.functions().map(|function| function.name).chain(variables) {
        if !code.text(own).starts_with("gl_") {
            forbidden.remove(code.text(own));
        }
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
    let is_mentioned = code.names().any(|(_, name)| forbidden.contains_key(name));
    let resolved = if is_mentioned { Names::resolve(code, unit) } else { Names::default() };
    let first_use = |mut tokens: Tokens| {
        tokens.find_map(|token| {
            let (need, blamed) = forbidden.get(code.text(token))?;
            let is_field = code.follows_dot(token);
            let is_local = resolved.local.contains(&token) && !need.name.starts_with("gl_");
            (!is_field && !is_local).then_some((*need, blamed.unwrap_or(token)))
        })
    };
    let mut in_use = roots.iter().cloned().find_map(first_use);
    // Code with a syntax error may call anything, and must reach the driver.
    if !unit.errors.is_empty() {
        roots.push(0..code.tokens.len());
    }
    // A subroutine is called through a uniform, and not by its name.
    let subroutines = unit.functions().filter(|function| function.returns.has(code, &["subroutine"]));
    roots.extend(subroutines.map(|function| function.tokens.clone()));
    let reached = reached_overloads(roots, code, unit, &resolved.callees);
    let reached_names: HashSet<_> = reached.iter().map(|&name| code.text(name)).collect();

    let mut is_in_unreached = false;
    let mut unreached = Vec::new();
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
        // A resolved call reaches only the definition, which still needs its prototypes.
        let is_needed = function.body.is_none() && found.is_none() && reached_names.contains(code.text(function.name));
        if reached.contains(&function.name) || is_needed {
            in_use = in_use.or(found);
        } else {
            is_in_unreached |= found.is_some();
            unreached.push(function.tokens.clone());
        }
    }
    if let Some((need, token)) = in_use {
        return Err(need.refusal(code, token, target));
    }
    if is_in_unreached {
        // Those that call such a function must go with it.
        removed.extend(unreached);
    }
    Ok(removed)
}

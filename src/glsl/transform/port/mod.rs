//! Rewrites old or WebGL-only code as GLSL 3.30 that strict drivers take, with the same meaning.

mod zero;

use std::collections::HashSet;
use std::sync::Arc;

use crate::glsl::analysis::{DataType, Scope, value_type};
use crate::glsl::preprocess::scanner::ASSIGNMENTS;
use crate::glsl::stage::Unported;
use crate::glsl::syntax::{self, StatementKind, Unit};
use crate::glsl::transform::lenient;
use crate::glsl::{Directive, Edits, Rewrite, Stage, StageKind, TokenStream, Version};

pub use crate::glsl::added_names::{COLOR, RENAMED};

/// A `main` that is added must call this first.
pub const START: &str = "shaderpad_start();";

const LATER_KEYWORDS: &str = "active atomic_uint buffer case centroid coherent common filter flat half image1D image2D image3D \
    imageCube input layout noperspective output packed partition patch precise readonly resource restrict row_major sample \
    shared smooth subroutine superp uint uvec2 uvec3 uvec4 volatile writeonly mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 \
    mat4x3 mat4x4 dmat2 dmat3 dmat4 asm cast class enum external fixed interface long namespace public short template this union \
    unsigned";

const FUNCTIONS_OF_400: [&str; 10] = [
    "fma",
    "frexp",
    "ldexp",
    "bitCount",
    "bitfieldExtract",
    "bitfieldInsert",
    "bitfieldReverse",
    "findLSB",
    "findMSB",
    "textureGather",
];

/// The present name of an old texture function.
pub fn sampling_function(name: &str) -> Option<String> {
    let shaped = name.strip_prefix("texture")?.trim_end_matches("EXT").trim_end_matches("ARB");
    let way = ["2DRect", "1D", "2D", "3D", "Cube"].iter().find_map(|shape| shaped.strip_prefix(shape))?;
    ["", "Lod", "Proj", "ProjLod", "Grad", "ProjGrad"].contains(&way).then(|| format!("texture{way}"))
}

/// Whether a stage uses what core profiles have dropped.
pub fn is_old(stage: &Stage) -> bool {
    if stage.version.number < 130 {
        return true;
    }
    let keywords = ["gl_FragColor", "gl_FragData", "varying", "attribute"];
    !stage.version.is_es()
        && (keywords.iter().any(|keyword| stage.has_tokens(&[keyword]))
            || stage.leaves_undeclared(|name| sampling_function(name).is_some()))
}

/// The stage with today's names, and no precisions.
pub(in crate::glsl) fn with_todays_words(stage: &Stage) -> Stage {
    let mut edits = renames(stage, &taken_names(stage));
    drop_precision(stage, &mut edits);
    stage.rewritten(Rewrite::of(stage, edits))
}

/// Gives old words today's spelling, and another name to each that is `taken`.
fn renames(stage: &Stage, taken: &HashSet<&str>) -> Edits {
    let (code, mut edits) = (stage.code(), Edits::default());
    let is_old_word = |name: &str| {
        name.starts_with("texture") || matches!(name, "attribute" | "varying" | "gl_FragColor" | "gl_FragDepthEXT")
    };
    if taken.is_empty() && !stage.names().any(is_old_word) {
        return edits;
    }
    let varying = if stage.kind == StageKind::Vertex { "out" } else { "in" };
    for (at, name) in code.names() {
        let called = code.text(at + 1) == "(";
        let present = match name {
            // A variable would hide the function that `texture2D` becomes.
            "texture" | "textureLod" | "textureProj" | "textureGrad" if !called => format!("{name}{RENAMED}"),
            _ if taken.contains(name) => format!("{name}{RENAMED}"),
            "attribute" => "in".into(),
            "varying" => varying.into(),
            "gl_FragColor" => COLOR.into(),
            "gl_FragDepthEXT" => "gl_FragDepth".into(),
            _ => match sampling_function(name) {
                Some(present) if called => present,
                _ => continue,
            },
        };
        edits.replace(at, &present);
    }
    edits
}

/// All its edits come from the user's own syntax tree. Only the finished stage is parsed again.
pub struct Port {
    /// With today's names. What cannot be parsed still goes to the driver, which will say what is wrong.
    pub stage: Stage,
}

impl Port {
    pub fn new(stage: &Stage) -> Self {
        let taken = taken_names(stage);
        // A keyword that is used as a name, or a precision in an odd place, would spoil the tree.
        let has_sound_tree = taken.is_empty() && stage.unit().errors.is_empty();
        Self { stage: if has_sound_tree { stage.renamed(renames(stage, &taken)) } else { with_todays_words(stage) } }
    }

    /// Whether the code has a global variable or a function of this name.
    pub fn declares(&self, name: &str) -> bool {
        let unit = self.stage.unit();
        let variables = unit.globals().flat_map(|global| &global.names).map(|variable| variable.name);
        variables
            .chain(unit.functions().filter(|function| function.body.is_some()).map(|function| function.name))
            .any(|token| self.stage.code().text(token) == name)
    }

    /// `header` and `footer` go around the code, untouched by its macros. Directives that are `handled` are dropped.
    pub fn finish(self, header: &str, footer: &str, handled: &[&str]) -> Stage {
        let mut ported = self.rewrite(header, footer, handled, true);
        ported.unported = Some(Arc::new(Unported { stage: self.stage, header: header.into(), footer: footer.into() }));
        ported
    }

    fn rewrite(&self, header: &str, footer: &str, handled: &[&str], zeroes: bool) -> Stage {
        let (code, stage, mut edits) = (self.stage.code(), &self.stage, Edits::default());
        let unit = stage.unit();
        let (mut outputs, mut start) = (String::new(), String::new());
        drop_precision(stage, &mut edits);
        let data = code.occurrences("gl_FragData").inspect(|&token| edits.replace(token, "shaderpad_data"));
        if let Some(last) = data.map(|token| code.text(token + 2).parse().unwrap_or(0u8)).max() {
            outputs = format!("out vec4 shaderpad_data[{}];", u32::from(last) + 1);
        } else if code.mentions(COLOR) || footer.contains(COLOR) {
            outputs = format!("out vec4 {COLOR};");
            start = format!("{COLOR} = vec4(0); ");
        }
        if unit.errors.is_empty() && zeroes {
            let mains = unit.functions().filter(|function| code.text(function.name) == "main");
            mains.filter_map(|main| main.body.as_ref()).for_each(|body| edits.after(body.tokens.start, START));
            start += &zero::edit(code, unit, &mut edits);
        }
        if unit.errors.is_empty() {
            separate_scopes(code, unit, &mut edits);
            let scope = scope_with_header(code, unit, header);
            lenient::edit(code, unit, scope, &mut edits);
        }
        let version = match stage.version {
            old if old.is_es() || old.number < 330 => Version::DEFAULT,
            // Fewer drivers have 4.60, and it adds next to nothing.
            mut version => {
                version.number = version.number.min(450);
                version
            }
        };
        let packs = stage.names().any(|name| name.contains("pack") && name.ends_with("2x16")) && version.number < 420;
        // Lenient hosts turn an int into a uint unasked.
        let converts = !stage.version.is_es() && version.number < 400 && code.mentions("uint");
        // Ghostty compiles Shadertoy's code as GLSL 4.30.
        let calls_later = version.number < 400 && FUNCTIONS_OF_400.iter().any(|name| stage.has_tokens(&[name, "("]));
        let has_braced_value =
            version.number < 420 && code.occurrences("{").any(|token| code.text(token.wrapping_sub(1)) == "=");
        let extensions = [
            (packs, "shading_language_packing"),
            (converts || calls_later, "gpu_shader5"),
            (has_braced_value, "shading_language_420pack"),
        ];
        let extensions = extensions.into_iter().filter(|(needed, _)| *needed);
        let extensions: String = extensions.map(|(_, name)| format!("#extension GL_ARB_{name} : enable\n")).collect();
        let for_driver = |Directive { name, rest, .. }: &&Directive| match &**name {
            "pragma" => false,
            "extension" => {
                !stage.version.is_es() && !["GL_OES_", "GL_EXT_", "all"].iter().any(|start| rest.starts_with(start))
            }
            name => !handled.contains(&name),
        };
        // A fault at the end of the user's code must be told there.
        let is_whole = unit.errors.is_empty() || code.occurrences("{").count() == code.occurrences("}").count();
        let footer = format!("void {} {{ {start}}}\n{footer}", START.trim_end_matches(';'));
        let mut ported = stage.rewritten(Rewrite {
            version,
            directives: stage.directives().iter().filter(for_driver).cloned().collect(),
            header: format!("{extensions}{outputs}\nvoid {START}\n{header}"),
            footer: if is_whole { footer } else { String::new() },
            edits,
        });
        ported.is_ported = true;
        ported.warning = unit.errors.first().and_then(|error| {
            let cause =
                format!("shaderpad cannot parse this ({}), so variables with no value are not zeroed", error.message);
            Some(code.span(error.tokens.start)?.warning(cause))
        });
        ported
    }
}

impl Stage {
    /// Ported without the zeros, which WebGL gives by itself. Any other stage is left as it is.
    pub fn for_webgl(&self) -> Self {
        let Some(Unported { stage, header, footer }) = self.unported.as_deref() else { return self.clone() };
        Port { stage: stage.clone() }.rewrite(header, &footer.replace(START, ""), &[], false)
    }
}

/// It means nothing on the desktop, and some of its forms are errors there.
fn drop_precision(stage: &Stage, edits: &mut Edits) {
    let code = stage.code();
    let levels = ["highp", "mediump", "lowp"].into_iter().filter(|level| stage.has_tokens(&[level]));
    for level in levels.flat_map(|level| code.occurrences(level)) {
        // A statement that lacks its semicolon stays, for the sake of the message.
        match (code.text(level.wrapping_sub(1)), code.text(level + 2)) {
            ("precision", ";") => edits.remove(level - 1..level + 3),
            ("precision", _) => {}
            _ => edits.remove(level..level + 1),
        }
    }
}

/// A scope that knows the variables which `header` declares.
fn scope_with_header<'a>(code: &'a TokenStream, unit: &'a Unit, header: &'a str) -> Scope<'a> {
    let mut scope = Scope::new(code, unit);
    scope.assume(COLOR, DataType::VEC4);
    for window in crate::glsl::preprocess::scanner::tokens(header).collect::<Vec<_>>().windows(3) {
        match (DataType::named(window[0]), window[2]) {
            (Some(element), "[") => scope.assume(window[1], DataType::array(element, None)),
            (Some(data_type), ";" | "," | "=") => scope.assume(window[1], data_type),
            _ => {}
        }
    }
    scope
}

/// The keywords and functions of other versions that this code uses as names of its own.
fn taken_names(stage: &Stage) -> HashSet<&str> {
    let code = stage.code();
    let mut taken = HashSet::new();
    if stage.version == Version::WEBGL_2 {
        // It has no `texture2D`, so code may define its own.
        let is_defined =
            |name: &&str| code.occurrences(name).any(|at| value_type(code.text(at.wrapping_sub(1))).is_some());
        taken.extend(stage.names().filter(|name| sampling_function(name).is_some()).filter(is_defined));
    }
    let structs: HashSet<_> = code.occurrences("struct").map(|token| code.text(token + 1)).collect();
    let is_taken = |at: usize| {
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| code.text(at));
        value_type(before).is_some()
            || structs.contains(before)
            || matches!(before, "void" | "struct" | ".")
            || before.starts_with("sampler")
            || after == "."
            || ASSIGNMENTS.contains(&after) && before != "("
            || before == "," && after == ";"
    };
    let keywords = LATER_KEYWORDS.split(' ').filter(|keyword| stage.has_tokens(&[keyword]));
    taken.extend(keywords.filter(|keyword| code.occurrences(keyword).any(is_taken)));
    taken
}

/// WebGL 1 lets a body declare a parameter's or a loop counter's name again.
fn separate_scopes(code: &TokenStream, unit: &Unit, edits: &mut Edits) {
    let mut enclose = |outer: Vec<usize>, body: &syntax::Statement| {
        let repeats = |&inner: &usize| outer.iter().any(|&outer| code.text(outer) == code.text(inner));
        if let StatementKind::Block(statements) = &body.kind
            && let Some(last) = statements.last()
            && body.declared().iter().any(repeats)
        {
            edits.after(body.tokens.start, "{");
            edits.after(last.tokens.end - 1, "}");
        }
    };
    for (function, body) in unit.functions().filter_map(|function| Some((function, function.body.as_ref()?))) {
        enclose(
            function.parameters.iter().flat_map(|parameter| &parameter.names).map(|name| name.name).collect(),
            body,
        );
        body.walk(&mut |statement| {
            if let StatementKind::For { start, body, .. } = &statement.kind {
                enclose(start.declared(), body);
            }
        });
    }
}

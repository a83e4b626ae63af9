//! Rewrites a program to tell what it draws at each pixel, or where it puts a vertex.

use crate::glsl::{Edits, Rewrite, Stage, StageKind, Version};

/// A blended fragment that is fainter than this is not picked.
const LEAST_VISIBLE: f32 = 0.02;

type Texts = Vec<(StageKind, String)>;

impl Stage {
    /// An `int` uniform of ours. It is the number that [`Self::picking`] writes first, and the pixel that
    /// [`Self::locating`] draws.
    pub const PICK_INDEX: &str = "shaderpad_pickIndex";
    /// The width of the target that [`Self::locating`] draws into.
    pub const LOCATED_VERTICES: u32 = 4;

    /// The program with one `uvec4` output: the index, the primitive, and the instance unless it is tessellated.
    /// A fragment is dropped if its colour is faint in all the `channels` that are named, as `"rgb"` names three.
    pub fn picking(stages: &[Self], channels: Option<&str>) -> Texts {
        // What the next stage must declare, and its expression for the primitive and the instance.
        let (mut input, mut ids) = ("", "");
        let mut texts = Vec::new();
        for stage in stages {
            let mut rewriter = Rewriter::of(stage);
            let footer = match stage.kind {
                StageKind::Vertex => {
                    let (offset, declaration) = (Self::FIRST_INSTANCE, rewriter.uniform(Self::FIRST_INSTANCE));
                    input = "flat in int shaderpad_instance[];";
                    ids = "ivec2(gl_PrimitiveIDIn, shaderpad_instance[0])";
                    let main = rewriter.after_main(&format!("shaderpad_instance = gl_InstanceID + {offset};"));
                    format!("{declaration} flat out int shaderpad_instance;\n{main}")
                }
                StageKind::TessEval => {
                    input = "flat in ivec2 shaderpad_patch[];";
                    ids = "shaderpad_patch[0]";
                    let main = rewriter.after_main("shaderpad_patch = ivec2(gl_PrimitiveID, 0);");
                    format!("flat out ivec2 shaderpad_patch;\n{main}")
                }
                StageKind::Geometry => {
                    let emit = format!("void shaderpad_emitPicked() {{ shaderpad_ids = {ids}; EmitVertex(); }}");
                    let footer = format!("{input} flat out ivec2 shaderpad_ids;\n{emit}");
                    rewriter.rename("EmitVertex", "shaderpad_emitPicked");
                    rewriter.header += "void shaderpad_emitPicked();";
                    input = "flat in ivec2 shaderpad_ids;";
                    ids = "shaderpad_ids";
                    footer
                }
                StageKind::Fragment => {
                    // Only a geometry stage gets arrays.
                    let ids = ids.replace("[0]", "").replace("IDIn", "ID");
                    input.replace("[]", "") + &rewriter.write_ids(&ids, channels)
                }
                StageKind::TessControl | StageKind::Compute => String::new(),
            };
            texts.push((stage.kind, rewriter.finish(&footer)));
        }
        texts
    }

    /// A program that draws a point whose colour is the `gl_Position` that this vertex stage gives it.
    pub fn locating(&self) -> Texts {
        let (mut rewriter, index, width) = (Rewriter::of(self), Self::PICK_INDEX, Self::LOCATED_VERTICES);
        let main = rewriter.after_main(&format!(
            "shaderpad_position = gl_Position;
             gl_Position = vec4(float(2 * {index} + 1) / {width}.0 - 1.0, 0, 0, 1);
             gl_PointSize = 1.0;"
        ));
        let vertex = rewriter.finish(&format!("uniform int {index}; flat out vec4 shaderpad_position;\n{main}"));
        let fragment = "flat in vec4 shaderpad_position; out vec4 color; void main() { color = shaderpad_position; }";
        vec![(StageKind::Vertex, vertex), (StageKind::Fragment, format!("{}\n{fragment}\n", Version::DEFAULT))]
    }
}

struct Rewriter<'a> {
    stage: &'a Stage,
    edits: Edits,
    header: String,
}

impl<'a> Rewriter<'a> {
    fn of(stage: &'a Stage) -> Self {
        Self { stage, edits: Edits::default(), header: String::new() }
    }

    /// The declaration of one of our `int` uniforms, unless the stage has it already.
    fn uniform(&self, name: &str) -> String {
        if self.stage.code().mentions(name) { String::new() } else { format!("uniform int {name};") }
    }

    fn rename(&mut self, old: &str, new: &str) {
        self.edits.replace_uses(self.stage.code(), old, new);
    }

    /// A `main` that runs the stage's own, and then `code`.
    fn after_main(&mut self, code: &str) -> String {
        self.rename("main", "shaderpad_main");
        format!("void main() {{ shaderpad_main();\n{code}\n}}")
    }

    /// Makes a fragment stage's outputs plain variables, and returns the code that writes `ids` in their place.
    fn write_ids(&mut self, ids: &str, channels: Option<&str>) -> String {
        let code = self.stage.code();
        for output in self.stage.unit().globals().filter(|global| global.kind.has(code, &["out"])) {
            if !output.names.iter().any(|name| code.text(name.name).starts_with("gl_")) {
                self.edits.remove(output.kind.qualifiers.clone());
            }
        }
        let mut test = String::new();
        if let Some((output, channels)) = self.stage.outputs().find(|output| output.type_name() == "vec4").zip(channels)
        {
            let color = format!("{}{}", output.name, if output.is_array { "[0]" } else { "" });
            let faint: Vec<_> =
                channels.chars().map(|channel| format!("abs({color}.{channel}) < {LEAST_VISIBLE}")).collect();
            test = format!("if ({}) discard;", faint.join(" && "));
        }
        let (index, offset) = (Stage::PICK_INDEX, Stage::FIRST_PRIMITIVE);
        let main =
            self.after_main(&format!("{test} shaderpad_picked = uvec4({index}, {ids} + ivec2({offset}, 0), 0);"));
        format!("uniform int {index}; {} out uvec4 shaderpad_picked;\n{main}", self.uniform(offset))
    }

    /// As desktop GLSL, since older versions and OpenGL ES have no `gl_PrimitiveID`.
    fn finish(self, footer: &str) -> String {
        let Self { stage, edits, header } = self;
        let mut rewrite = Rewrite { header, footer: footer.into(), ..Rewrite::of(stage, edits) };
        if stage.version.is_es() {
            rewrite.header.insert_str(0, "#extension GL_ARB_shading_language_packing : enable\n");
            rewrite.directives.clear();
            rewrite.version = Version::core(if stage.version.number > 300 { 430 } else { 330 });
        } else if stage.version.number < Version::DEFAULT.number {
            rewrite.version = Version::DEFAULT;
        }
        stage.rewritten(rewrite).mapped_text(false)
    }
}

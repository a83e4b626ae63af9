//! Apple's driver: OpenGL 4.1 core and nothing later, GLSL 140 to 410, its limits, and its link log.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};

const EXTENSIONS: [&CStr; 30] = [
    c"GL_ARB_blend_func_extended",
    c"GL_ARB_draw_buffers_blend",
    c"GL_ARB_draw_indirect",
    c"GL_ARB_ES2_compatibility",
    c"GL_ARB_explicit_attrib_location",
    c"GL_ARB_gpu_shader_fp64",
    c"GL_ARB_gpu_shader5",
    c"GL_ARB_instanced_arrays",
    c"GL_ARB_internalformat_query",
    c"GL_ARB_occlusion_query2",
    c"GL_ARB_sample_shading",
    c"GL_ARB_sampler_objects",
    c"GL_ARB_separate_shader_objects",
    c"GL_ARB_shader_bit_encoding",
    c"GL_ARB_shader_subroutine",
    c"GL_ARB_tessellation_shader",
    c"GL_ARB_texture_buffer_object_rgb32",
    c"GL_ARB_texture_cube_map_array",
    c"GL_ARB_texture_gather",
    c"GL_ARB_texture_query_lod",
    c"GL_ARB_texture_rgb10_a2ui",
    c"GL_ARB_texture_storage",
    c"GL_ARB_texture_swizzle",
    c"GL_ARB_timer_query",
    c"GL_ARB_transform_feedback2",
    c"GL_ARB_transform_feedback3",
    c"GL_ARB_vertex_attrib_64bit",
    c"GL_ARB_vertex_type_2_10_10_10_rev",
    c"GL_ARB_viewport_array",
    c"GL_EXT_texture_filter_anisotropic",
];

/// How the names of the functions of OpenGL 4.2 to 4.6 begin, after `gl`. No earlier function's does.
const LATER_FUNCTIONS: &str = "BindBuffers BindImage BindSamplers BindTextureUnit BindTextures BindVertexBuffer \
    BufferStorage ClearBufferData ClearBufferSub ClearTex Clip CompressedTexture CopyImage CopyTexture CreateBuffers \
    CreateFramebuffers CreateProgramPipelines CreateQueries CreateRenderbuffers CreateSamplers CreateTextures \
    CreateTransform CreateVertex Debug DisableVertexArray Dispatch DrawArraysInstancedBase \
    DrawElementsInstancedBaseInstance DrawElementsInstancedBaseVertexBase DrawTransformFeedbackInstanced \
    DrawTransformFeedbackStreamInstanced EnableVertexArray FramebufferParameteri GenerateTexture GetActiveAtomic \
    GetCompressedTexture GetDebug GetFramebufferParameteriv GetGraphics GetInternalformati64v GetObject \
    GetProgramInterfaceiv GetProgramResource GetQueryBuffer GetTexture GetTransformFeedbacki GetVertexArray Getn \
    Invalidate Memory MultiDrawArraysIndirect MultiDrawElementsIndirect Object PolygonOffsetClamp Pop Push Readn \
    ShaderStorage Specialize TexBufferRange TexStorage2DMultisample TexStorage3DMultisample Texture \
    TransformFeedbackBuffer VertexArray VertexAttribBinding VertexAttribFormat VertexAttribIFormat \
    VertexAttribLFormat VertexBinding";

const VENDORS: [&str; 9] = ["ARB", "EXT", "KHR", "OES", "NV", "AMD", "ATI", "INTEL", "MESA"];

const NUM_EXTENSIONS: u32 = 0x821D;
const MAX_TEXTURE_IMAGE_UNITS: u32 = 0x8872;
const MAX_FRAGMENT_UNIFORM_COMPONENTS: u32 = 0x8B49;
const INFO_LOG_LENGTH: u32 = 0x8B84;
const LINK_STATUS: u32 = 0x8B82;
const VERTEX_SHADER: u32 = 0x8B31;
const FRAGMENT_SHADER: u32 = 0x8B30;

/// A shader or a program.
#[derive(Clone, Default)]
struct Object {
    kind: u32,
    source: String,
    attached: Vec<u32>,
    log: String,
}

/// An object is used only on the thread that made it.
fn with_object<T>(name: u32, work: impl FnOnce(&mut Object) -> T) -> T {
    thread_local!(static OBJECTS: RefCell<BTreeMap<u32, Object>> = RefCell::default());
    OBJECTS.with_borrow_mut(|objects| work(objects.entry(name).or_default()))
}

pub fn lacks(function: &str) -> bool {
    let Some(name) = function.strip_prefix("gl").filter(|name| !name.starts_with('X')) else { return false };
    name.contains("Named")
        || VENDORS.iter().any(|vendor| name.ends_with(vendor))
        || LATER_FUNCTIONS.split(' ').any(|start| name.starts_with(start))
}

fn is_separator(character: char) -> bool {
    !character.is_ascii_alphanumeric() && character != '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// A text of which Mesa says what Apple's compiler says of `source`.
fn restricted(source: &str) -> String {
    let version = source.lines().find_map(|line| line.trim().strip_prefix("#version")).unwrap_or("110").trim();
    if !["140", "150", "330", "400", "410"].contains(&version.trim_end_matches(" core")) {
        return format!("#version 330\n#line 1\n#error version '{version}' is not supported\n");
    }
    let is_lacking = |word: &str| {
        let vendor = word.strip_prefix("GL_").and_then(|rest| rest.split('_').next());
        vendor.is_some_and(|vendor| VENDORS.contains(&vendor))
            && !EXTENSIONS.iter().any(|known| known.to_bytes() == word.as_bytes())
    };
    // Mesa knows no extension by a name in lower case.
    let hide = |piece: &str| {
        if is_lacking(piece.trim_end_matches(is_separator)) { piece.to_lowercase() } else { piece.to_owned() }
    };
    source.split_inclusive(is_separator).map(hide).collect()
}

fn link_warnings(stages: &[Object]) -> String {
    let source = |kind| stages.iter().find(|stage| stage.kind == kind).map(|stage| stage.source.as_str());
    let (Some(vertex), Some(fragment), 2) = (source(VERTEX_SHADER), source(FRAGMENT_SHADER), stages.len()) else {
        return String::new();
    };
    let is_output = |statement: &&str| words(statement).any(|word| word == "out") && !statement.contains('{');
    let outputs = vertex.split(';').filter(is_output).filter_map(|statement| words(statement).last());
    // Its declaration alone is no reading.
    let unread = outputs.filter(|name| words(fragment).filter(|word| word == name).count() < 2);
    unread.map(|name| format!("WARNING: Output of vertex shader '{name}' not read by fragment shader\n")).collect()
}

wrappers! {
    fn glGetIntegerv(name: u32, value: *mut i32) {
        match name {
            NUM_EXTENSIONS => *value = EXTENSIONS.len() as i32,
            MAX_TEXTURE_IMAGE_UNITS => *value = 16,
            MAX_FRAGMENT_UNIFORM_COMPONENTS => *value = 4096,
            _ => glGetIntegerv(name, value),
        }
    }
    fn glGetStringi(name: u32, index: u32) -> *const c_char {
        EXTENSIONS.get(index as usize).map_or_else(|| glGetStringi(name, u32::MAX), |extension| extension.as_ptr())
    }
    fn glCreateShader(kind: u32) -> u32 {
        let shader = glCreateShader(kind);
        with_object(shader, |object| *object = Object { kind, ..Object::default() });
        shader
    }
    fn glCreateProgram() -> u32 {
        let program = glCreateProgram();
        with_object(program, |object| *object = Object::default());
        program
    }
    fn glShaderSource(shader: u32, count: i32, strings: *const *const c_char, lengths: *const i32) {
        let source = restricted(&crate::source_text(count, strings, lengths));
        glShaderSource(shader, 1, &source.as_ptr().cast(), &(source.len() as i32));
        with_object(shader, |object| object.source = source);
    }
    fn glAttachShader(program: u32, shader: u32) {
        with_object(program, |object| object.attached.push(shader));
        glAttachShader(program, shader)
    }
    fn glLinkProgram(program: u32) {
        let attached = with_object(program, |object| object.attached.clone());
        let stages: Vec<_> = attached.iter().map(|&shader| with_object(shader, |object| object.clone())).collect();
        with_object(program, |object| object.log = link_warnings(&stages));
        glLinkProgram(program)
    }
    fn glGetProgramiv(program: u32, name: u32, value: *mut i32) {
        glGetProgramiv(program, name, value);
        match name {
            LINK_STATUS if *value == 0 => with_object(program, |object| object.log.clear()),
            INFO_LOG_LENGTH => *value += with_object(program, |object| object.log.len() as i32 + 1),
            _ => {}
        }
    }
    fn glGetProgramInfoLog(program: u32, room: i32, length: *mut i32, text: *mut u8) {
        let log = with_object(program, |object| object.log.clone());
        let added = log.len().min(room.max(1) as usize - 1);
        text.copy_from(log.as_ptr(), added);
        glGetProgramInfoLog(program, room - added as i32, length, text.add(added));
        if let Some(length) = length.as_mut() {
            *length += added as i32;
        }
    }
}

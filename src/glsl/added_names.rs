//! Names that porting puts into code, and that messages turn back into those that the user wrote.

/// Ends a name that a later version took for itself.
pub const RENAMED: &str = "_renamed";
/// The fragment stage's output, where the code has none of its own.
pub const COLOR: &str = "shaderpad_color";

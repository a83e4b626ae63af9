//! What the terminal Ghostty adds to Shadertoy. With no terminal to feed them, its uniforms are controls.

/// Each name and its declaration. A cursor is its top left corner, its width and its height, in pixels.
pub const GLOBALS: [(&str, &str); 18] = [
    ("iCurrentCursor", "uniform vec4 iCurrentCursor = vec4(300, 200, 10, 20);"),
    ("iPreviousCursor", "uniform vec4 iPreviousCursor = vec4(100, 100, 10, 20);"),
    ("iCurrentCursorColor", "uniform vec4 iCurrentCursorColor = vec4(1);"),
    ("iPreviousCursorColor", "uniform vec4 iPreviousCursorColor = vec4(1);"),
    ("iCurrentCursorStyle", "uniform int iCurrentCursorStyle;"),
    ("iPreviousCursorStyle", "uniform int iPreviousCursorStyle;"),
    ("iCursorVisible", "uniform int iCursorVisible = 1;"),
    ("iCurrentCursorVisible", "uniform int iCurrentCursorVisible = 1;"),
    ("iPreviousCursorVisible", "uniform int iPreviousCursorVisible = 1;"),
    ("iTimeCursorChange", "uniform float iTimeCursorChange;"),
    ("iTimeFocus", "uniform float iTimeFocus;"),
    ("iFocus", "uniform int iFocus = 1;"),
    ("iBackgroundColor", "uniform vec3 iBackgroundColor = vec3(0.157, 0.173, 0.204);"),
    ("iForegroundColor", "uniform vec3 iForegroundColor = vec3(1);"),
    ("iCursorColor", "uniform vec3 iCursorColor = vec3(1);"),
    ("iCursorText", "uniform vec3 iCursorText = vec3(0.157, 0.173, 0.204);"),
    ("iSelectionForegroundColor", "uniform vec3 iSelectionForegroundColor = vec3(0.157, 0.173, 0.204);"),
    ("iSelectionBackgroundColor", "uniform vec3 iSelectionBackgroundColor = vec3(1);"),
];

/// The declaration of xterm's 256 colours: 16 named ones, a cube of 6 a side, and 24 greys.
pub fn palette() -> String {
    let color = |index: u32| match index {
        0..16 => [0, 1, 2].map(|bit| (index >> bit & 1) * 170 + index / 8 * 85),
        16..232 => [36, 6, 1].map(|step| [0, 95, 135, 175, 215, 255][((index - 16) / step % 6) as usize]),
        _ => [8 + 10 * (index - 232); 3],
    };
    let colors: Vec<_> = (0..256).map(color).map(|[r, g, b]| format!("vec3({r}, {g}, {b}) / 255.0")).collect();
    format!("const vec3 iPalette[256] = vec3[]({});", colors.join(", "))
}

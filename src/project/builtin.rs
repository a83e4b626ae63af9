//! The built-in sources of uniform values, and the uniform names that ask for them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Resolution,
    Time,
    Delta,
    Frame,
    Date,
    Mouse,
    MouseUv,
    Drag,
    Model,
    View,
    Projection,
    /// The three matrices as one.
    Mvp,
    Eye,
    ViewProjection,
    InverseModel,
    InverseView,
    InverseProjection,
    InverseViewProjection,
    NormalMatrix,
    ShadowMatrix,
    EyeDirection,
    EyeDistance,
    PixelProjection,
    PixelViewProjection,
    PixelModel,
    Aspect,
    MouseButtons,
    Wasd,
    CalendarDate,
    FrameInterval,
    CenteredMouseUv,
    Press,
    MouseDelta,
    ModelView,
    ModelNormalMatrix,
}

/// [`Builtin::matching`] gives none of these, and a resource may have the name of one.
const NAMED_ONLY: [(Builtin, &str); 22] = [
    (Builtin::ModelView, "model_view"),
    (Builtin::ModelNormalMatrix, "model_normal_matrix"),
    (Builtin::ViewProjection, "view_projection"),
    (Builtin::InverseModel, "inverse_model"),
    (Builtin::InverseView, "inverse_view"),
    (Builtin::InverseProjection, "inverse_projection"),
    (Builtin::InverseViewProjection, "inverse_view_projection"),
    (Builtin::NormalMatrix, "normal_matrix"),
    (Builtin::ShadowMatrix, "shadow_matrix"),
    (Builtin::EyeDirection, "eye_direction"),
    (Builtin::EyeDistance, "eye_distance"),
    (Builtin::PixelProjection, "pixel_projection"),
    (Builtin::PixelViewProjection, "pixel_view_projection"),
    (Builtin::PixelModel, "pixel_model"),
    (Builtin::Aspect, "aspect"),
    (Builtin::MouseButtons, "mouse_buttons"),
    (Builtin::Wasd, "wasd"),
    (Builtin::CalendarDate, "calendar_date"),
    (Builtin::FrameInterval, "frame_interval"),
    (Builtin::CenteredMouseUv, "centered_mouse_uv"),
    (Builtin::Press, "press"),
    (Builtin::MouseDelta, "mouse_delta"),
];

/// Each source, its name, and its other spellings in lower case with no prefix or underscores.
const SOURCES: [(Builtin, &str, &[&str]); 13] = [
    (Builtin::Resolution, "resolution", &[]),
    (Builtin::Time, "time", &["globaltime"]),
    (Builtin::Delta, "delta", &["timedelta", "deltatime"]),
    (Builtin::Frame, "frame", &["frameindex"]),
    (Builtin::Date, "date", &[]),
    (Builtin::Mouse, "mouse", &[]),
    (Builtin::MouseUv, "mouse_uv", &["mouseuv"]),
    (Builtin::Drag, "drag", &[]),
    (Builtin::Model, "model", &["modelmatrix"]),
    (Builtin::View, "view", &["viewmatrix"]),
    (Builtin::Projection, "projection", &["projectionmatrix"]),
    (Builtin::Mvp, "mvp", &["modelviewprojection", "modelviewprojectionmatrix"]),
    (Builtin::Eye, "eye", &["cameraposition"]),
];

impl Builtin {
    fn all() -> impl Iterator<Item = (Self, &'static str)> {
        SOURCES.into_iter().map(|(source, name, _)| (source, name)).chain(NAMED_ONLY)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::all().map(|(_, name)| name)
    }

    pub fn name(self) -> &'static str {
        Self::all().find(|(source, _)| *source == self).map_or("", |(_, name)| name)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|source| source.1 == name).map(|source| source.0)
    }

    /// Whether no resource may have this name.
    pub fn reserves(name: &str) -> bool {
        SOURCES.iter().any(|source| source.1 == name)
    }

    pub fn follows_camera(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            View | Projection
                | Mvp
                | Eye
                | ViewProjection
                | InverseView
                | InverseProjection
                | InverseViewProjection
                | ModelView
                | NormalMatrix
                | ShadowMatrix
                | EyeDirection
                | EyeDistance
                | PixelViewProjection
        )
    }

    /// The source that a uniform of this name gets when nothing says otherwise.
    pub fn matching(uniform: &str) -> Option<Self> {
        match uniform {
            "iMouse" => return Some(Self::Drag),
            "mouse" => return Some(Self::MouseUv),
            _ => {}
        }
        let word = Self::spelling(uniform);
        SOURCES.iter().find(|(_, name, others)| *name == word || others.contains(&&*word)).map(|source| source.0)
    }

    /// A uniform's name in lower case, with no prefix or underscores.
    pub fn spelling(uniform: &str) -> String {
        let unprefixed =
            uniform.strip_prefix(['u', 'i']).filter(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()));
        unprefixed.unwrap_or(uniform).replace('_', "").to_lowercase()
    }

    /// Whether it changes with the clock.
    pub fn moves(self) -> bool {
        matches!(self, Self::Time | Self::Delta | Self::Frame | Self::Date | Self::CalendarDate | Self::FrameInterval)
    }
}

#[cfg(test)]
mod tests {
    use super::Builtin::{self, *};

    #[test]
    fn usual_spellings_match() {
        for name in ["uTime", "u_time", "iTime", "time"] {
            assert_eq!(Builtin::matching(name), Some(Time));
        }
        let others =
            ["iMouse", "mouse", "u_mouse", "uMouseUv", "iTimeDelta", "uTimeScale", "itime"].map(Builtin::matching);
        assert_eq!(others, [Some(Drag), Some(MouseUv), Some(Mouse), Some(MouseUv), Some(Delta), None, None]);
    }

    #[test]
    fn every_name_leads_back_to_itself() {
        assert!(Builtin::names().map(|name| Builtin::named(name).unwrap().name()).eq(Builtin::names()));
    }
}

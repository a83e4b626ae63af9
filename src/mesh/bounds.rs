//! Boxes along the axes.

use glam::{BVec3, Mat4, Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const UNIT: Self = Self { min: Vec3::NEG_ONE, max: Vec3::ONE };

    /// Around the finite ones of `points`, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let boxes = points.into_iter().filter(|point| point.is_finite()).map(|point| Self { min: point, max: point });
        boxes.reduce(|a, b| Self { min: a.min.min(b.min), max: a.max.max(b.max) })
    }

    pub fn center(self) -> Vec3 {
        self.min / 2.0 + self.max / 2.0
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// Whether it lies wholly beyond one side of the view.
    pub fn is_outside(self, to_clip: Mat4) -> bool {
        let corners = self.corners().map(|corner| to_clip * corner.extend(1.0));
        let beyond = |axis: usize, sign: f32| corners.iter().all(|corner: &Vec4| sign * corner[axis] > corner.w);
        (0..3).any(|axis| beyond(axis, 1.0) || beyond(axis, -1.0))
    }

    /// Whether every face in it with this normal shows its back. `viewer` is a place, or with w = 0 a direction.
    pub fn faces_away(self, normal: Vec3, viewer: Vec4) -> bool {
        self.corners().iter().all(|&corner| normal.dot(viewer.truncate() - corner * viewer.w) < 0.0)
    }
}

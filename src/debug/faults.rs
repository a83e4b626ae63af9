//! Sorts the faults of a whole picture by the line that has them, and finds those that reach the output.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::UVec2;

use crate::glsl::instrument::{FAILED_ASSERT, FaultPixel, Spot};
use crate::render::DebugImage;

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FaultMark {
    Nan,
    Infinite,
    Assert,
    Undefined,
}

impl FaultMark {
    pub const ALL: [Self; 4] = [Self::Nan, Self::Infinite, Self::Assert, Self::Undefined];

    pub fn name(self) -> &'static str {
        ["NaN", "infinite", "failed assert", "undefined"][self as usize]
    }

    pub fn color(self) -> [u8; 3] {
        [[255, 0, 255], [0, 230, 255], [255, 60, 50], [240, 190, 60]][self as usize]
    }

    fn of_color(pixel: FaultPixel) -> Option<Self> {
        if pixel.is_nan() { Some(Self::Nan) } else { pixel.is_infinite().then_some(Self::Infinite) }
    }
}

/// What tells one fault from another, in any frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FaultId {
    /// A source's path and a line. `None` for a NaN or an infinity that no undefined operation accounts for.
    pub place: Option<(PathBuf, usize)>,
    pub message: &'static str,
}

/// One kind of fault on one line.
#[derive(Clone)]
pub struct LineFault {
    pub id: FaultId,
    pub spot: Option<Spot>,
    /// The worst that it has caused.
    pub mark: FaultMark,
    pub pixels: usize,
    /// How many pixels it has made NaN or infinite.
    pub spoiled: usize,
    /// The first of those from the bottom left, else the first that has it.
    pub first: UVec2,
}

impl LineFault {
    fn new(spot: Option<&Spot>, message: &'static str, mark: FaultMark) -> Self {
        let id = FaultId { place: spot.map(|spot| (spot.source.path.clone(), spot.line)), message };
        Self { id, spot: spot.cloned(), mark, pixels: 0, spoiled: 0, first: UVec2::ZERO }
    }

    /// Such as `a.frag:12`.
    pub fn place(&self) -> Option<String> {
        self.spot.as_ref().map(|spot| format!("{}:{}", super::title(&spot.source), spot.line))
    }
}

pub struct Faults<'a> {
    image: &'a DebugImage,
    /// The two that have no line, in the order of [`FaultMark`]; then one for each line and message.
    lines: Vec<LineFault>,
    /// For each check, its index in `lines`.
    line_of_check: Vec<usize>,
    /// For each of `lines`, the share of its pixels that are not finite.
    shares: Vec<f32>,
}

impl<'a> Faults<'a> {
    pub fn of(image: &'a DebugImage) -> Self {
        let mut lines = vec![
            LineFault::new(None, "the colour is NaN", FaultMark::Nan),
            LineFault::new(None, "the colour is infinite", FaultMark::Infinite),
        ];
        let (mut indices, mut line_of_check) = (HashMap::new(), Vec::new());
        for check in image.code.iter().flat_map(|code| &code.checks) {
            let mark = if check.fault == FAILED_ASSERT { FaultMark::Assert } else { FaultMark::Undefined };
            let line = LineFault::new(Some(&check.spot), check.fault, mark);
            line_of_check.push(*indices.entry(line.id.clone()).or_insert_with(|| {
                lines.push(line);
                lines.len() - 1
            }));
        }
        let mut faults = Self { image, lines, line_of_check, shares: Vec::new() };
        faults.count_pixels();
        faults.count_spoiled_pixels();
        faults
    }

    fn position(&self, index: usize) -> UVec2 {
        UVec2::new(index as u32 % self.image.size.x, index as u32 / self.image.size.x)
    }

    /// What is wrong with this pixel's colour.
    fn bad_color(&self, index: usize) -> Option<FaultMark> {
        FaultMark::of_color(FaultPixel::drawn(self.image.pixels[index])?)
    }

    /// The indices of the lines whose checks failed in this pixel. One may come more than once.
    fn failed(&self, index: usize) -> impl Iterator<Item = usize> {
        let further = self.image.further_pages.iter().map(move |(page, pixels)| (*page, pixels[index]));
        std::iter::once((0, self.image.pixels[index]))
            .chain(further)
            .filter_map(|(page, words)| Some(FaultPixel::drawn(words)?.failed(page)))
            .flatten()
            .filter_map(|check| self.line_of_check.get(check).copied())
    }

    fn count_pixels(&mut self) {
        let (mut not_finite, mut failed) = (vec![0usize; self.lines.len()], Vec::new());
        for index in 0..self.image.pixels.len() {
            failed.extend(self.failed(index));
            failed.sort_unstable();
            failed.dedup();
            for line in failed.drain(..) {
                if self.lines[line].pixels == 0 {
                    self.lines[line].first = self.position(index);
                }
                self.lines[line].pixels += 1;
                not_finite[line] += usize::from(self.bad_color(index).is_some());
            }
        }
        let share = |(line, count): (&LineFault, usize)| count as f32 / line.pixels.max(1) as f32;
        self.shares = self.lines.iter().zip(not_finite).map(share).collect();
    }

    /// The line that has made this pixel NaN or infinite: of those that failed there, the one whose pixels most often
    /// end so. An operation that mostly leaves a finite colour is not taken for the cause.
    fn cause(&self, index: usize, mark: FaultMark) -> usize {
        let suspects =
            self.failed(index).filter(|&line| self.shares[line] >= 0.5 && self.lines[line].mark != FaultMark::Assert);
        let likeliest = suspects.reduce(|best, line| if self.shares[line] > self.shares[best] { line } else { best });
        likeliest.unwrap_or(mark as usize)
    }

    fn count_spoiled_pixels(&mut self) {
        for index in 0..self.image.pixels.len() {
            let Some(mark) = self.bad_color(index) else { continue };
            let (cause, position) = (self.cause(index, mark), self.position(index));
            let line = &mut self.lines[cause];
            if line.spoiled == 0 {
                line.first = position;
            }
            line.spoiled += 1;
            line.pixels = line.pixels.max(line.spoiled);
            line.mark = line.mark.min(mark);
        }
    }

    /// Those that some pixel has: first those that reach the output, then failed asserts, then the rest.
    pub fn listed(&self) -> Vec<LineFault> {
        let mut found: Vec<_> = self.lines.iter().zip(&self.shares).filter(|(line, _)| line.pixels > 0).collect();
        found.sort_by(|(a, a_share), (b, b_share)| {
            b.spoiled.cmp(&a.spoiled).then(a.mark.cmp(&b.mark)).then(b_share.total_cmp(a_share))
        });
        found.into_iter().map(|(line, _)| line.clone()).collect()
    }

    /// For each pixel, the worst of its faults that is not muted.
    pub fn marks(&self, muted: &[FaultId]) -> Vec<Option<FaultMark>> {
        let is_shown: Vec<_> = self.lines.iter().map(|line| !muted.contains(&line.id)).collect();
        let mark = |index| {
            let bad_color = self.bad_color(index).filter(|&mark| is_shown[self.cause(index, mark)]);
            let failed = self.failed(index).filter(|&line| is_shown[line]).map(|line| match self.lines[line].mark {
                FaultMark::Assert => FaultMark::Assert,
                _ => FaultMark::Undefined,
            });
            bad_color.or(failed.min())
        };
        (0..self.image.pixels.len()).map(mark).collect()
    }
}

/// A pixel with a failed assert, else with the fault that is listed first.
pub fn first_fault(image: &DebugImage) -> Option<UVec2> {
    let listed = Faults::of(image).listed();
    listed.iter().find(|fault| fault.mark == FaultMark::Assert).or(listed.first()).map(|fault| fault.first)
}

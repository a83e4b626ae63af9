//! Flags the operations whose results GLSL leaves undefined. Each check passes its operand on unchanged.

use super::{Check, Writer};
use crate::glsl::analysis::Scope;
use crate::glsl::syntax::Expression;
use crate::glsl::{Scalar, Type};

/// Makes a pixel of a [`super::Goal::Faults`] picture, which [`FaultPixel`] reads.
pub const PACK_FAULTS: &str = include_str!("faults.glsl");
pub const FAILED_ASSERT: &str = "the assert failed";

/// A pixel has a bit for each of this many checks. The picture is drawn again for each further page that has a fault.
const CHECKS_A_PAGE: usize = 96;
/// Pages that are this far apart share the bit which says that they have a fault.
const PAGE_BITS: usize = 21;

/// One pixel of one page of a [`super::Goal::Faults`] picture.
#[derive(Clone, Copy)]
pub struct FaultPixel(pub [u32; 4]);

impl FaultPixel {
    /// `None` where nothing was drawn.
    pub fn drawn(words: [u32; 4]) -> Option<Self> {
        (words[0] != super::UNREACHED).then_some(Self(words))
    }

    /// From 0 to 1.
    pub fn brightness(self) -> f32 {
        f32::from(self.0[0] as u8) / 255.0
    }

    pub fn is_nan(self) -> bool {
        (self.0[0] >> 29) & 3 == 1
    }

    pub fn is_infinite(self) -> bool {
        (self.0[0] >> 29) & 3 == 2
    }

    /// The indices of the checks that failed, if this is a pixel of that page.
    pub fn failed(self, page: usize) -> impl Iterator<Item = usize> {
        let mut bits = self.0[1..].iter().rev().fold(0u128, |bits, &word| (bits << 32) | u128::from(word));
        std::iter::from_fn(move || {
            let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(page * CHECKS_A_PAGE + bit)
        })
    }

    /// The further pages that may have a fault, given the first.
    pub fn further_pages(first: &[[u32; 4]], checks: usize) -> impl Iterator<Item = usize> + use<> {
        let bits = first.iter().filter_map(|&words| Self::drawn(words)).fold(0, |bits, pixel| bits | (pixel.0[0] >> 8));
        (1..checks.div_ceil(CHECKS_A_PAGE)).filter(move |page| (bits >> (page % PAGE_BITS)) & 1 == 1)
    }
}

/// A test of the `vec4` `x`, by its name.
#[derive(Clone, Copy)]
pub struct Test(&'static str, &'static str);

const NEGATIVE: Test = Test("negative", "any(lessThan(x, vec4(0)))");
const NOT_POSITIVE: Test = Test("not_positive", "any(lessThanEqual(x, vec4(0)))");
const BEYOND_ONE: Test = Test("beyond_one", "any(greaterThan(abs(x), vec4(1)))");
const ALL_ZERO: Test = Test("all_zero", "x == vec4(0)");
const ANY_ZERO: Test = Test("any_zero", "any(equal(x, vec4(0)))");
pub const DIVISOR: (Test, &str) = (ANY_ZERO, "division by zero");

/// For this argument of a built-in function.
pub fn of_argument(function: &str, nth: usize) -> Option<(Test, &'static str)> {
    Some(match (function, nth) {
        ("pow", 0) => (NEGATIVE, "pow of a negative number"),
        ("sqrt", 0) => (NEGATIVE, "sqrt of a negative number"),
        ("inversesqrt", 0) => (NOT_POSITIVE, "inversesqrt of zero or less"),
        ("log" | "log2", 0) => (NOT_POSITIVE, "log of zero or less"),
        ("asin" | "acos", 0) => (BEYOND_ONE, "asin or acos of a number beyond 1 or -1"),
        ("normalize", 0) => (ALL_ZERO, "normalize of zero"),
        ("mod", 1) => DIVISOR,
        _ => return None,
    })
}

impl Writer<'_> {
    /// Returns its number, as GLSL.
    pub(super) fn check(&mut self, token: usize, fault: &'static str) -> String {
        self.checks.push(Check { spot: self.spot(token).clone(), fault });
        format!("{}u", self.checks.len())
    }

    /// The type of a scalar or a vector. A constant may stand where no call can.
    fn checkable(&self, operand: &Expression, scope: &Scope) -> Option<Type> {
        if scope.may_be_constant(operand) {
            return None;
        }
        scope.type_of(operand)?.value().filter(|kind| !kind.is_matrix() && kind.scalar != Scalar::Bool)
    }

    /// The start of a call that tests `operand`, if that can be done.
    pub(super) fn testing(
        &mut self,
        operand: &Expression,
        (Test(name, test), fault): (Test, &'static str),
        scope: &Scope,
    ) -> Option<String> {
        let kind = self.checkable(operand, scope)?;
        let spread = ["", ".xyxy", ".xyzz", ""][kind.rows - 1];
        self.helpers.insert(format!(
            "{kind} shaderpad_{name}_{kind}(uint check, {kind} value) {{ vec4 x = vec4(value{spread}); shaderpad_check(check, {test}); return value; }}"
        ));
        Some(format!("shaderpad_{name}_{kind}({}, ", self.check(operand.tokens.start, fault)))
    }

    /// The same, for an index into `whole`.
    pub(super) fn bounding(&mut self, whole: &Expression, index: &Expression, scope: &Scope) -> Option<String> {
        let (_, length) = scope.type_of(whole)?.element().filter(|(element, _)| !element.is_opaque())?;
        let length = length?;
        let kind = self.checkable(index, scope)?;
        self.helpers.insert(format!(
            "{kind} shaderpad_index_{kind}(uint check, uint count, {kind} value) {{ shaderpad_check(check, uint(value) >= count); return value; }}"
        ));
        Some(format!("shaderpad_index_{kind}({}, {length}u, ", self.check(index.tokens.start, "an index out of range")))
    }
}

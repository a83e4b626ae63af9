//! Flags the operations whose results GLSL leaves undefined. Each check passes its operand on unchanged.

use super::{Check, Writer};
use crate::glsl::analysis::Scope;
use crate::glsl::syntax::Expression;
use crate::glsl::{Scalar, Type};

/// A colour's brightness, and whether it holds a NaN (1) or an infinity (2). Drivers may take `isnan` to be false.
pub const CLASSIFY: &str = "uvec2 shaderpad_classify(vec4 color) { uvec4 bits = floatBitsToUint(color) & 0x7fffffffu; \
    uint most = max(max(bits.x, bits.y), max(bits.z, bits.w)); \
    return uvec2(floatBitsToUint(dot(color.rgb, vec3(0.3, 0.6, 0.1))), most > 0x7f800000u ? 1u : most == 0x7f800000u ? 2u : 0u); }";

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

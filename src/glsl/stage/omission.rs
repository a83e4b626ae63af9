//! Keeps the unused part of a large library from the driver, which would compile it at each save.
//!
//! The functions stay in the stage's code and leave only its text. So messages still know them, and a rewrite that
//! calls one, as a probe may, brings it back.

use std::sync::Arc;

use foldhash::HashSet;

use super::Stage;
use crate::glsl::StageKind;
use crate::glsl::analysis::reached_from;
use crate::glsl::syntax::Tokens;

/// With fewer unused tokens than this there is little to gain, and the driver judges all the code.
const MIN_TOKENS: usize = 5_000;

impl Stage {
    pub fn omit_unused_functions(&mut self) {
        if self.is_translated || self.code().tokens.len() < MIN_TOKENS || self.lacks_float_precision() {
            return;
        }
        self.omittable = Arc::new(self.verified_functions());
        let unreached = self.unreached_functions();
        if unreached.iter().map(Tokens::len).sum::<usize>() < MIN_TOKENS {
            self.omittable = Arc::default();
        } else {
            self.omitted = unreached.into();
            self.text = self.driver_text();
        }
    }

    /// In a fragment shader of GLSL ES, each `float` then needs a precision of its own, which we do not check.
    fn lacks_float_precision(&self) -> bool {
        if !self.version.is_es() || self.kind != StageKind::Fragment {
            return false;
        }
        let code = self.code();
        let first_function = self.unit().functions().next().map_or(0, |function| function.tokens.start);
        !(0..first_function).any(|token| code.text(token) == "precision" && code.text(token + 2) == "float")
    }

    /// The names of the functions of which every overload is known to be valid.
    fn verified_functions(&self) -> HashSet<String> {
        let (code, checked) = (self.code(), self.checked());
        let verified = checked.functions.iter().filter(|function| function.is_verified);
        let verified: HashSet<_> = verified.map(|function| function.name).collect();
        // Some problems lie between functions, such as recursion or a name that is used twice.
        let mut faulty: Vec<_> = checked.problems.iter().map(|problem| problem.token()).collect();
        // Some drivers refuse a call of a function that has no body, even in unused code.
        let prototypes = self.unit().functions().filter(|function| function.body.is_none());
        let prototypes: HashSet<_> = prototypes.map(|function| function.name).collect();
        faulty.extend(checked.calls.iter().filter(|call| prototypes.contains(&call.callee)).map(|call| call.name));
        let mut doubtful: HashSet<_> = faulty.iter().map(|&token| code.text(token)).collect();
        let mut names = HashSet::default();
        for function in self.unit().functions() {
            let is_verified = verified.contains(&function.name)
                && !function.has_errors
                && !faulty.iter().any(|token| function.tokens.contains(token));
            // A subroutine is called through a uniform, and not by its name.
            if is_verified && !function.returns.has(code, &["subroutine"]) {
                names.insert(code.text(function.name));
            } else {
                doubtful.insert(code.text(function.name));
            }
        }
        names.difference(&doubtful).map(|name| name.to_string()).collect()
    }

    /// The omittable functions that nothing calls, in order.
    pub(super) fn unreached_functions(&self) -> Vec<Tokens> {
        if self.omittable.is_empty() {
            return Vec::new();
        }
        let (code, unit) = (self.code(), self.unit());
        let omittable = unit.functions().filter(|function| self.omittable.contains(code.text(function.name)));
        let omittable: Vec<_> = omittable.collect();
        let (mut kept, mut start) = (Vec::new(), 0);
        for function in &omittable {
            kept.push(start..function.tokens.start.max(start));
            start = function.tokens.end;
        }
        kept.push(start..code.tokens.len());
        let reached = reached_from(kept, code, unit);
        let unreached = omittable.iter().filter(|function| !reached.contains(code.text(function.name)));
        unreached.map(|function| function.tokens.clone()).collect()
    }
}

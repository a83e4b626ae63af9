//! Finds the function that a call means, or says why there is none.

use super::builtins;
use super::expressions::{Checker, Operand, Place};
use super::hints;
use super::language::{Conversion, Language, Since};
use super::names::Role;
use super::report::{CallSite, Notes, a, alternatives, counted, single};
use super::scope::{Scope, Storage};
use super::signature::{Direction, Signature};
use super::types::{Component, DataType};
use crate::glsl::StageKind;
use crate::glsl::syntax::{Expression, ExpressionKind, Tokens};

/// Above the cost of any portable conversions, so that such an overload is the last choice.
const UNPORTABLE_COST: u32 = 1 << 16;
const LISTED_CANDIDATES: usize = 3;

pub(super) struct Resolution<'s> {
    signature: &'s Signature,
    /// The index of the user's function. `None` for a built-in one.
    pub function: Option<usize>,
    cost: u32,
    /// False if another overload fits as well, or may.
    is_certain: bool,
    /// Whether all that may be meant return the same type.
    has_one_result: bool,
}

fn cost(signature: &Signature, arguments: &[Operand], language: &Language) -> Option<u32> {
    if signature.parameters.len() != arguments.len() {
        return None;
    }
    signature.parameters.iter().zip(arguments).try_fold(0u32, |total, (parameter, argument)| {
        match parameter.conversion(&argument.data_type, language) {
            Conversion::Exact => Some(total),
            Conversion::Implicit(cost) => Some(total.saturating_add(cost)),
            Conversion::Unportable => Some(total.saturating_add(UNPORTABLE_COST)),
            Conversion::Impossible => None,
        }
    })
}

fn best<'s>(
    candidates: impl Iterator<Item = (Option<usize>, &'s Signature)>,
    arguments: &[Operand],
    language: &Language,
) -> Option<Resolution<'s>> {
    let are_known = arguments.iter().all(|argument| !argument.data_type.is_unknown());
    let mut best = None::<Resolution>;
    for (function, signature) in candidates {
        let Some(cost) = cost(signature, arguments, language) else { continue };
        let mut found = Resolution { signature, function, cost, is_certain: true, has_one_result: true };
        if cost == 0 && are_known && signature.is_known() {
            return Some(found);
        }
        if let Some(mut other) = best {
            // With an unknown type, a cheaper overload need not be the one that is meant.
            let is_open = other.cost == cost || !are_known || !signature.is_known() || !other.signature.is_known();
            let has_one_result = other.has_one_result && other.signature.returns == signature.returns;
            if other.cost <= cost {
                std::mem::swap(&mut found, &mut other);
            }
            if is_open {
                found.is_certain = false;
                found.has_one_result = has_one_result;
            }
        }
        best = Some(found);
    }
    best
}

impl Scope<'_> {
    fn own_candidates(&self, name: &str) -> impl Iterator<Item = (Option<usize>, &Signature)> {
        self.overloads(name).iter().map(|&index| (Some(index), &self.functions.all[index].signature))
    }

    fn built_in_candidates(&self, name: &str) -> impl Iterator<Item = (Option<usize>, &Signature)> {
        let available = builtins::overloads(name).iter().filter(|known| self.language.has(known.availability.since));
        available.map(|overload| (None, &overload.signature))
    }

    pub(super) fn resolve(&self, name: &str, arguments: &[Operand]) -> Option<Resolution<'_>> {
        let own = best(self.own_candidates(name), arguments, &self.language);
        let built_in = best(self.built_in_candidates(name), arguments, &self.language);
        let (own, built_in) = match (own, built_in) {
            (Some(own), Some(built_in)) => (own, built_in),
            (own, built_in) => return own.or(built_in),
        };
        if own.cost == 0 && arguments.iter().all(|argument| !argument.data_type.is_unknown()) {
            return Some(own);
        }
        // Drivers differ on whether the user's function hides the built-in ones of its name.
        let has_one_result =
            own.has_one_result && built_in.has_one_result && own.signature.returns == built_in.signature.returns;
        let chosen = if own.cost <= built_in.cost { own } else { built_in };
        Some(Resolution { is_certain: false, has_one_result, ..chosen })
    }
}

impl Checker<'_, '_> {
    pub fn call(&mut self, call: &Expression, callee: &Expression, arguments: &[Expression]) -> Operand {
        let first = self.report.arguments.len();
        for argument in arguments {
            let value = self.expression(argument);
            self.report.arguments.push(value);
        }
        let mut stack = std::mem::take(&mut self.report.arguments);
        let values = &stack[first..];
        let value = match (callee.kind, &callee.parts[..]) {
            (ExpressionKind::Field, [whole]) => self.method(whole, callee.tokens.end - 1, arguments),
            (ExpressionKind::Name, _) => match self.scope.type_named(self.code.text(callee.tokens.start)) {
                Some(made) => {
                    let made = self.available_type(callee.tokens.start, made);
                    self.construct(call, made, values)
                }
                None => self.call_function(call, values),
            },
            _ => {
                let made = self.array_constructor(callee);
                self.construct(call, made, values)
            }
        };
        stack.truncate(first);
        self.report.arguments = stack;
        value
    }

    /// For code that cannot be checked: any name in it may call any function of that name.
    pub fn assume_calls(&mut self, tokens: Tokens) {
        for token in tokens {
            let overloads = self.scope.overloads(self.code.text(token));
            self.report.calls.extend(overloads.iter().map(|&function| CallSite { token, function, is_certain: false }));
        }
    }

    /// The type in `float[2](...)`.
    fn array_constructor(&mut self, callee: &Expression) -> DataType {
        let (mut base, mut lengths) = (callee, Vec::new());
        while let (ExpressionKind::Index, [inner, length @ ..]) = (base.kind, &base.parts[..]) {
            lengths.insert(0, length.first().map_or(0..0, |length| length.tokens.clone()));
            base = inner;
        }
        if base.kind == ExpressionKind::Name && self.scope.variable(self.code.text(base.tokens.start)).is_none() {
            let element = self.type_at(base.tokens.start);
            return self.array_of(element, &lengths);
        }
        let value = self.expression(callee);
        if !value.data_type.is_unknown() {
            self.wrong_type("only a function can be called", callee, &value.data_type).hint(Some(hints::PRODUCT));
        }
        DataType::Unknown
    }

    fn method(&mut self, whole: &Expression, token: usize, arguments: &[Expression]) -> Operand {
        let (name, of) = (self.code.text(token), self.expression(whole).data_type);
        if of.is_unknown() {
            return Operand::UNKNOWN;
        }
        let (true, Some((_, length))) = (name == "length" && arguments.is_empty(), of.element()) else {
            let message = format!("{} is {}, which has no method `{name}`", self.quote(&whole.tokens), a(&of));
            let is_function = builtins::is_built_in_function(name) || self.scope.has_function(name);
            let hint = is_function.then(|| format!("`{name}` is a function: write `{name}(x)`"));
            self.report.error(single(token), message).hint(hint);
            return Operand::UNKNOWN;
        };
        if of.numeric().is_some() && !self.language.has(Since::VECTOR_LENGTH) {
            let message = format!("`length()` of {} {}", a(&of), self.language.needs(Since::VECTOR_LENGTH));
            self.unportable(single(token), message).hint(Some("it counts components; `length(v)` measures a vector"));
        }
        Operand::temporary(DataType::INT, true).with_integer(length.map(|length| length as i64))
    }

    fn call_function(&mut self, call: &Expression, values: &[Operand]) -> Operand {
        let (scope, token) = (self.scope, call.tokens.start);
        let name = self.code.text(token);
        // Porting renames a function that a variable would hide, so only a check can refuse the call.
        let hiding = if self.report.is_kept() { scope.symbol(name) } else { None };
        let resolution = if hiding.is_some() { None } else { scope.resolve(name, values) };
        if !resolution.as_ref().is_some_and(|resolution| resolution.is_certain) {
            self.assume_calls(single(token));
            self.report.doubts += 1;
        }
        let Some(Resolution { signature, function, cost, is_certain, has_one_result }) = resolution else {
            match hiding {
                Some(symbol) if symbol.storage == Storage::Unchecked => {}
                Some(symbol) => self.not_a_function(token, symbol),
                None if matches!(name, "printf" | "assert") && !scope.has_function(name) => {
                    return Operand::temporary(DataType::Void, false);
                }
                None => self.unresolved(call, values),
            }
            return Operand::UNKNOWN;
        };
        if let Some(referents) = &mut self.report.referents {
            referents.note_call(token, name, signature, function, is_certain);
        }
        if is_certain {
            match function {
                Some(function) => self.report.calls.push(CallSite { token, function, is_certain }),
                None => self.check_built_in_call(token),
            }
            if cost >= UNPORTABLE_COST {
                self.int_as_uint(call.tokens.clone());
            }
            for ((parameter, value), argument) in signature.parameters.iter().zip(values).zip(&call.parts[1..]) {
                if parameter.direction != Direction::In {
                    self.expect_writable(argument, value, &format!("be written by `{name}`"));
                }
            }
        }
        if cost > 0 {
            for ((wanted, value), argument) in signature.types().zip(values).zip(&call.parts[1..]) {
                self.note_conversion(argument.tokens.clone(), &value.data_type, wanted);
            }
        }
        if !has_one_result {
            return Operand::UNKNOWN;
        }
        let may_be_built_in = function.is_none() || !is_certain;
        let is_constant = may_be_built_in && values.iter().all(|value| value.is_constant);
        Operand { place: Place::Returned, ..Operand::temporary(signature.returns.clone(), is_constant) }
    }

    fn check_built_in_call(&mut self, token: usize) {
        let name = self.code.text(token);
        if let Some(stage) = self.language.stage
            && !builtins::overloads(name)[0].availability.is_in_stage_of(self.language)
        {
            self.unportable(single(token), format!("a {} shader has no `{name}`", stage.name()));
        } else if let Some(&own) = self.scope.overloads(name).first()
            && !self.language.is_es
            && self.report.told.insert(name.into())
        {
            let message = format!("this calls the built-in `{name}`, which your own `{name}` hides");
            let own = self.scope.functions.all[own].syntax.name;
            self.unportable(single(token), message).point_to(Some(own), "give this function another name");
        }
        // These are deprecated, or have rules for their arguments that only the driver checks.
        let families = ["atomic", "image", "interpolate", "textureGather", "shadow", "noise", "ftransform"];
        let has_more_rules = name.ends_with("Offset")
            || families.iter().any(|start| name.starts_with(start))
            || matches!(name, "texture" | "textureProj") && self.language.stage != Some(StageKind::Fragment);
        self.report.doubts += usize::from(has_more_rules);
    }

    fn unresolved(&mut self, call: &Expression, values: &[Operand]) {
        let (scope, token) = (self.scope, call.tokens.start);
        let name = self.code.text(token);
        let built_in = builtins::overloads(name);
        if !self.report.is_open()
            || scope.is_unsure(name)
            || !built_in.is_empty() && self.language.has_unknown_extension
        {
            return;
        }
        let candidates: Vec<_> = scope.own_candidates(name).chain(scope.built_in_candidates(name)).collect();
        let fits = |overload: &&builtins::Overload| {
            cost(&overload.signature, values, self.language) == Some(0)
                && values.iter().all(|value| !value.data_type.is_unknown())
        };
        if !candidates.is_empty()
            && let Some(later) = built_in.iter().find(fits)
        {
            let needs = self.language.needs(later.availability.since);
            self.report.error(single(token), format!("`{}` {needs}", later.signature.show(name)));
        } else if !candidates.is_empty() {
            self.mismatch(call, values, candidates);
        } else if let Some(later) = built_in.first()
            && !self.report.told.contains(name)
            && self.later_function(token).is_none()
        {
            self.report.told.insert(name.into());
            self.report.error(single(token), format!("`{name}` {}", self.language.needs(later.availability.since)));
        } else {
            self.undeclared(token, Role::Function);
        }
    }

    /// Explains a call by the overloads that come nearest to its arguments.
    fn mismatch(&mut self, call: &Expression, values: &[Operand], mut candidates: Vec<(Option<usize>, &Signature)>) {
        let (token, scope, language) = (call.tokens.start, self.scope, self.language);
        let name = self.code.text(token);
        let misfits = |signature: &Signature| -> Vec<usize> {
            let pairs = signature.parameters.iter().zip(values).enumerate();
            pairs
                .filter(|(_, (taken, given))| taken.conversion(&given.data_type, language) == Conversion::Impossible)
                .map(|(nth, _)| nth)
                .collect()
        };
        // Earlier arguments choose the overload, so a later one takes the blame.
        let distance = |signature: &Signature| {
            let misfits = misfits(signature);
            let first = std::cmp::Reverse(misfits.first().copied());
            (signature.parameters.len().abs_diff(values.len()), misfits.len(), first)
        };
        candidates.retain(|(own, signature)| own.is_some() || !is_exotic(signature, values));
        // A sampler or an image says which overloads are of interest.
        let sampler = values.first().map(|first| &first.data_type).filter(|first| first.is_opaque());
        if sampler.is_some() && candidates.iter().any(|(_, signature)| signature.types().next() == sampler) {
            candidates.retain(|(_, signature)| signature.types().next() == sampler);
        }
        candidates.sort_by_cached_key(|(_, signature)| distance(signature));
        let Some(&(own, nearest)) = candidates.first() else { return };
        let equals = || candidates.iter().take_while(|(_, other)| distance(other) == distance(nearest));

        let later = self.later_function(token).filter(|later| later.parameters.len() == values.len());
        let problem = if nearest.parameters.len() == values.len() {
            let Some(&nth) = misfits(nearest).first() else { return };
            let (argument, given) = (&call.parts[nth + 1], &values[nth].data_type);
            // The parameter's type may be the mistake, and each call would repeat it.
            let is_only_overload = own.is_some() && candidates.len() == 1 && later.is_none();
            if is_only_overload && !self.report.told.insert(format!("{name}({nth}: {given})")) {
                return;
            }
            let mut taken: Vec<_> = equals().map(|(_, other)| a(&other.parameters[nth].data_type)).collect();
            taken.sort();
            taken.dedup();
            if taken.len() > LISTED_CANDIDATES {
                let message = format!("`{name}` cannot take {}, which is {}", self.quote(&argument.tokens), a(given));
                self.report.error(argument.tokens.clone(), message)
            } else {
                let wanted = &nearest.parameters[nth].data_type;
                let hint =
                    if taken.len() == 1 { hints::conversion(self.literal_text(argument), given, wanted) } else { None };
                self.wrong_type(&format!("`{name}` takes {}", alternatives(&taken)), argument, given).hint(hint)
            }
        } else if self.report.problems.last().is_some_and(|last| call.tokens.contains(&last.tokens.start)) {
            // An operator that stands for a comma has had its error.
            return;
        } else {
            let mut counts: Vec<_> = candidates.iter().map(|(_, other)| other.parameters.len()).collect();
            counts.sort();
            counts.dedup();
            let last = counts.pop().unwrap_or_default();
            let counts: Vec<_> = counts.iter().map(usize::to_string).chain([counted(last, "argument")]).collect();
            let message = format!("`{name}` takes {}, and is given {}", alternatives(&counts), values.len());
            self.report.error(single(token), message)
        };
        if let Some(later) = later {
            problem.point_to(Some(later.name), "this overload is declared only after the call");
        } else if let (Some(own), 1) = (own, candidates.len()) {
            let declared = scope.functions.all[own].syntax.name;
            problem.point_to(Some(declared), &format!("it is declared as `{}`", nearest.show(name)));
        } else {
            let shown = |(_, signature): &(_, &Signature)| format!("`{}`", signature.show(name));
            let listed: Vec<_> = candidates.iter().take(LISTED_CANDIDATES).map(shown).collect();
            let more = match candidates.len() - listed.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            problem.hint(Some(format!("candidates: {}{more}", listed.join(", "))));
        }
    }
}

/// Whether a built-in overload is for doubles, where no argument is one. It would only clutter a message.
fn is_exotic(signature: &Signature, values: &[Operand]) -> bool {
    let is_double = |data_type: &DataType| data_type.numeric().is_some_and(|of| of.component == Component::Double);
    signature.types().any(is_double) && !values.iter().any(|value| is_double(&value.data_type))
}

//! The types that operators take and give.

use super::expressions::{Checker, Operand, Place};
use super::hints;
use super::language::Conversion;
use super::report::{Notes, a, single};
use super::types::{Component, DataType, Numeric};
use crate::glsl::syntax::Expression;

/// Why an operator cannot take its operands.
enum Refusal {
    /// One of them is of a type that the operator never takes. The text says what it does take.
    Operand(&'static str),
    /// They do not go together.
    Pair,
}

impl Checker<'_, '_> {
    pub fn unary(&mut self, token: usize, operand: &Expression) -> Operand {
        let (operator, value) = (self.code.text(token), self.expression(operand));
        let numeric = value.data_type.numeric();
        let (is_taken, takes) = match operator {
            "!" => (value.data_type == DataType::BOOL, "a `bool`"),
            "~" => (numeric.is_some_and(|numeric| numeric.component.is_integer()), "integers"),
            _ => (numeric.is_some_and(|numeric| numeric.component != Component::Bool), "numbers"),
        };
        if !is_taken && !value.data_type.is_unknown() {
            let hint = hints::unary(operator, &value.data_type);
            self.wrong_type(&format!("`{operator}` takes {takes}"), operand, &value.data_type).hint(hint);
            return Operand::UNKNOWN;
        }
        let integer = value.integer.map(|integer| match operator {
            "-" => -integer,
            "~" => !integer,
            "!" => (integer == 0).into(),
            _ => integer,
        });
        if !matches!(operator, "++" | "--") {
            Operand::temporary(value.data_type, value.is_constant).with_integer(integer)
        } else if self.expect_writable(operand, &value, "be changed") {
            Operand { place: Place::Returned, ..Operand::temporary(value.data_type, false) }
        } else {
            Operand::UNKNOWN
        }
    }

    pub fn chain(&mut self, first: &Expression, rest: &[Expression]) -> Operand {
        let mut left = self.expression(first);
        for operand in rest {
            let token = operand.tokens.start.saturating_sub(1);
            let right = self.expression(operand);
            left = match self.code.text(token) {
                "," => Operand::temporary(right.data_type, right.is_constant),
                operator @ ("<<" | ">>") => self.binary(token, operator, &left, &right),
                operator => {
                    self.note_conversion(first.tokens.start..token, &left.data_type, &right.data_type);
                    self.note_conversion(operand.tokens.clone(), &right.data_type, &left.data_type);
                    self.binary(token, operator, &left, &right)
                }
            };
        }
        left
    }

    pub fn assignment(&mut self, target: &Expression, source: &Expression) -> Operand {
        let (left, right) = (self.expression(target), self.expression(source));
        if !self.expect_writable(target, &left, "be assigned to") {
            return Operand::UNKNOWN;
        }
        let token = target.tokens.end;
        let written = self.code.text(token);
        let is_valid = match written.strip_suffix('=') {
            None => false,
            Some("") => self.expect(source, &right.data_type, &left.data_type, |checker| {
                match checker.quote(&target.tokens).as_str() {
                    "this" => "the left side is".into(),
                    quoted => format!("{quoted} is"),
                }
            }),
            Some(operator) => {
                if !matches!(operator, "<<" | ">>") {
                    self.note_conversion(source.tokens.clone(), &right.data_type, &left.data_type);
                }
                let result = self.binary(token, operator, &left, &right).data_type;
                if !result.agrees_with(&left.data_type) {
                    let rule = format!("`{written}` must leave {} {}", self.quote(&target.tokens), a(&left.data_type));
                    let rule = rule.replace("leave this", "leave its left side");
                    let hint = hints::conversion(self.literal_text(source), &right.data_type, &left.data_type);
                    self.wrong_type(&rule, source, &right.data_type).hint(hint);
                }
                result == left.data_type
            }
        };
        if is_valid { Operand::temporary(left.data_type, false) } else { Operand::UNKNOWN }
    }

    pub fn choice(&mut self, condition: &Expression, yes: &Expression, no: &Expression) -> Operand {
        let (test, first, second) = (self.condition(condition), self.expression(yes), self.expression(no));
        if first.data_type.is_unknown() || second.data_type.is_unknown() {
            return Operand::UNKNOWN;
        }
        let Some(data_type) = self.common_type(yes.tokens.end, &first.data_type, &second.data_type) else {
            let (first, second) = (&first.data_type, &second.data_type);
            let message = format!("the results of `?:` must be of one type, and are {} and {}", a(first), a(second));
            self.report.error(yes.tokens.start..no.tokens.end, message).hint(hints::binary(":", first, second));
            return Operand::UNKNOWN;
        };
        self.note_conversion(yes.tokens.clone(), &first.data_type, &data_type);
        self.note_conversion(no.tokens.clone(), &second.data_type, &data_type);
        // Drivers look only at the side that a constant condition chooses.
        let is_constant = test.is_constant && (first.is_constant || second.is_constant);
        let integer = test.integer.and_then(|test| if test != 0 { first.integer } else { second.integer });
        Operand::temporary(data_type, is_constant).with_integer(integer)
    }

    /// `operator` is the text at `token`, without the `=` of an assignment.
    fn binary(&mut self, token: usize, operator: &str, left: &Operand, right: &Operand) -> Operand {
        let (first, second) = (&left.data_type, &right.data_type);
        if first.is_unknown() || second.is_unknown() {
            return Operand::UNKNOWN;
        }
        let refusal = match self.result_type(token, operator, first, second) {
            Ok(data_type) => {
                let integer = left.integer.zip(right.integer).and_then(|(left, right)| fold(operator, left, right));
                return Operand::temporary(data_type, left.is_constant && right.is_constant).with_integer(integer);
            }
            Err(refusal) => refusal,
        };
        let written = self.code.text(token);
        let given = if first == second { format!("two `{first}`s") } else { format!("{} and {}", a(first), a(second)) };
        let message = match refusal {
            Refusal::Operand(takes) => format!("`{written}` takes {takes}, and is given {given}"),
            Refusal::Pair => format!("`{written}` cannot combine {given}"),
        };
        self.report.error(single(token), message).hint(hints::binary(operator, first, second));
        Operand::UNKNOWN
    }

    fn result_type(
        &mut self,
        token: usize,
        operator: &str,
        first: &DataType,
        second: &DataType,
    ) -> Result<DataType, Refusal> {
        let both = |takes: &'static str, is_taken: fn(Numeric) -> bool| {
            let pair = first.numeric().zip(second.numeric());
            pair.filter(|&(left, right)| is_taken(left) && is_taken(right)).ok_or(Refusal::Operand(takes))
        };
        let (left, right) = match operator {
            "&&" | "||" | "^^" => {
                both("two `bool`s", |operand| operand.component == Component::Bool && operand.is_scalar())?;
                return Ok(DataType::BOOL);
            }
            "==" | "!=" => {
                if [first, second].iter().any(|operand| operand.is_opaque() || **operand == DataType::Void) {
                    return Err(Refusal::Pair);
                }
                return self.common_type(token, first, second).map(|_| DataType::BOOL).ok_or(Refusal::Pair);
            }
            "<" | ">" | "<=" | ">=" => {
                both("single numbers", |operand| operand.component != Component::Bool && operand.is_scalar())?;
                return self.common_type(token, first, second).map(|_| DataType::BOOL).ok_or(Refusal::Pair);
            }
            "<<" | ">>" => {
                let (left, right) = both("integers", |operand| operand.component.is_integer())?;
                return if right.is_scalar() || right.rows == left.rows { Ok(left.into()) } else { Err(Refusal::Pair) };
            }
            "%" | "&" | "|" | "^" => both("integers", |operand| operand.component.is_integer())?,
            "+" | "-" | "*" | "/" => both("numbers", |operand| operand.component != Component::Bool)?,
            _ => return Ok(DataType::Unknown),
        };
        let shape = result_shape(operator, left, right).ok_or(Refusal::Pair)?;
        let component = self.common_component(token, left.component, right.component).ok_or(Refusal::Pair)?;
        Ok(shape.of(component).into())
    }

    fn common_type(&mut self, token: usize, first: &DataType, second: &DataType) -> Option<DataType> {
        match first.numeric().zip(second.numeric()) {
            Some((left, right)) if left.has_shape_of(right) => {
                Some(left.of(self.common_component(token, left.component, right.component)?).into())
            }
            _ => first.agrees_with(second).then(|| first.clone()),
        }
    }

    fn common_component(&mut self, token: usize, left: Component, right: Component) -> Option<Component> {
        match self.language.component_conversion(left.min(right), left.max(right)) {
            Conversion::Impossible => return None,
            Conversion::Unportable => self.int_as_uint(single(token)),
            Conversion::Exact | Conversion::Implicit(_) => {}
        }
        Some(left.max(right))
    }
}

fn result_shape(operator: &str, left: Numeric, right: Numeric) -> Option<Numeric> {
    if left.is_scalar() {
        Some(right)
    } else if right.is_scalar() {
        Some(left)
    } else if operator == "*" && left.is_matrix() {
        (left.columns == right.rows).then_some(Numeric { rows: left.rows, ..right })
    } else if operator == "*" && right.is_matrix() {
        (left.rows == right.rows).then_some(Numeric { rows: right.columns, ..left })
    } else {
        left.has_shape_of(right).then_some(left)
    }
}

/// `None` where the result is undefined, or depends on a conversion.
fn fold(operator: &str, left: i64, right: i64) -> Option<i64> {
    match operator {
        "+" => Some(left + right),
        "-" => Some(left - right),
        "*" => Some(left.wrapping_mul(right)),
        "&" | "&&" => Some(left & right),
        "|" | "||" => Some(left | right),
        "^" | "^^" => Some(left ^ right),
        _ if left < 0 || right < 0 => None,
        "/" => left.checked_div(right),
        "%" => left.checked_rem(right),
        "<<" => (right < 32).then(|| left << right),
        ">>" => (right < 32).then(|| left >> right),
        "==" | "!=" => Some(((left == right) == (operator == "==")).into()),
        "<" | ">=" => Some(((left < right) == (operator == "<")).into()),
        _ => Some(((left > right) == (operator == ">")).into()),
    }
}

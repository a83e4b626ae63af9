//! Constructors, and initialisers in braces.

use super::expressions::{Checker, Operand};
use super::language::Since;
use super::report::{Notes, a, counted};
use super::types::{DataType, Numeric};
use crate::glsl::syntax::{Expression, ExpressionKind};

impl Checker<'_, '_> {
    pub fn construct(&mut self, call: &Expression, made: DataType, values: &[Operand]) -> Operand {
        let arguments = &call.parts[1..];
        let made = match made {
            DataType::Array(element, None) if !values.is_empty() => DataType::Array(element, Some(values.len())),
            other => other,
        };
        let is_valid = match &made {
            DataType::Numeric(numeric) => self.construct_numeric(call, *numeric, values),
            DataType::Struct(_) | DataType::Array(..) => {
                self.expect_count(call, &made, values.len())
                    && arguments.iter().zip(values).enumerate().all(|(nth, (argument, value))| {
                        self.expect(argument, &value.data_type, &member_type(&made, nth), |_| member_rule(&made, nth))
                    })
            }
            DataType::Unknown => false,
            _ if self.language.has_unknown_extension => false,
            _ => {
                self.report.error(call.parts[0].tokens.clone(), format!("`{made}` has no constructor"));
                false
            }
        };
        if !is_valid {
            return Operand::UNKNOWN;
        }
        let is_constant = values.iter().all(|value| value.is_constant);
        Operand::temporary(made, is_constant).with_integer(values.first().and_then(|value| value.integer))
    }

    fn construct_numeric(&mut self, call: &Expression, made: Numeric, values: &[Operand]) -> bool {
        let (wanted, mut given, mut first_unused) = (made.components(), 0, None);
        for (argument, value) in call.parts[1..].iter().zip(values) {
            if given >= wanted {
                first_unused = first_unused.or(Some(argument.tokens.start));
            }
            match &value.data_type {
                DataType::Numeric(part) if part.is_matrix() && made.is_matrix() && values.len() > 1 => {
                    let message = "a matrix that is made from a matrix takes no other argument";
                    self.report.error(argument.tokens.clone(), message);
                    return false;
                }
                DataType::Numeric(part) if part.is_matrix() && made.is_matrix() => return true,
                DataType::Numeric(part) => given += part.components(),
                DataType::Unknown => return true,
                _ if self.language.has_unknown_extension => return true,
                other => {
                    self.wrong_type(&format!("`{made}` is made of numbers"), argument, other);
                    return false;
                }
            }
        }
        if first_unused.is_none() && (given >= wanted || given == 1) {
            return true;
        }
        let message = format!("`{made}` takes {}, and is given {given}", counted(wanted, "component"));
        let tokens = match (first_unused, call.parts.last()) {
            (Some(start), Some(last)) => start..last.tokens.end,
            _ => call.tokens.clone(),
        };
        let types: Vec<_> = values.iter().take(16).map(|value| value.data_type.to_string()).collect();
        let hint = (given != values.len()).then(|| format!("the call is `{made}({})`", types.join(", ")));
        self.report.error(tokens, message).hint(hint);
        false
    }

    /// Whether `made` has as many members as are given.
    fn expect_count(&mut self, whole: &Expression, made: &DataType, given: usize) -> bool {
        let wanted = match made {
            DataType::Struct(definition) if !definition.is_whole => return false,
            DataType::Struct(definition) => definition.fields.len(),
            _ => made.element().and_then(|(_, length)| length).unwrap_or(given.max(1)),
        };
        if wanted != given {
            let message = format!("{} takes {}, and is given {given}", a(made), counted(wanted, "value"));
            self.report.error(whole.tokens.clone(), message);
        }
        wanted == given
    }

    /// Checks the value in a declaration. The result has the variable's type, with the lengths that the value gives
    /// it, or is unknown after an error.
    pub fn initialiser(&mut self, name: &str, declared: &DataType, value: &Expression) -> Operand {
        if value.kind == ExpressionKind::List && !self.language.has(Since::RELAXED_RULES) {
            let message = format!("a list in braces {}", self.language.needs(Since::RELAXED_RULES));
            let hint = (!declared.is_unknown()).then(|| format!("or use a constructor: `{declared}(...)`"));
            self.unportable(value.tokens.clone(), message).hint(hint);
        }
        self.initial_value(declared, value, &|| format!("`{name}` is"))
    }

    fn initial_value(&mut self, declared: &DataType, expression: &Expression, rule: &dyn Fn() -> String) -> Operand {
        if expression.kind != ExpressionKind::List {
            let value = self.expression(expression);
            if !self.expect(expression, &value.data_type, declared, |_| rule()) {
                return Operand::UNKNOWN;
            }
            let is_sized = matches!((declared, &value.data_type), (DataType::Array(..), DataType::Array(_, Some(_))));
            let data_type = if is_sized { value.data_type } else { declared.clone() };
            return Operand::temporary(data_type, value.is_constant).with_integer(value.integer);
        }
        let count = expression.parts.len();
        let has_members = matches!(declared, DataType::Struct(_)) || declared.element().is_some();
        let mut is_valid = has_members && self.expect_count(expression, declared, count);
        let (mut is_constant, mut last) = (true, DataType::Unknown);
        for (nth, part) in expression.parts.iter().enumerate() {
            let wanted = if is_valid { member_type(declared, nth) } else { DataType::Unknown };
            let value = self.initial_value(&wanted, part, &|| member_rule(declared, nth));
            is_valid &= wanted.is_unknown() || !value.data_type.is_unknown();
            is_constant &= value.is_constant;
            last = value.data_type;
        }
        match declared {
            _ if !is_valid => Operand::UNKNOWN,
            DataType::Array(..) => Operand::temporary(DataType::array(last, Some(count)), is_constant),
            _ => Operand::temporary(declared.clone(), is_constant),
        }
    }
}

/// The type of a struct's field, or of an element, a column or a component.
pub fn member_type(whole: &DataType, nth: usize) -> DataType {
    let member = match whole {
        DataType::Struct(definition) => definition.fields.get(nth).map(|field| field.data_type.clone()),
        _ => whole.element().map(|(element, _)| element),
    };
    member.unwrap_or(DataType::Unknown)
}

fn member_rule(whole: &DataType, nth: usize) -> String {
    match whole {
        DataType::Struct(definition) => format!("the field `{}` is", definition.fields[nth].name),
        _ => format!("each element of {} is", a(whole)),
    }
}

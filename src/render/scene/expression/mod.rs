//! Expressions for uniforms, such as `time * 2 + 1`, as a list of steps in plain data.
//!
//! - A step uses only earlier ones, and the last is the result. What is used twice is computed once.
//! - Sizes are checked when a step is added, so evaluation cannot fail. It allocates only the first time.

mod build;
mod functions;
mod parse;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use glam::DMat4;

use crate::glsl::Type;

pub use functions::Function;
pub use parse::ParseError;

/// A value's components in GLSL's order, then padding.
type Components = [f64; 16];

/// `V` is what supplies a variable's value.
#[derive(Clone, Debug)]
pub struct Expression<V> {
    pub steps: Vec<Step<V>>,
}

#[derive(Clone, Debug)]
pub struct Step<V> {
    /// Only its size counts: all numbers are floats.
    pub kind: Type,
    pub operation: Operation<V>,
    /// The indices of earlier steps.
    pub operands: Vec<usize>,
}

#[derive(Clone, Debug)]
pub enum Operation<V> {
    Number(f64),
    Variable(V),
    /// Component `i` of the result is component `components[i]` of operand `i`.
    Gather(Vec<usize>),
    /// Applied to each component. An operand that is one number serves for all components.
    Function(&'static Function),
    /// The product of linear algebra. A vector on the left is a row.
    Product,
    Inverse,
}

impl<V> Default for Expression<V> {
    fn default() -> Self {
        Self { steps: Vec::new() }
    }
}

impl<V> Expression<V> {
    pub fn variables(&self) -> impl Iterator<Item = (&V, Type)> {
        self.steps.iter().filter_map(|step| match &step.operation {
            Operation::Variable(variable) => Some((variable, step.kind)),
            _ => None,
        })
    }

    pub fn map<U>(self, mut convert: impl FnMut(V) -> U) -> Expression<U> {
        let step = |Step { kind, operation, operands }| {
            let operation = match operation {
                Operation::Variable(variable) => Operation::Variable(convert(variable)),
                Operation::Number(number) => Operation::Number(number),
                Operation::Gather(components) => Operation::Gather(components),
                Operation::Function(function) => Operation::Function(function),
                Operation::Product => Operation::Product,
                Operation::Inverse => Operation::Inverse,
            };
            Step { kind, operation, operands }
        };
        Expression { steps: self.steps.into_iter().map(step).collect() }
    }

    /// `variable` must not evaluate another expression.
    pub fn evaluate(&self, variable: impl Fn(&V, Type) -> Components) -> Components {
        thread_local!(static VALUES: RefCell<Vec<Components>> = const { RefCell::new(Vec::new()) });
        VALUES.with_borrow_mut(|values| {
            values.clear();
            for step in &self.steps {
                let value = self.value_of(step, values, &variable);
                values.push(value);
            }
            values.last().copied().unwrap_or_default()
        })
    }

    fn value_of(
        &self,
        step: &Step<V>,
        earlier: &[Components],
        variable: impl Fn(&V, Type) -> Components,
    ) -> Components {
        let operand = |nth: usize| (self.steps[step.operands[nth]].kind, &earlier[step.operands[nth]]);
        match &step.operation {
            Operation::Number(number) => [*number; 16],
            Operation::Variable(name) => variable(name, step.kind),
            Operation::Gather(components) => fill(step.kind, |index| operand(index).1[components[index]]),
            Operation::Function(function) => fill(step.kind, |index| {
                let mut arguments = [0.0; 3];
                for (nth, argument) in arguments.iter_mut().enumerate().take(function.arity) {
                    let (kind, value) = operand(nth);
                    *argument = value[index % kind.components()];
                }
                (function.apply)(arguments)
            }),
            Operation::Product => {
                let ((left_kind, left), (right_kind, right)) = (operand(0), operand(1));
                let inner = right_kind.rows;
                let rows = left_kind.components() / inner;
                fill(step.kind, |index| {
                    (0..inner).map(|term| left[term * rows + index % rows] * right[index / rows * inner + term]).sum()
                })
            }
            Operation::Inverse => {
                let side = step.kind.rows;
                let padded_index = |index: usize| index / side * 4 + index % side;
                let mut padded = DMat4::IDENTITY.to_cols_array();
                for (index, &number) in operand(0).1.iter().enumerate().take(side * side) {
                    padded[padded_index(index)] = number;
                }
                let inverse = DMat4::from_cols_array(&padded).inverse().to_cols_array();
                fill(step.kind, |index| inverse[padded_index(index)])
            }
        }
    }
}

fn fill(kind: Type, component: impl Fn(usize) -> f64) -> Components {
    std::array::from_fn(|index| if index < kind.components() { component(index) } else { 0.0 })
}

//! Adds steps to an expression, and checks their sizes. Each method returns the index of its result.

use super::functions::FUNCTIONS;
use super::{Expression, Operation, Step};
use crate::diagnostic::suggestion;
use crate::glsl::analysis::value_type;
use crate::glsl::{Scalar, Type};

const FLOAT: Type = Type::vector(Scalar::Float, 1);
const GEOMETRIC: [(&str, usize); 7] =
    [("dot", 2), ("cross", 2), ("length", 1), ("distance", 2), ("normalize", 1), ("transpose", 1), ("inverse", 1)];

/// A step, and one of its components.
type Component = (usize, usize);

impl<V> Expression<V> {
    pub fn kind(&self, step: usize) -> Type {
        self.steps[step].kind
    }

    fn push(&mut self, kind: Type, operation: Operation<V>, operands: Vec<usize>) -> usize {
        self.steps.push(Step { kind, operation, operands });
        self.steps.len() - 1
    }

    pub fn number(&mut self, number: f64) -> usize {
        self.push(FLOAT, Operation::Number(number), Vec::new())
    }

    pub fn variable(&mut self, variable: V, kind: Type) -> usize {
        self.push(Type { scalar: Scalar::Float, ..kind }, Operation::Variable(variable), Vec::new())
    }

    /// The components of these steps, one after another.
    pub fn components(&self, steps: &[usize]) -> Vec<Component> {
        steps.iter().flat_map(|&step| (0..self.kind(step).components()).map(move |index| (step, index))).collect()
    }

    pub fn gather(&mut self, kind: Type, components: impl IntoIterator<Item = Component>) -> usize {
        let (operands, components) = components.into_iter().unzip();
        self.push(Type { scalar: Scalar::Float, ..kind }, Operation::Gather(components), operands)
    }

    /// A matrix's column, or a vector's component.
    pub fn index(&mut self, step: usize, index: usize) -> Result<usize, String> {
        let kind = self.kind(step);
        let rows = if kind.is_matrix() { kind.rows } else { 1 };
        if index >= kind.components() / rows {
            return Err(format!("a {kind} has no `[{index}]`"));
        }
        Ok(self.gather(Type::vector(Scalar::Float, rows), (0..rows).map(|row| (step, index * rows + row))))
    }

    pub(super) fn swizzle(&mut self, step: usize, letters: &str) -> Result<usize, String> {
        let kind = self.kind(step);
        let spelled_in = |axes: &str| -> Option<Vec<_>> {
            letters.chars().map(|letter| Some((step, axes[..kind.rows].find(letter)?))).collect()
        };
        match spelled_in("xyzw").or_else(|| spelled_in("rgba")) {
            Some(components) if !kind.is_matrix() && (1..=4).contains(&components.len()) => {
                Ok(self.gather(Type::vector(Scalar::Float, components.len()), components))
            }
            _ => Err(format!("a {kind} has no `.{letters}`")),
        }
    }

    /// As GLSL's constructor of this type does.
    pub fn construct(&mut self, kind: Type, arguments: &[usize]) -> Result<usize, String> {
        let cells = (0..kind.components()).map(|index| (index / kind.rows, index % kind.rows));
        let mut components = self.components(arguments);
        if let [single] = *arguments {
            let given = self.kind(single);
            if kind.is_matrix() && (given == FLOAT || given.is_matrix()) {
                let zero = self.number(0.0);
                let diagonal = if given == FLOAT { single } else { self.number(1.0) };
                let cell = |(column, row): (usize, usize)| {
                    if column < given.columns && row < given.rows {
                        (single, column * given.rows + row)
                    } else {
                        (if column == row { diagonal } else { zero }, 0)
                    }
                };
                components = cells.map(cell).collect();
            } else if given == FLOAT {
                components = vec![(single, 0); kind.components()];
            }
            components.truncate(kind.components());
        }
        if components.len() != kind.components() {
            return Err(format!("a {kind} is made of {} numbers, not {}", kind.components(), components.len()));
        }
        let gathered = self.gather(kind, components);
        match kind.scalar {
            Scalar::Float => Ok(gathered),
            Scalar::Int | Scalar::Uint => self.call("int", &[gathered]),
            Scalar::Bool => self.call("bool", &[gathered]),
        }
    }

    /// An operator, a function or a constructor.
    pub(super) fn call(&mut self, name: &str, arguments: &[usize]) -> Result<usize, String> {
        let kinds: Vec<_> = arguments.iter().map(|&argument| self.kind(argument)).collect();
        let mismatch = || {
            let kinds: Vec<_> = kinds.iter().map(|kind| format!("a {kind}")).collect();
            format!("`{name}` cannot take {}", kinds.join(" and "))
        };
        if let ("*", &[left, right]) = (name, &kinds[..])
            && (left.is_matrix() || right.is_matrix())
            && !kinds.contains(&FLOAT)
        {
            let (inner, kind) = if left.is_matrix() {
                (left.columns, Type { columns: right.columns, ..left })
            } else {
                (left.rows, Type::vector(Scalar::Float, right.columns))
            };
            if inner != right.rows {
                return Err(mismatch());
            }
            return Ok(self.push(kind, Operation::Product, arguments.to_vec()));
        }
        if let Some(function) = FUNCTIONS.iter().find(|known| known.name == name && known.arity == arguments.len()) {
            let kind = kinds.iter().copied().find(|kind| *kind != FLOAT).unwrap_or(FLOAT);
            if kinds.iter().any(|other| *other != kind && *other != FLOAT) {
                return Err(mismatch());
            }
            return Ok(self.push(kind, Operation::Function(function), arguments.to_vec()));
        }
        if GEOMETRIC.contains(&(name, arguments.len())) {
            return self.geometric(name, arguments).ok_or_else(mismatch);
        }
        if let Some(kind) = value_type(name) {
            return self.construct(kind, arguments);
        }
        let mut known = FUNCTIONS.iter().map(|known| (known.name, known.arity)).chain(GEOMETRIC);
        let names: Vec<_> = known.clone().map(|(name, _)| name).collect();
        Err(match known.find(|(known, _)| *known == name) {
            Some((_, 1)) => format!("`{name}` takes 1 argument, not {}", arguments.len()),
            Some((_, arity)) => format!("`{name}` takes {arity} arguments, not {}", arguments.len()),
            None => format!("there is no function named `{name}`{}", suggestion(name, &names)),
        })
    }

    /// `None` if the arguments have the wrong sizes.
    fn geometric(&mut self, name: &str, arguments: &[usize]) -> Option<usize> {
        let (a, b) = (arguments[0], arguments[arguments.len() - 1]);
        let kind = self.kind(a);
        if kind != self.kind(b) || kind.is_matrix() != matches!(name, "transpose" | "inverse") {
            return None;
        }
        match name {
            "dot" => Some(self.push(FLOAT, Operation::Product, vec![a, b])),
            "length" => {
                let square = self.geometric("dot", &[a, a])?;
                self.call("sqrt", &[square]).ok()
            }
            "distance" => {
                let difference = self.call("-", &[a, b]).ok()?;
                self.geometric("length", &[difference])
            }
            "normalize" => {
                let length = self.geometric("length", &[a])?;
                self.call("/", &[a, length]).ok()
            }
            "cross" if kind.rows == 3 => {
                let mut term = |a, b| {
                    let factors = [self.swizzle(a, "yzx").ok()?, self.swizzle(b, "zxy").ok()?];
                    self.call("*", &factors).ok()
                };
                let terms = [term(a, b)?, term(b, a)?];
                self.call("-", &terms).ok()
            }
            "transpose" => {
                let cell = |index: usize| (a, index % kind.columns * kind.rows + index / kind.columns);
                Some(self.gather(Type::matrix(kind.rows, kind.columns), (0..kind.components()).map(cell)))
            }
            "inverse" if kind.rows == kind.columns => Some(self.push(kind, Operation::Inverse, vec![a])),
            _ => None,
        }
    }

    /// Keeps only the steps that `result` needs, so that it is the last.
    pub fn finish(self, result: usize) -> Self {
        let mut is_needed = vec![false; self.steps.len()];
        is_needed[result] = true;
        for (index, step) in self.steps.iter().enumerate().rev() {
            if is_needed[index] {
                step.operands.iter().for_each(|&operand| is_needed[operand] = true);
            }
        }
        let mut steps = Vec::new();
        let mut new_indices = Vec::new();
        for (mut step, is_needed) in self.steps.into_iter().zip(is_needed) {
            new_indices.push(steps.len());
            if is_needed {
                step.operands.iter_mut().for_each(|operand| *operand = new_indices[*operand]);
                steps.push(step);
            }
        }
        Self { steps }
    }
}

//! Rewrites the expressions and the built-in functions that came after GLSL 4.10.

use std::collections::BTreeSet;

use super::TargetGlsl;
use crate::glsl::analysis::{Component, DataType, Numeric, Scope, member_type};
use crate::glsl::syntax::{self, Declaration, Expression, ExpressionKind, StatementKind, Tokens, Unit};
use crate::glsl::{Edits, Scalar, TokenStream, Type};

const PACKING_FUNCTIONS: &str = include_str!("packing.glsl");

struct Rewriter<'a> {
    code: &'a TokenStream,
    target: &'a TargetGlsl<'a>,
    edits: &'a mut Edits,
    /// Functions that the edits call.
    helpers: BTreeSet<String>,
    /// The names of the parameters of the function that is being read.
    parameters: Vec<usize>,
    /// Whether the expression that is being read must stay constant, as an array's length must.
    needs_constant: bool,
}

fn is_packing_function(name: &str) -> bool {
    let format = name.strip_prefix("un").unwrap_or(name).strip_prefix("pack");
    matches!(format, Some("Half2x16" | "Unorm2x16" | "Snorm2x16" | "Unorm4x8" | "Snorm4x8"))
}

/// Returns the functions that must precede the code. Items that are `removed` are passed over.
pub(super) fn edit(
    code: &TokenStream,
    unit: &Unit,
    target: &TargetGlsl,
    removed: &[Tokens],
    edits: &mut Edits,
) -> String {
    let removed: BTreeSet<_> = removed.iter().map(|tokens| tokens.start).collect();
    let mut rewriter =
        Rewriter { code, target, edits, helpers: BTreeSet::new(), parameters: Vec::new(), needs_constant: false };
    let mut scope = Scope::new(code, unit);
    for global in unit.globals().filter(|global| !removed.contains(&global.tokens.start)) {
        rewriter.declaration(global, &scope);
        scope.declare(global);
    }
    for function in unit.functions().filter(|function| !removed.contains(&function.tokens.start)) {
        rewriter.parameters = function.parameters.iter().flat_map(|own| &own.names).map(|name| name.name).collect();
        scope.walk(function, &mut |statement, scope| match &statement.kind {
            StatementKind::Declaration(declaration) => rewriter.declaration(declaration, scope),
            StatementKind::Return(Some(value)) => {
                rewriter.expression(value, scope);
                rewriter.convert(value, scope.resolve_type(&function.returns), scope);
            }
            StatementKind::Label => rewriter.constants(statement.case_value().as_slice(), scope),
            _ => statement.expressions().into_iter().for_each(|expression| rewriter.expression(expression, scope)),
        });
    }
    rewriter.helpers.into_iter().collect()
}

/// The length of a swizzle that a scalar can have.
fn scalar_swizzle(field: &str) -> Option<usize> {
    ((1..=4).contains(&field.len()) && field.chars().all(|letter| "xrs".contains(letter))).then_some(field.len())
}

/// For a struct that has no name, or an array of such. Its constructor needs one.
fn invented_name(data_type: &DataType) -> Option<String> {
    match data_type.base() {
        DataType::Struct(unnamed) if unnamed.name.is_empty() => Some(format!("shaderpad_struct{}", unnamed.token)),
        _ => None,
    }
}

impl Rewriter<'_> {
    fn declaration(&mut self, declaration: &Declaration, outer: &Scope) {
        let Declaration { kind, names, .. } = declaration;
        // Few declarations need to know what they themselves declare, and a copy of the scope is not free.
        let mut scope = std::borrow::Cow::Borrowed(outer);
        let base = if kind.members.is_some() { scope.to_mut().define(kind) } else { scope.resolve_type(kind) };
        kind.members.iter().flatten().for_each(|member| self.declaration(member, outer));
        self.constants(&kind.lengths, outer);
        let has_list =
            names.iter().filter_map(|name| name.value.as_ref()).any(|value| value.kind == ExpressionKind::List);
        if has_list && let Some(name) = invented_name(&base) {
            self.edits.after(kind.qualifiers.end, &name);
        }
        let is_const = kind.has(self.code, &["const"]);
        let mut computed = Vec::new();
        let mut varies = false;
        for (index, name) in names.iter().enumerate() {
            self.constants(&name.lengths, &scope);
            if let Some(value) = &name.value {
                self.initialiser(value, scope.with_lengths(&base, &name.lengths), &scope);
                if is_const && self.is_computed(value, &scope) {
                    computed.push(name.name);
                }
                varies |= is_const && !scope.may_be_constant(value);
            }
            if index + 1 < names.len() {
                scope.to_mut().declare_one(kind, &base, name);
            }
        }
        if varies || !computed.is_empty() {
            self.drop_const(declaration, &base, &computed);
        }
    }

    /// A returned value is converted to the function's type only from GLSL 4.20 on. This adds to what `lenient` does.
    fn convert(&mut self, value: &Expression, wanted: DataType, scope: &Scope) {
        let Some(given) = scope.type_of(value).as_ref().and_then(DataType::numeric) else { return };
        let is_converted = wanted.numeric().is_some_and(|wanted| {
            let is_wider = matches!(wanted.component, Component::Uint | Component::Double);
            is_wider && wanted.has_shape_of(given) && (Component::Int..wanted.component).contains(&given.component)
        });
        if is_converted {
            self.edits.outside(value.tokens.clone(), &format!("{wanted}("), ")");
        }
    }

    /// The tree keeps array lengths and `case` labels as tokens.
    fn constants(&mut self, constants: &[Tokens], scope: &Scope) {
        self.needs_constant = true;
        for tokens in constants {
            if let Ok(expression) = syntax::parse_expression(self.code, tokens.clone()) {
                self.expression(&expression, scope);
            }
        }
        self.needs_constant = false;
    }

    /// Whether it calls a function or reads a parameter, which a constant's value may not before GLSL 4.20.
    fn is_computed(&self, value: &Expression, scope: &Scope) -> bool {
        let mut is_computed = false;
        value.walk(&mut |part| {
            if let Some((name, arguments)) = part.call(self.code) {
                is_computed |= scope.function(name, arguments).is_some()
                    || self.lacks_packing(name)
                    || ["dFd", "fwidth", "noise"].iter().any(|start| name.starts_with(start))
                    || self.integer_mix(name, arguments, scope).is_some_and(|kind| kind.rows > 1);
            } else if part.kind == ExpressionKind::Name && self.code.text(part.tokens.end + 1) != "length" {
                let declared = scope.variable(self.code.text(part.tokens.start)).and_then(|variable| variable.token);
                is_computed |= declared.is_some_and(|token| self.parameters.contains(&token));
            }
        });
        is_computed
    }

    /// Makes variables of the `computed` names. Each name gets a declaration of its own, so the others stay constant.
    fn drop_const(&mut self, Declaration { tokens, kind, names }: &Declaration, base: &DataType, computed: &[usize]) {
        // The start of a `for` loop, or a body with no braces, has room for only one.
        let has_room = tokens.start == 0 || matches!(self.code.text(tokens.start - 1), "{" | "}" | ";" | ":");
        let is_split = has_room && kind.members.is_none() && !base.is_unknown();
        if is_split {
            for name in names.iter().skip(1) {
                let qualifier = if computed.contains(&name.name) { "" } else { "const" };
                self.edits.replace(name.name - 1, &format!("; {qualifier} {base}"));
            }
        }
        if computed.first().is_some_and(|&first| !is_split || first == names[0].name) {
            // The only other qualifier that a constant can have is `precise`.
            self.edits.remove(kind.qualifiers.clone());
        }
    }

    /// A list in braces becomes a constructor of `data_type`.
    fn initialiser(&mut self, value: &Expression, data_type: DataType, scope: &Scope) {
        if value.kind != ExpressionKind::List || data_type.is_unknown() {
            return self.expression(value, scope);
        }
        let name = invented_name(&data_type).unwrap_or_default();
        let constructor = match &data_type {
            DataType::Array(element, _) => DataType::Array(element.clone(), Some(value.parts.len())),
            other => other.clone(),
        };
        self.edits.replace(value.tokens.start, &format!("{name}{constructor}("));
        self.edits.replace(value.tokens.end - 1, ")");
        if self.code.text(value.tokens.end - 2) == "," {
            self.edits.replace(value.tokens.end - 2, "");
        }
        for (index, part) in value.parts.iter().enumerate() {
            self.initialiser(part, member_type(&data_type, index), scope);
        }
    }

    fn expression(&mut self, expression: &Expression, scope: &Scope) {
        let (Expression { tokens, kind, parts }, code) = (expression, self.code);
        let last = code.text(tokens.end - 1);
        let numeric_type = |part: &Expression| scope.type_of(part)?.numeric();
        match kind {
            ExpressionKind::Call if code.text(parts[0].tokens.end - 1) == "length" && parts.len() == 1 => {
                if let Some(operand) = parts[0].parts.first()
                    && let Some(of) = numeric_type(operand)
                {
                    let length = if of.is_matrix() { of.columns } else { of.rows };
                    if self.needs_constant || !operand.has_effects(code, |name| scope.has_function(name)) {
                        self.edits.remove(tokens.clone());
                        return self.edits.replace(tokens.start, &length.to_string());
                    }
                    // The operand is still evaluated, for its effects.
                    self.edits.before(tokens.start, "(");
                    self.edits.remove(operand.tokens.end..tokens.end);
                    self.edits.replace(operand.tokens.end, &format!(", {length})"));
                }
            }
            ExpressionKind::Call => self.call(expression, scope),
            ExpressionKind::Field => {
                if let Some(length) = scalar_swizzle(last)
                    && let Some(of) = numeric_type(&parts[0]).filter(|of| of.is_scalar())
                {
                    if length > 1 {
                        self.edits.before(tokens.start, &format!("{}(", Numeric::vector(of.component, length as u8)));
                    }
                    self.edits.replace(tokens.end - 2, if length > 1 { ")" } else { "" });
                    self.edits.replace(tokens.end - 1, "");
                }
            }
            _ => {}
        }
        parts.iter().for_each(|part| self.expression(part, scope));
    }

    fn lacks_packing(&self, name: &str) -> bool {
        let since = if name.contains("Half") || name.ends_with("Snorm2x16") { 420 } else { 400 };
        is_packing_function(name) && !self.target.has(since, super::PACKING)
    }

    /// The type of the result, if this is a `mix` that chooses between integers or booleans.
    fn integer_mix(&self, name: &str, arguments: &[Expression], scope: &Scope) -> Option<Type> {
        if name != "mix" || arguments.len() != 3 || self.target.has(450, "GL_EXT_shader_integer_mix") {
            return None;
        }
        let [a, b, choice] = [0, 1, 2].map(|index| scope.type_of(&arguments[index])?.value());
        a.filter(|a| a.scalar != Scalar::Float && Some(*a) == b && choice == Some(Type::vector(Scalar::Bool, a.rows)))
    }

    fn call(&mut self, expression: &Expression, scope: &Scope) {
        let Some((name, arguments)) = expression.call(self.code) else { return };
        let callee = expression.tokens.start;
        if scope.function(name, arguments).is_some() {
            return;
        }
        if self.lacks_packing(name) {
            if !scope.has_function("shaderpad_packHalf2x16") {
                self.helpers.insert(PACKING_FUNCTIONS.into());
            }
            self.edits.replace(callee, &format!("shaderpad_{name}"));
        } else if let Some(kind) = self.integer_mix(name, arguments, scope) {
            if kind.rows == 1 {
                // Unlike a call, this is constant if its operands are.
                self.edits.replace(callee, &format!("{kind}[2]"));
                self.edits.replace(arguments[2].tokens.start - 1, ")[int(");
                return self.edits.replace(expression.tokens.end - 1, ")]");
            }
            let choose = |index| format!("c[{index}] ? b[{index}] : a[{index}]");
            let (choice, parts) = (Type::vector(Scalar::Bool, kind.rows), (0..kind.rows).map(choose));
            let parts = parts.collect::<Vec<String>>().join(", ");
            let helper = format!("shaderpad_mix_{kind}");
            if !scope.has_function(&helper) {
                self.helpers
                    .insert(format!("{kind} {helper}({kind} a, {kind} b, {choice} c) {{ return {kind}({parts}); }}\n"));
            }
            self.edits.replace(callee, &helper);
        } else if let Some(plain @ ("dFdx" | "dFdy" | "fwidth")) =
            name.strip_suffix("Fine").or(name.strip_suffix("Coarse"))
            && !self.target.has(450, "GL_ARB_derivative_control")
        {
            self.edits.replace(callee, plain);
        }
    }
}

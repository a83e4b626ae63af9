//! Works out the types of expressions, as far as valid code needs. `None` where it cannot tell.

use std::collections::HashMap;

use super::flat::Flat;
use super::syntax::{
    Declaration, Declarator, Expression, ExpressionKind, Function, Statement, StatementKind, Tokens, TypeName, Unit,
};
use super::{Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Value(Type),
    /// A struct or a sampler.
    Named(String),
    /// With its length, if that is a constant that can be worked out.
    Array(Box<Kind>, Option<usize>),
}

impl Kind {
    pub fn named(name: &str) -> Self {
        let digits: Vec<_> = name.bytes().filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0')).collect();
        let scalar = match name.as_bytes() {
            [b'b', ..] => Scalar::Bool,
            [b'i', ..] => Scalar::Int,
            [b'u', ..] => Scalar::Uint,
            _ => Scalar::Float,
        };
        match digits[..] {
            _ if super::analysis::value_type(name).is_none() => Self::Named(name.into()),
            [columns, ..] if name.starts_with("mat") => Self::Value(Type::matrix(columns, digits[digits.len() - 1])),
            _ => Self::Value(Type::vector(scalar, digits.first().copied().unwrap_or(1))),
        }
    }

    pub fn value(&self) -> Option<Type> {
        if let Self::Value(kind) = self { Some(*kind) } else { None }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (mut kind, mut lengths) = (self, String::new());
        while let Self::Array(element, length) = kind {
            lengths += &format!("[{}]", length.map(|length| length.to_string()).unwrap_or_default());
            kind = element;
        }
        match kind {
            Self::Named(name) => write!(f, "{name}{lengths}"),
            _ => kind.value().map_or(Ok(()), |kind| write!(f, "{kind}{lengths}")),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub kind: Kind,
    pub is_const: bool,
    /// The one that declares it.
    pub token: Option<usize>,
    /// Of a `const int`.
    constant: Option<i64>,
}

/// What is known at some place in the code.
#[derive(Clone)]
pub struct Scope<'a> {
    flat: &'a Flat,
    /// A later one hides an earlier one of its name.
    pub variables: Vec<Variable>,
    pub structs: HashMap<String, Vec<Variable>>,
    functions: std::rc::Rc<HashMap<&'a str, Vec<&'a Function>>>,
}

impl<'a> Scope<'a> {
    /// With the unit's functions, and no variable yet.
    pub fn new(flat: &'a Flat, unit: &'a Unit) -> Self {
        let mut functions = HashMap::<_, Vec<_>>::new();
        unit.functions().for_each(|function| functions.entry(flat.text(function.name)).or_default().push(function));
        let mut scope = Self { flat, variables: Vec::new(), structs: HashMap::new(), functions: functions.into() };
        for (kind, names) in BUILT_IN_VARIABLES {
            names.split(' ').for_each(|name| scope.assume(&format!("gl_{name}"), kind));
        }
        scope
    }

    /// For a variable that the code uses, and something else declares.
    pub fn assume(&mut self, name: &str, kind: &str) {
        self.variables.push(Variable {
            name: name.into(),
            kind: Kind::named(kind),
            is_const: false,
            token: None,
            constant: None,
        });
    }

    /// The same, for code that begins with the same tokens.
    pub fn over(self, flat: &'a Flat) -> Self {
        Self { flat, ..self }
    }

    pub fn has_function(&self, name: &str) -> bool {
        self.functions.contains_key(name)
    }

    pub fn variable(&self, name: &str) -> Option<&Variable> {
        self.variables.iter().rfind(|variable| variable.name == name)
    }

    pub fn declare(&mut self, declaration: &Declaration) {
        self.define(&declaration.kind);
        let is_bare_block =
            declaration.names.is_empty() && declaration.kind.has(self.flat, &["uniform", "buffer", "in", "out"]);
        declaration.kind.members.iter().flatten().filter(|_| is_bare_block).for_each(|member| self.declare(member));
        declaration.names.iter().for_each(|name| self.declare_one(&declaration.kind, name));
    }

    /// Learns the struct, if the type defines one.
    pub fn define(&mut self, kind: &TypeName) {
        let Some(members) = &kind.members else { return };
        let first = self.variables.len();
        members.iter().for_each(|member| self.declare(member));
        let members = self.variables.split_off(first);
        self.structs.insert(kind.text(self.flat).into(), members);
    }

    pub fn declare_one(&mut self, kind: &TypeName, declarator: &Declarator) {
        let value = declarator.value.as_ref();
        let is_const = kind.has(self.flat, &["const"]);
        let constant = value.filter(|_| is_const).and_then(|value| self.constant(value.tokens.clone()));
        let mut declared = self.kind(kind, &declarator.lengths);
        if let Kind::Array(_, length @ None) = &mut declared {
            let listed = value.filter(|value| value.kind == ExpressionKind::List).map(|list| list.parts.len());
            *length = listed.or_else(|| if let Kind::Array(_, length) = self.type_of(value?)? { length } else { None });
        }
        self.variables.push(Variable {
            name: self.flat.text(declarator.name).into(),
            kind: declared,
            is_const,
            token: Some(declarator.name),
            constant,
        });
    }

    pub fn kind(&self, kind: &TypeName, lengths: &[Tokens]) -> Kind {
        let wrap = |inner, length: &Tokens| {
            Kind::Array(Box::new(inner), self.constant(length.clone()).and_then(|length| length.try_into().ok()))
        };
        lengths.iter().chain(&kind.lengths).rev().take(8).fold(Kind::named(kind.text(self.flat)), wrap)
    }

    /// The value of a whole-number expression of literals and constants.
    pub fn constant(&self, tokens: Tokens) -> Option<i64> {
        let word = |token| match self.flat.text(token) {
            "int" | "uint" => Some("+".into()),
            name if super::tokens::is_name(name) => Some(self.variable(name)?.constant?.to_string()),
            other => (!other.contains('.')).then(|| other.into()),
        };
        super::condition::evaluate(&tokens.map(word).collect::<Option<Vec<String>>>()?)
    }

    /// Visits each statement of a function with what is known before it. A loop's knows its own variables.
    pub fn walk(&mut self, function: &'a Function, visit: &mut impl FnMut(&'a Statement, &Self)) {
        let globals = self.variables.len();
        function.parameters.iter().for_each(|parameter| self.declare(parameter));
        function.body.iter().for_each(|body| self.walk_statement(body, visit));
        self.variables.truncate(globals);
    }

    fn walk_statement(&mut self, statement: &'a Statement, visit: &mut impl FnMut(&'a Statement, &Self)) {
        let (outer, mut children) = (self.variables.len(), statement.children().into_iter());
        if let StatementKind::For { .. } = statement.kind {
            children.next().into_iter().for_each(|start| self.walk_statement(start, visit));
        }
        visit(statement, self);
        children.for_each(|child| self.walk_statement(child, visit));
        match &statement.kind {
            StatementKind::Declaration(declaration) => self.declare(declaration),
            _ => self.variables.truncate(outer),
        }
    }

    /// Whether these arguments call the user's function of a built-in's name, rather than the built-in.
    pub fn overloads(&self, name: &str, arguments: &[Expression]) -> bool {
        self.has_function(name)
            && self.function(name, &arguments.iter().map(|part| self.type_of(part)).collect::<Vec<_>>()).is_some()
    }

    /// The user's function that these arguments call.
    pub fn function(&self, name: &str, arguments: &[Option<Kind>]) -> Option<&'a Function> {
        let candidates =
            self.functions.get(name)?.iter().copied().filter(|function| function.parameters.len() == arguments.len());
        let misfits = |function: &&Function| {
            let misfit = |(parameter, argument): (&Declaration, &Option<Kind>)| match (
                self.kind(&parameter.kind, parameter.names.first().map_or(&[], |name| &name.lengths)),
                argument,
            ) {
                (taken, Some(given)) if taken == *given => 0,
                (Kind::Value(taken), Some(Kind::Value(given)))
                    if (taken.columns, taken.rows) == (given.columns, given.rows)
                        && (taken.scalar == Scalar::Float || !is_built_in_function(name)) =>
                {
                    1
                }
                (Kind::Array(..), Some(Kind::Array(..))) | (_, None) => 1,
                _ => 1000,
            };
            function.parameters.iter().zip(arguments).map(misfit).sum::<usize>()
        };
        candidates.min_by_key(misfits).filter(|function| misfits(function) < 1000)
    }

    pub fn type_of(&self, expression: &Expression) -> Option<Kind> {
        let (parts, text) = (&expression.parts, self.flat.text(expression.tokens.start));
        let scalar = |scalar| Kind::Value(Type::vector(scalar, 1));
        match expression.kind {
            ExpressionKind::Name => self.variable(text).map(|variable| variable.kind.clone()),
            ExpressionKind::Literal => Some(scalar(match text.to_ascii_lowercase() {
                text if text == "true" || text == "false" => Scalar::Bool,
                text if text.ends_with('u') => Scalar::Uint,
                text if !text.starts_with("0x") && text.contains(['.', 'e', 'f']) => Scalar::Float,
                _ => Scalar::Int,
            })),
            ExpressionKind::Prefix
            | ExpressionKind::Postfix
            | ExpressionKind::Parentheses
            | ExpressionKind::Assignment => self.type_of(&parts[0]),
            ExpressionKind::Choice => match (self.type_of(&parts[1]), self.type_of(&parts[2])) {
                (Some(Kind::Value(a)), Some(Kind::Value(b))) => Some(Kind::Value(combined(a, "+", b))),
                (a, b) => a.or(b),
            },
            ExpressionKind::List | ExpressionKind::Declaration | ExpressionKind::Error => None,
            ExpressionKind::Index => Some(match self.type_of(&parts[0])? {
                Kind::Array(element, _) => *element,
                whole => whole.value().map(|whole| {
                    Kind::Value(Type::vector(whole.scalar, if whole.is_matrix() { whole.rows } else { 1 }))
                })?,
            }),
            ExpressionKind::Field => {
                let field = self.flat.text(expression.tokens.end - 1);
                match self.type_of(&parts[0])? {
                    Kind::Named(name) => self
                        .structs
                        .get(&name)?
                        .iter()
                        .find(|member| member.name == field)
                        .map(|member| member.kind.clone()),
                    whole => whole
                        .value()
                        .filter(|_| field.len() <= 4)
                        .map(|whole| Kind::Value(Type::vector(whole.scalar, field.len()))),
                }
            }
            ExpressionKind::Chain => match self.flat.text(parts[0].tokens.end) {
                "," => self.type_of(parts.last()?),
                "||" | "&&" | "^^" | "==" | "!=" | "<" | ">" | "<=" | ">=" => Some(scalar(Scalar::Bool)),
                "<<" | ">>" => self.type_of(&parts[0]),
                _ => {
                    let step = |so_far, part: &Expression| {
                        Some(combined(so_far, self.flat.text(part.tokens.start - 1), self.type_of(part)?.value()?))
                    };
                    parts[1..].iter().try_fold(self.type_of(&parts[0])?.value()?, step).map(Kind::Value)
                }
            },
            ExpressionKind::Call => match parts[0].kind {
                ExpressionKind::Field => Some(scalar(Scalar::Int)),
                ExpressionKind::Index => Some(Kind::Array(Box::new(Kind::named(text)), Some(parts.len() - 1))),
                _ if super::analysis::value_type(text).is_some() || self.structs.contains_key(text) => {
                    Some(Kind::named(text))
                }
                _ => {
                    let arguments: Vec<_> = parts[1..].iter().map(|part| self.type_of(part)).collect();
                    let own = self.function(text, &arguments).map(|function| self.kind(&function.returns, &[]));
                    own.or_else(|| built_in(text, &arguments).map(Kind::Value))
                }
            },
        }
    }
}

pub fn is_built_in_function(name: &str) -> bool {
    const NAMES: &str = "abs acos acosh all any asin asinh atan atanh barrier bitCount bitfieldExtract bitfieldInsert \
        bitfieldReverse ceil clamp cos cosh cross dFdx dFdy degrees determinant distance dot equal exp exp2 faceforward findLSB \
        findMSB floatBitsToInt floatBitsToUint floor fma fract frexp ftransform fwidth greaterThan greaterThanEqual \
        intBitsToFloat inverse inversesqrt isinf isnan ldexp length lessThan lessThanEqual log log2 matrixCompMult max min mix \
        mod modf noise1 noise2 noise3 noise4 normalize not notEqual outerProduct packDouble2x32 packHalf2x16 packSnorm2x16 \
        packSnorm4x8 packUnorm2x16 packUnorm4x8 pow radians reflect refract round roundEven shadow2D sign sin sinh smoothstep \
        sqrt step tan tanh texelFetch texture textureGather textureGrad textureLod textureOffset textureProj textureSize \
        transpose trunc uintBitsToFloat unpackHalf2x16 unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16 unpackUnorm4x8";
    static SET: std::sync::LazyLock<std::collections::HashSet<&str>> =
        std::sync::LazyLock::new(|| NAMES.split(' ').collect());
    SET.contains(name)
}

const BUILT_IN_VARIABLES: [(&str, &str); 8] = [
    ("vec4", "FragCoord Position"),
    ("vec3", "TessCoord"),
    ("vec2", "PointCoord"),
    ("float", "FragDepth PointSize"),
    ("bool", "FrontFacing"),
    ("int", "VertexID InstanceID PrimitiveID Layer SampleID"),
    ("uint", "LocalInvocationIndex"),
    ("uvec3", "GlobalInvocationID LocalInvocationID WorkGroupID NumWorkGroups WorkGroupSize"),
];

fn combined(a: Type, operator: &str, b: Type) -> Type {
    let scalar = if a.scalar as u8 > b.scalar as u8 { a.scalar } else { b.scalar };
    match (a.is_matrix(), b.is_matrix()) {
        (true, true) if operator == "*" => Type::matrix(b.columns, a.rows),
        (true, false) if operator == "*" && b.rows > 1 => Type::vector(scalar, a.rows),
        (false, true) if operator == "*" && a.rows > 1 => Type::vector(scalar, b.columns),
        _ => Type { scalar, ..if a.components() > b.components() { a } else { b } },
    }
}

fn built_in(name: &str, arguments: &[Option<Kind>]) -> Option<Type> {
    let first = arguments.first()?.as_ref()?;
    if let Kind::Named(sampler) = first {
        let scalar = match sampler.as_bytes() {
            [b'u', ..] => Scalar::Uint,
            [b'i', b's' | b'i', ..] => Scalar::Int,
            _ => Scalar::Float,
        };
        let sides = if sampler.contains("3D") {
            3
        } else {
            2 - usize::from(sampler.contains("1D")) + usize::from(sampler.contains("Array"))
        };
        return Some(match name {
            "textureSize" | "imageSize" => Type::vector(Scalar::Int, sides),
            "textureQueryLod" => Type::vector(Scalar::Float, 2),
            "textureQueryLevels" => Type::vector(Scalar::Int, 1),
            "imageStore" => return None,
            _ => Type::vector(
                scalar,
                if name.starts_with("imageAtomic") || sampler.ends_with("Shadow") && !name.contains("Gather") {
                    1
                } else {
                    4
                },
            ),
        });
    }
    let (first, values) =
        (first.value()?, arguments.iter().map(|argument| argument.as_ref()?.value()).collect::<Option<Vec<_>>>()?);
    let widest = values.iter().fold(first, |so_far, &next| combined(so_far, "+", next));
    let of = |scalar| Type { scalar, ..widest };
    Some(match name {
        "length" | "distance" | "dot" | "determinant" | "noise1" => Type::vector(Scalar::Float, 1),
        "any" | "all" => Type::vector(Scalar::Bool, 1),
        "isnan" | "isinf" | "equal" | "notEqual" | "not" | "lessThan" | "lessThanEqual" | "greaterThan"
        | "greaterThanEqual" => of(Scalar::Bool),
        "floatBitsToInt" | "bitCount" | "findLSB" | "findMSB" => of(Scalar::Int),
        "floatBitsToUint" => of(Scalar::Uint),
        "abs" | "sign" | "min" | "max" | "clamp" => widest,
        "transpose" => Type::matrix(first.rows, first.columns),
        "outerProduct" => Type::matrix(values.get(1)?.rows, first.rows),
        _ if name.starts_with("pack") => Type::vector(Scalar::Uint, 1),
        _ if name.starts_with("unpack") => Type::vector(Scalar::Float, if name.ends_with("4x8") { 4 } else { 2 }),
        _ if name.starts_with("atomic")
            || name.starts_with("bitfield")
            || matches!(name, "uaddCarry" | "usubBorrow") =>
        {
            first
        }
        _ => of(Scalar::Float),
    })
}

//! A stage as a debugger sees it: the functions that run, their calls, and the points at which a run can stop.
//!
//! GLSL has no recursion, so the chains of calls from `main` form a finite tree. A driver makes one copy of a function
//! for each chain, and that is the unit in which steps are recorded.

mod paths;
mod points;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use super::{MOST_WHOLE, Spot, ValueShape, is_ours, spots};
use crate::glsl::analysis::{DataType, Scope, Storage, Symbol, as_written};
use crate::glsl::syntax::{Function, Statement, StatementKind, Tokens};
use crate::glsl::{Stage, StageKind, TokenStream};

/// One chain of calls from `main`, which is 0. Chains are numbered depth first.
pub type CallPath = u32;

#[derive(Default)]
pub struct Outline {
    /// Each comes after those that it calls, so `main` is the last.
    pub functions: Vec<OutlinedFunction>,
    pub points: Vec<StopPoint>,
    pub variables: Vec<DeclaredVariable>,
}

#[derive(Default)]
pub struct OutlinedFunction {
    pub name: String,
    pub points: Range<usize>,
    /// Those that lead to code of the user's.
    pub calls: Vec<CallSite>,
    /// The token of its name.
    pub(super) token: usize,
    /// How many chains begin at it, its own included.
    paths: u32,
    /// Its points, and those of all the copies that it calls.
    inlined_points: usize,
    loop_depth: usize,
    /// The global variables that it may change, also through calls.
    changed_globals: BTreeSet<usize>,
}

pub struct CallSite {
    pub callee: usize,
    /// The callee's path less the caller's.
    pub offset: u32,
    /// The token of the name that is called.
    pub(super) token: usize,
    loop_depth: usize,
    /// Whether code that shaderpad adds makes it, as for `mainImage`. No step could enter it.
    is_implicit: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PointKind {
    /// Before a statement, a loop's test, or the step of a `for`.
    Statement,
    /// In a `return`, once its value is known.
    Return,
    /// At a function's closing brace.
    End,
}

/// Where a point's code goes.
pub(super) enum Insertion {
    /// Before a statement of a block, or a closing brace.
    Before(usize),
    /// Before a statement that stands alone, with braces around the two.
    Around(Tokens),
    /// Before an expression, whose value is kept.
    InExpression(Tokens),
    /// Before the parenthesis of a `for` that has no step.
    AsStep(usize),
    /// In the `return` that begins at this token.
    Returning(usize),
}

/// Variables are indices into [`Outline::variables`].
pub struct StopPoint {
    pub function: usize,
    pub kind: PointKind,
    pub spot: Spot,
    /// The parameters and local variables that are visible.
    pub locals: Vec<usize>,
    /// What its code names, and what that may change.
    pub reads: BTreeSet<usize>,
    pub writes: BTreeSet<usize>,
    /// What has got a value before it with no statement of the user's, as a parameter does.
    pub given: BTreeSet<usize>,
    /// What may have changed since the last point, however the run got here. These are recorded.
    pub changed: BTreeSet<usize>,
    /// Indices into its function's calls.
    pub calls: Vec<usize>,
    /// How many loops of its function it is in.
    pub loop_depth: usize,
    pub(super) insertion: Insertion,
    /// The statement whose scope it has.
    statement: Tokens,
    last_line: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableKind {
    Local,
    /// One that the shader can change, such as an output.
    Global,
    Constant,
    /// In a buffer or in shared memory.
    Memory,
    Input,
    Uniform,
}

pub struct DeclaredVariable {
    /// As the user wrote it.
    pub name: String,
    pub data_type: DataType,
    pub kind: VariableKind,
    /// `None` if it is not recorded: it is too large, or it may not be readable.
    pub shape: Option<ValueShape>,
    pub(super) name_in_code: String,
}

impl Outline {
    /// Unless it `follows_globals`, a global variable is recorded only where a function assigns it directly.
    /// `None` for code that cannot be parsed, or that no driver could inline.
    pub fn of(stage: &Stage, follows_globals: bool) -> Option<Self> {
        let (code, unit) = (stage.code(), stage.unit());
        if !unit.errors.is_empty() {
            return None;
        }
        let defined = unit.functions().filter(|function| function.body.is_some());
        let defined: HashMap<_, _> = defined.map(|function| (function.name, function)).collect();
        let main = *defined.values().find(|function| code.text(function.name) == "main")?;
        // A call that may mean several overloads is not followed.
        let mut callees = HashMap::new();
        for call in &stage.checked().calls {
            let callee = defined.get(&call.callee).copied();
            let known = callees.entry(call.name).or_insert(callee);
            if known.map(|known| known.name) != Some(call.callee) {
                *known = None;
            }
        }
        let mut builder = Builder {
            code,
            spots: spots(code),
            scope: Scope::new(code, unit),
            callees: callees.into_iter().filter_map(|(token, callee)| Some((token, callee?))).collect(),
            function_indices: HashMap::new(),
            variable_indices: HashMap::new(),
            follows_globals,
            outline: Self::default(),
        };
        builder.declare_globals(stage);
        let main = builder.function(main)?;
        (builder.outline.functions[main].paths < u32::MAX).then_some(builder.outline)
    }

    /// The points at which a breakpoint on this line may stop. If the line has none, they are the next line's.
    pub fn points_at(&self, stage: &Stage, source: &Path, line: usize) -> Result<Vec<usize>, String> {
        let code = stage.code();
        let line_of = |token: usize| {
            let is_in_source = code.span(token).is_some_and(|span| span.source.path == source);
            is_in_source.then(|| code.source_line(token))
        };
        if stage.sources.iter().all(|known| known.path != source) {
            return Err(format!("the {} shader that is being debugged does not use this file", stage.kind.name()));
        }
        let holds_line = |function: &&Function| {
            let ends = line_of(function.tokens.start).zip(line_of(function.tokens.end - 1));
            function.body.is_some() && ends.is_some_and(|(first, last)| (first..=last).contains(&line))
        };
        let mut problem = format!("line {line} has no statement");
        for function in stage.unit().functions().filter(holds_line) {
            let Some(outlined) = self.functions.iter().find(|outlined| outlined.token == function.name) else {
                problem =
                    format!("line {line} never runs, as nothing calls `{}`", as_written(code.text(function.name)));
                continue;
            };
            let points = outlined.points.clone().map(|index| (index, &self.points[index]));
            let points =
                points.filter(|(_, point)| point.kind != PointKind::Return && point.spot.source.path == source);
            let lines = points.clone().filter(|(_, point)| point.last_line >= line).map(|(_, point)| point.spot.line);
            if let Some(found) = lines.min_by_key(|&found| (found != line, found)) {
                return Ok(points.filter(|(_, point)| point.spot.line == found).map(|(index, _)| index).collect());
            }
        }
        Err(problem)
    }

    /// The names that are visible at a point. All global ones are, wherever they are declared.
    pub(super) fn scope_at<'a>(&self, stage: &'a Stage, point: usize) -> Option<Scope<'a>> {
        let point = self.points.get(point)?;
        let function = self.functions[point.function].syntax(stage)?;
        let mut scope = Scope::new(stage.code(), stage.unit());
        stage.unit().globals().for_each(|global| scope.declare(global));
        let mut found = None;
        scope.walk(function, &mut |statement, scope| {
            if statement.tokens == point.statement {
                found = Some(scope.clone());
            }
        });
        let mut scope = found?;
        if point.kind == PointKind::End {
            for statement in function.body.iter().flat_map(Statement::children) {
                if let StatementKind::Declaration(declaration) = &statement.kind {
                    scope.declare(declaration);
                }
            }
        }
        Some(scope)
    }
}

impl DeclaredVariable {
    fn new(name: &str, data_type: DataType, kind: VariableKind) -> Self {
        let shape = ValueShape::of(&data_type, MOST_WHOLE);
        Self { name: as_written(name), data_type, kind, shape, name_in_code: name.into() }
    }
}

impl OutlinedFunction {
    pub(super) fn syntax<'a>(&self, stage: &'a Stage) -> Option<&'a Function> {
        stage.unit().functions().find(|function| function.name == self.token)
    }
}

struct Builder<'a> {
    code: &'a TokenStream,
    spots: Vec<Spot>,
    scope: Scope<'a>,
    /// By the token of the name in the call.
    callees: HashMap<usize, &'a Function>,
    /// By the token of the name. `None` while it is being outlined.
    function_indices: HashMap<usize, Option<usize>>,
    variable_indices: HashMap<(Option<usize>, &'a str), usize>,
    follows_globals: bool,
    outline: Outline,
}

impl<'a> Builder<'a> {
    fn spot(&self, token: usize) -> &Spot {
        &self.spots[self.code.line_of(token)]
    }

    fn add_variable(&mut self, symbol: &Symbol<'a>, kind: VariableKind, is_readable: bool) -> usize {
        let mut variable = DeclaredVariable::new(symbol.name, symbol.data_type.clone(), kind);
        if !is_readable {
            variable.shape = None;
        }
        let index = self.outline.variables.len();
        self.outline.variables.push(variable);
        self.variable_indices.insert((symbol.token, symbol.name), index);
        index
    }

    /// The variable that a name means here, unless it is one of ours.
    fn variable(&mut self, name: &str) -> Option<usize> {
        let symbol = self.scope.variable(name)?.clone();
        match self.variable_indices.get(&(symbol.token, symbol.name)) {
            Some(&index) => Some(index),
            None if symbol.is_global || is_ours(name) => None,
            None => Some(self.add_variable(&symbol, VariableKind::Local, true)),
        }
    }

    /// Declares them all, and lists those that the user's code names.
    fn declare_globals(&mut self, stage: &'a Stage) {
        let code = self.code;
        let mut counts = HashMap::<_, usize>::new();
        let mut named_by_user = BTreeSet::new();
        for (token, name) in code.names() {
            *counts.entry(name).or_default() += 1;
            if !self.spot(token).source.is_added() && !is_ours(name) {
                named_by_user.insert(name);
            }
        }
        let kind_of = |symbol: &Symbol| match symbol.storage {
            Storage::Uniform => VariableKind::Uniform,
            Storage::Input => VariableKind::Input,
            Storage::Constant | Storage::Immutable => VariableKind::Constant,
            Storage::Mutable => VariableKind::Global,
            _ => VariableKind::Memory,
        };
        for global in stage.unit().globals() {
            self.scope.declare(global);
            let is_declared_here = |symbol: &&Symbol| symbol.token.is_some_and(|token| global.tokens.contains(&token));
            let declared: Vec<_> = self.scope.variables().rev().take_while(is_declared_here).cloned().collect();
            for symbol in declared.iter().rev().filter(|symbol| named_by_user.contains(symbol.name)) {
                let is_memory = global.kind.has(code, &["buffer", "shared"]);
                let kind = if is_memory { VariableKind::Memory } else { kind_of(symbol) };
                // An input that nothing reads need not have a match in the stage before.
                let is_unread_input = kind == VariableKind::Input && counts.get(symbol.name) == Some(&1);
                self.add_variable(symbol, kind, kind != VariableKind::Memory && !is_unread_input);
            }
        }
        let always: &[&str] = match stage.kind {
            StageKind::Compute => &["gl_GlobalInvocationID", "gl_LocalInvocationID", "gl_WorkGroupID"],
            StageKind::Vertex => &["gl_VertexID", "gl_InstanceID"],
            _ => &["gl_FragCoord"],
        };
        for &name in always.iter().chain(named_by_user.iter().filter(|name| name.starts_with("gl_"))) {
            if let Some(symbol) = self.scope.variable(name).cloned()
                && !self.variable_indices.contains_key(&(symbol.token, symbol.name))
            {
                self.add_variable(&symbol, kind_of(&symbol), true);
            }
        }
    }

    /// Outlines it after those that it calls, and returns its index. `None` if it calls itself.
    fn function(&mut self, syntax: &'a Function) -> Option<usize> {
        if let Some(&known) = self.function_indices.get(&syntax.name) {
            return known;
        }
        self.function_indices.insert(syntax.name, None);
        let name = as_written(self.code.text(syntax.name));
        let mut function = OutlinedFunction { name, token: syntax.name, paths: 1, ..OutlinedFunction::default() };
        for token in syntax.tokens.clone() {
            let Some(&callee) = self.callees.get(&token) else { continue };
            let callee = self.function(callee)?;
            let called = &self.outline.functions[callee];
            if called.inlined_points > 0 {
                let is_implicit = !is_ours(&called.name);
                function.calls.push(CallSite { callee, offset: function.paths, token, loop_depth: 0, is_implicit });
                function.paths = function.paths.saturating_add(called.paths);
                function.inlined_points = function.inlined_points.saturating_add(called.inlined_points);
            }
        }
        let first_point = self.outline.points.len();
        points::add(self, syntax, &mut function);
        function.points = first_point..self.outline.points.len();
        function.inlined_points = function.inlined_points.saturating_add(function.points.len());
        self.outline.functions.push(function);
        let index = self.outline.functions.len() - 1;
        self.function_indices.insert(syntax.name, Some(index));
        Some(index)
    }
}

//! A stage's code, and what is known of it. Each fact is worked out once, when it is first asked for.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use super::declarations::{self, Global, UniformDeclaration};
use crate::glsl::preprocess::TokenStream;
use crate::glsl::syntax::{self, Unit};

thread_local! {
    static PARSED_TOKENS: Cell<usize> = const { Cell::new(0) };
}

pub struct Analysis {
    pub code: TokenStream,
    unit: Arc<OnceLock<Unit>>,
    globals: OnceLock<Vec<Global>>,
    uniforms: OnceLock<Vec<UniformDeclaration>>,
    /// Each name, with the token at which it first stands.
    first_uses: OnceLock<foldhash::HashMap<Box<str>, usize>>,
}

impl Analysis {
    pub fn of(code: TokenStream) -> Self {
        Self {
            code,
            unit: Arc::default(),
            globals: OnceLock::new(),
            uniforms: OnceLock::new(),
            first_uses: OnceLock::new(),
        }
    }

    /// For the same code with other names, which has the same syntax tree.
    pub fn renamed(&self, code: TokenStream) -> Self {
        Self { unit: self.unit.clone(), ..Self::of(code) }
    }

    /// How many tokens this thread has parsed. Tests count the work of a build with it.
    pub fn parsed_tokens() -> usize {
        PARSED_TOKENS.get()
    }

    pub fn unit(&self) -> &Unit {
        self.unit.get_or_init(|| {
            PARSED_TOKENS.set(PARSED_TOKENS.get() + self.code.tokens.len());
            syntax::parse_unit(&self.code)
        })
    }

    pub fn globals(&self) -> &[Global] {
        self.globals.get_or_init(|| declarations::globals(&self.code, self.unit()))
    }

    pub fn uniforms(&self) -> &[UniformDeclaration] {
        self.uniforms.get_or_init(|| declarations::uniforms(&self.code, self.unit()))
    }

    pub fn first_uses(&self) -> &foldhash::HashMap<Box<str>, usize> {
        self.first_uses.get_or_init(|| {
            let mut first_uses = foldhash::HashMap::default();
            for (token, name) in self.code.names() {
                if !first_uses.contains_key(name) {
                    first_uses.insert(Box::from(name), token);
                }
            }
            first_uses
        })
    }
}

//! From tokens to a [`Tree`], by recursive descent.

mod cursor;
mod declaration;
mod expression;
mod fingerprint;
mod legacy_macro;
mod operand;
mod statement;

use crate::ast::{Function, Tree};
use crate::macros::{Expansion, MacroTable};
use crate::token::Token;
use crate::{Diagnostics, LexedFile, Sources, Span, Symbol, Symbols};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions<'a> {
    /// Whether `wait` is a statement and `in` an operator.
    pub mod_extensions: bool,
    /// The built-in functions that a macro overrides.
    pub overridden_functions: &'a [Symbol],
    /// Selects the macros written as `#macro Configuration:NAME`.
    pub configuration: Option<&'a str>,
    /// The configurations that it inherits macros from, root first.
    pub parent_configurations: &'a [String],
}

/// Expands the macros of a program's files and parses them. After an error, the tree lacks the
/// statements or files at fault. Deep nesting needs a [large stack](crate::limits::STACK_BYTES).
pub fn parse(
    mut files: Vec<LexedFile>,
    options: ParseOptions<'_>,
    sources: &Sources,
    symbols: &Symbols,
    diagnostics: &mut Diagnostics,
) -> Tree {
    let mut expansion = Expansion::default();
    let definitions = files.iter_mut().flat_map(|file| file.macros.drain(..)).collect();
    let parents = options.parent_configurations.iter().map(String::as_str);
    let configurations: Vec<_> =
        parents.chain([options.configuration.unwrap_or("Default")]).collect();
    let modern_macros = MacroTable::new(definitions, &configurations, symbols, diagnostics);
    for file in &mut files {
        if file.broken || expansion.is_exhausted() {
            file.broken = true;
        } else if let Err(error) = modern_macros.substitute(
            &mut file.tokens,
            options.overridden_functions,
            &mut expansion,
            symbols,
        ) {
            diagnostics.push(*error);
            file.broken = true;
        }
    }

    let extension = |word| symbols.find(word).filter(|_| options.mod_extensions);
    let mut context = Context {
        sources,
        symbols,
        wait: extension("wait"),
        in_operator: extension("in"),
        legacy_macros: MacroTable::default(),
    };
    let mut definitions = Vec::new();
    for file in files.iter_mut().filter(|file| !file.broken) {
        definitions.extend(legacy_macro::extract(file, &context, diagnostics));
    }
    context.legacy_macros = MacroTable::new(definitions, &[], symbols, diagnostics);

    let mut tree = Tree::default();
    for (index, file) in files.iter().enumerate() {
        if !file.broken && !expansion.is_exhausted() {
            Parser::new(&context, file, index, &mut tree, &mut expansion, diagnostics).file();
        }
    }
    tree
}

/// What all the files of a program share.
struct Context<'a> {
    sources: &'a Sources,
    symbols: &'a Symbols,
    /// `wait` and `in` are keywords only where a name could not stand.
    wait: Option<Symbol>,
    in_operator: Option<Symbol>,
    legacy_macros: MacroTable,
}

/// The error has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'a> {
    context: &'a Context<'a>,
    file: &'a LexedFile,
    file_index: usize,
    /// The file's tokens, or those of the legacy macro being read.
    tokens: &'a [Token],
    position: usize,
    /// How many of the file's tokens are in some function's fingerprint.
    fingerprinted: usize,
    /// The use of the legacy macro being read, which stands for the span of all its tokens.
    macro_use: Option<Span>,
    expansion: &'a mut Expansion,
    tree: &'a mut Tree,
    /// Indexes the function being read.
    function: usize,
    /// The names that each function has declared so far.
    declared: FxHashSet<(usize, Symbol)>,
    /// The depth in the tree of what is being read, and the greatest depth below it so far.
    depth: u32,
    deepest: u32,
    /// How many loops, `with`, `switch` and `try` statements are open.
    control_depth: u32,
    /// The position at which the head of the innermost `if`, `with` or loop starts.
    head_start: Option<usize>,
    diagnostics: &'a mut Diagnostics,
    errors: usize,
    last_error_position: Option<usize>,
    /// Set when a limit is passed: nothing more is read from this file.
    gave_up: bool,
}

impl<'a> Parser<'a> {
    fn new(
        context: &'a Context<'a>,
        file: &'a LexedFile,
        file_index: usize,
        tree: &'a mut Tree,
        expansion: &'a mut Expansion,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        let mut parser = Self {
            context,
            file,
            file_index,
            tokens: &file.tokens,
            position: 0,
            fingerprinted: 0,
            macro_use: None,
            expansion,
            tree,
            function: 0,
            declared: FxHashSet::default(),
            depth: 0,
            deepest: 0,
            control_depth: 0,
            head_start: None,
            diagnostics,
            errors: 0,
            last_error_position: None,
            gave_up: false,
        };
        parser.begin_top_level();
        parser
    }

    fn function(&mut self) -> &mut Function {
        &mut self.tree.functions[self.function]
    }
}

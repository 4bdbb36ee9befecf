//! Files, functions, enums and lists of declared names.

use super::{Parsed, Parser};
use crate::Span;
use crate::ast::{Declarator, Enum, Function, FunctionKind, Name, StmtKind};
use crate::token::{FunctionPragma, Keyword, TokenKind};

impl Parser<'_> {
    pub(super) fn begin_top_level(&mut self) {
        let file_start = Span::new(self.span().file, 0..0);
        self.begin_function(FunctionKind::TopLevel, None, file_start);
        self.tree.top_level.push(self.function);
    }

    fn begin_function(&mut self, kind: FunctionKind, name: Option<Name>, span: Span) {
        let enclosing = (kind != FunctionKind::TopLevel).then_some(self.function);
        self.function = self.tree.functions.len();
        self.tree.functions.push(Function {
            kind,
            name,
            span,
            file: self.file_index,
            enclosing,
            dialect: self.file.dialect,
            parameters: Vec::new(),
            is_constructor: false,
            parent: None,
            statics: Vec::new(),
            local_names: Default::default(),
            body: Vec::new(),
            fast: self.file.fast && kind != FunctionKind::TopLevel,
            no_using: false,
            numbered_arguments: 0,
            indexes_arguments: false,
            reads_argument_count: false,
            fingerprint: 0,
        });
    }

    pub(super) fn file(&mut self) {
        self.script_body();
        while self.eat(TokenKind::Define) {
            if self.define_header().is_ok() {
                self.script_body();
            }
            while !self.peek().ends_script() {
                self.advance();
            }
        }
    }

    fn script_body(&mut self) {
        self.function().body = self.statements(|_| false);
        self.extend_fingerprint();
    }

    fn define_header(&mut self) -> Parsed<()> {
        if self.starts_line(0) {
            return self.fail_at(self.previous_span(), "expected a name after `#define`");
        }
        let name = self.name("a name after `#define`")?;
        self.begin_function(FunctionKind::Script, Some(name), name.span);
        if self.at_sign('(') && !self.starts_line(0) {
            self.parameters()?;
        }
        Ok(())
    }

    fn parameters(&mut self) -> Parsed<()> {
        self.expect_sign('(')?;
        self.function().parameters = self.list(')', |parser| {
            let name = parser.local_name("the name of a parameter")?;
            parser.declarator(name)
        })?;
        Ok(())
    }

    /// Reads from the keyword `function` to the end of the body, and gives the function's index.
    pub(super) fn function_definition(&mut self, kind: FunctionKind) -> Parsed<usize> {
        self.extend_fingerprint();
        let keyword = self.advance();
        let name = match self.peek() {
            TokenKind::Name(symbol) => Some(Name { symbol, span: self.advance() }),
            _ => None,
        };
        let outer = self.function;
        self.begin_function(kind, name, name.map_or(keyword, |name| name.span));
        let result = self.function_after_name();
        self.extend_fingerprint();
        let index = std::mem::replace(&mut self.function, outer);
        result.map(|()| index)
    }

    fn function_after_name(&mut self) -> Parsed<()> {
        self.parameters()?;
        if self.eat_sign(':') {
            self.function().parent = Some(self.nested(Self::constructor_call)?);
            if self.peek() != TokenKind::Keyword(Keyword::Constructor) {
                return self.expected("`constructor` after the parent");
            }
        }
        self.function().is_constructor = self.eat_keyword(Keyword::Constructor);
        self.function().body = self.block()?;
        Ok(())
    }

    pub(super) fn is_at_script_scope(&mut self) -> bool {
        self.function().kind == FunctionKind::TopLevel && !self.file.is_function_body
    }

    pub(super) fn function_statement(&mut self, name: Name) -> Parsed<Option<StmtKind>> {
        if self.is_at_script_scope() {
            self.function_definition(FunctionKind::Script)?;
            return Ok(None);
        }
        let function = self.function_definition(FunctionKind::Nested)?;
        Ok(Some(StmtKind::Method(name, function)))
    }

    pub(super) fn apply_pragma(&mut self, pragma: FunctionPragma) {
        match pragma {
            FunctionPragma::Fast => self.function().fast = true,
            FunctionPragma::NotFast => self.function().fast = false,
            FunctionPragma::NoUsing => self.function().no_using = true,
        }
    }

    pub(super) fn local_name(&mut self, what: &str) -> Parsed<Name> {
        let name = self.name(what)?;
        self.declared.insert((self.function, name.symbol));
        Ok(name)
    }

    fn declarator(&mut self, name: Name) -> Parsed<Declarator> {
        let value = self.eat(TokenKind::Assign).then(|| self.expression()).transpose()?;
        Ok(Declarator { name, value })
    }

    /// The names after `var`, `globalvar` or `static`.
    pub(super) fn declarators(&mut self, keyword: Keyword) -> Parsed<Vec<Declarator>> {
        let mut declarators = Vec::new();
        loop {
            let name = self.local_name("the name of a variable")?;
            if keyword == Keyword::Var {
                self.function().local_names.insert(name.symbol);
            }
            declarators.push(self.declarator(name)?);
            if !self.eat_sign(',') {
                return Ok(declarators);
            }
            // The list may repeat its keyword, or end in a comma.
            if !self.eat_keyword(keyword) && !matches!(self.peek(), TokenKind::Name(_)) {
                return Ok(declarators);
            }
        }
    }

    pub(super) fn enum_declaration(&mut self) -> Parsed<()> {
        let name = self.name("the name of the enum")?;
        self.expect_sign('{')?;
        let members = self.list('}', |parser| {
            let name = parser.word("the name of an enum member")?;
            parser.declarator(name)
        })?;
        self.tree.enums.push(Enum { name, dialect: self.file.dialect, members });
        Ok(())
    }

    /// Items with commas between them and perhaps after them, and the sign that ends the list.
    pub(super) fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat_sign(close) {
            items.push(item(self)?);
            let comma_is_optional =
                close == ']' && self.is_legacy() && self.peek().starts_expression();
            if !self.eat_sign(',') && !self.at_sign(close) && !comma_is_optional {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }
}

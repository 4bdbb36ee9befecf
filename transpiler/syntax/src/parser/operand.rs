//! Literals and names, and the calls, members and indexes that follow them.

use super::{Parsed, Parser};
use crate::ast::{Accessor, BinaryOp, Expr, ExprKind, FunctionKind, Name, argument_number};
use crate::token::{Keyword, TokenKind};

impl Parser<'_> {
    pub(super) fn postfix(&mut self) -> Parsed<Expr> {
        let is_head = self.head_start == Some(self.position) && self.at_sign('(');
        let mut expr = self.primary()?;
        // In `if (a) (b).c = 1` and `if (a) ++b`, the body starts after the first `)`.
        let is_spaced = self.previous_span().end != self.span().start;
        if is_head && is_spaced && self.at_sign('(') {
            return Ok(expr);
        }
        loop {
            let start = expr.span;
            let kind = match self.peek() {
                TokenKind::Sign('.' | '[') => {
                    expr = self.selection(expr)?;
                    continue;
                }
                TokenKind::Sign('(') if self.is_called(&expr) => {
                    self.deepen()?;
                    ExprKind::Call(Box::new(expr), self.arguments()?)
                }
                TokenKind::Step(op) if self.is_stepped(&expr) => {
                    self.advance();
                    let kind = ExprKind::Step { target: Box::new(expr), op, prefix: false };
                    return Ok(Expr::new(kind, start.to(self.previous_span())));
                }
                _ => return Ok(expr),
            };
            expr = Expr::new(kind, start.to(self.previous_span()));
        }
    }

    /// Whether the `(` that comes next calls `callee`. With no `;`, it may start a statement.
    fn is_called(&self, callee: &Expr) -> bool {
        match callee.kind {
            ExprKind::Name(_) | ExprKind::Member(..) => true,
            ExprKind::Index(..)
            | ExprKind::Call(..)
            | ExprKind::New(..)
            | ExprKind::Function(_) => !self.starts_line(0),
            _ => callee.grouped && !self.starts_line(0),
        }
    }

    /// Whether the `++` that comes next belongs to `target` and not to the next statement.
    fn is_stepped(&self, target: &Expr) -> bool {
        let name_follows = matches!(self.peek_ahead(1), TokenKind::Name(_)) && !self.starts_line(1);
        let after_parenthesis = self.tokens[self.position - 1].kind == TokenKind::Sign(')');
        target.is_place() && !(name_follows && (after_parenthesis || self.starts_line(0)))
    }

    /// One `.name` or `[index]`.
    fn selection(&mut self, object: Expr) -> Parsed<Expr> {
        self.deepen()?;
        let start = object.span;
        if self.eat_sign('.') {
            let name = self.word("a name after `.`")?;
            return Ok(Expr::new(ExprKind::Member(Box::new(object), name), start.to(name.span)));
        }
        self.advance();
        let accessor = match self.peek() {
            TokenKind::Sign('@') => Accessor::ArrayReference,
            TokenKind::Operator(BinaryOp::BitOr) => Accessor::List,
            TokenKind::Sign('?') => Accessor::Map,
            TokenKind::Sign('#') => Accessor::Grid,
            TokenKind::Sign('$') => Accessor::Struct,
            _ => Accessor::Array,
        };
        self.position += usize::from(accessor != Accessor::Array);
        let mut object = object;
        let mut indexes = vec![self.expression()?];
        self.note_argument_index(&object, &indexes[0]);
        if accessor == Accessor::Grid {
            self.expect_sign(',')?;
            indexes.push(self.expression()?);
        } else if matches!(accessor, Accessor::Array | Accessor::ArrayReference)
            && self.eat_sign(',')
        {
            self.deepen()?;
            object = Expr::new(ExprKind::Index(accessor, Box::new(object), indexes), start);
            indexes = vec![self.expression()?];
        }
        self.expect_sign(']')?;
        let kind = ExprKind::Index(accessor, Box::new(object), indexes);
        Ok(Expr::new(kind, start.to(self.previous_span())))
    }

    fn note_argument_index(&mut self, object: &Expr, index: &Expr) {
        if matches!(object.kind, ExprKind::Name(name) if self.context.symbols.text(name) == "argument")
        {
            match index.as_argument_number() {
                Some(number) => self.note_argument(number),
                None => self.function().indexes_arguments = true,
            }
        }
    }

    fn note_argument(&mut self, number: u32) {
        let count = &mut self.function().numbered_arguments;
        *count = (*count).max(number + 1);
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        self.advance();
        self.list(')', |parser| {
            if parser.at_sign(',') {
                Ok(Expr::new(ExprKind::Omitted, parser.span()))
            } else {
                parser.expression()
            }
        })
    }

    /// What follows `new`, or the `:` of a constructor. The arguments may be left out.
    pub(super) fn constructor_call(&mut self) -> Parsed<(Expr, Vec<Expr>)> {
        let mut callee = self.primary()?;
        while self.at_sign('.') || self.at_sign('[') {
            callee = self.selection(callee)?;
        }
        let arguments = if self.at_sign('(') { self.arguments()? } else { Vec::new() };
        Ok((callee, arguments))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let first = self.peek();
        if first == TokenKind::Keyword(Keyword::Function) {
            let function = self.function_definition(FunctionKind::Nested)?;
            if self.tree.functions[function].name.is_some() && self.is_at_script_scope() {
                self.tree.named_expressions.push(function);
            }
            return Ok(Expr::new(ExprKind::Function(function), start));
        }
        self.advance();
        let kind = match first {
            TokenKind::Name(symbol) => {
                return self.name_operand(Name { symbol, span: start });
            }
            TokenKind::Number(number) => ExprKind::Number(number),
            TokenKind::Int64(number) => ExprKind::Int64(number),
            TokenKind::String(text) => ExprKind::String(text),
            TokenKind::TemplateOpen => ExprKind::Template(self.template()?),
            TokenKind::Sign('[') => ExprKind::Array(self.list(']', Self::expression)?),
            TokenKind::Sign('{') => {
                let outer_count = self.tree.named_expressions.len();
                let entries = self.list('}', Self::struct_entry)?;
                self.tree.named_expressions.truncate(outer_count);
                ExprKind::Struct(entries)
            }
            TokenKind::Sign('(') => {
                let inner = self.expression()?;
                self.expect_sign(')')?;
                return Ok(Expr { grouped: true, ..inner });
            }
            TokenKind::Keyword(Keyword::New) => {
                let (callee, arguments) = self.nested(Self::constructor_call)?;
                ExprKind::New(Box::new(callee), arguments)
            }
            _ => {
                self.position -= 1;
                return self.expected("a value");
            }
        };
        Ok(Expr::new(kind, start.to(self.previous_span())))
    }

    fn name_operand(&mut self, name: Name) -> Parsed<Expr> {
        // A local hides a legacy macro: mods that have `#macro snd` also name parameters `snd`.
        if let Some(body) = self.context.legacy_macros.get(name.symbol)
            && !self.declared.contains(&(self.function, name.symbol))
        {
            return self.expand_legacy_macro(name, body);
        }
        let text = self.text(name);
        if let Some(number) = argument_number(text) {
            self.note_argument(number);
        } else if text == "argument" && !self.at_sign('[') {
            self.function().indexes_arguments = true;
        } else if text == "argument_count" {
            self.function().reads_argument_count = true;
        }
        Ok(Expr::new(ExprKind::Name(name.symbol), name.span))
    }

    fn template(&mut self) -> Parsed<Vec<Expr>> {
        let mut parts = Vec::new();
        while !self.eat(TokenKind::TemplateClose) {
            if let TokenKind::String(text) = self.peek() {
                parts.push(Expr::new(ExprKind::String(text), self.advance()));
            } else if !self.eat(TokenKind::HoleOpen) {
                return self.expected("the end of the template");
            } else if !self.eat(TokenKind::HoleClose) {
                parts.push(self.expression()?);
                if !self.eat(TokenKind::HoleClose) {
                    return self.expected("`}`");
                }
            }
        }
        Ok(parts)
    }

    fn struct_entry(&mut self) -> Parsed<(Name, Expr)> {
        let first = self.peek();
        let key = match first {
            TokenKind::String(symbol) => Name { symbol, span: self.advance() },
            _ => self.word("the name of a member")?,
        };
        let is_shorthand = self.at_sign(',') || self.at_sign('}');
        let key = match first {
            TokenKind::Name(_) if is_shorthand => return Ok((key, self.name_operand(key)?)),
            TokenKind::String(text) if is_shorthand => {
                return Ok((key, Expr::new(ExprKind::String(text), key.span)));
            }
            TokenKind::Name(_) if self.text(key) == "nameof" && self.eat_sign('(') => {
                self.parse_nameof_key(key)?
            }
            _ => key,
        };
        self.expect_sign(':')?;
        Ok((key, self.expression()?))
    }

    /// The rest of a `nameof(name)` key. The argument counts as written, so a macro gives its own
    /// name, except inside a macro's body, where all tokens have the span of `keyword`.
    fn parse_nameof_key(&mut self, keyword: Name) -> Parsed<Name> {
        let argument = self.expression()?;
        self.expect_sign(')')?;
        let symbol = match argument.kind {
            ExprKind::Name(symbol) if argument.span == keyword.span => Some(symbol),
            _ => self.context.symbols.find(self.context.sources.snippet(argument.span)),
        };
        match symbol {
            Some(symbol) => Ok(Name { symbol, span: argument.span }),
            None => self.fail_at(argument.span, "`nameof` as a struct key takes an identifier"),
        }
    }
}

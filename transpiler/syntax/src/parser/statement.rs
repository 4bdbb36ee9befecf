//! Statements.

use super::{Failed, Parsed, Parser};
use crate::Diagnostic;
use crate::ast::{BinaryOp, Case, Expr, ExprKind, Name, Stmt, StmtKind};
use crate::limits::MAX_CONTROL_NESTING;
use crate::token::{Keyword, TokenKind};

fn nests_control(keyword: Keyword) -> bool {
    use Keyword::{Do, For, Repeat, Switch, Try, While, With};
    matches!(keyword, Do | For | Repeat | Switch | Try | While | With)
}

impl Parser<'_> {
    /// Reads statements up to a token that `ends` them or the script, skipping faulty ones.
    pub(super) fn statements(&mut self, ends: impl Fn(TokenKind) -> bool) -> Vec<Stmt> {
        let mut statements = Vec::new();
        loop {
            self.skip_semicolons();
            if self.peek().ends_script() || ends(self.peek()) {
                return statements;
            }
            let start = self.position;
            match self.statement() {
                Ok(statement) => statements.extend(statement),
                Err(Failed) => self.recover(start),
            }
        }
    }

    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.in_braces(|parser| Ok(parser.statements(TokenKind::closes_block)))
    }

    /// `read` must stop at a closing brace or at the end of the script.
    fn in_braces<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if !self.peek().opens_block() {
            return self.expected("`{`");
        }
        let open = self.advance();
        let contents = read(self)?;
        if !self.peek().closes_block() {
            let end =
                if self.peek() == TokenKind::Define { "next `#define`" } else { "end of the file" };
            let error = Diagnostic::error("this `{` is never closed").at(open);
            return self.fail(error.with_help(format!("a `}}` is missing before the {end}")));
        }
        self.advance();
        Ok(contents)
    }

    /// Gives `None` for a declaration that does nothing where it stands.
    fn statement(&mut self) -> Parsed<Option<Stmt>> {
        let span = self.span();
        let kind = self.nested(Self::statement_kind)?;
        Ok(kind.map(|kind| Stmt { kind, span }))
    }

    /// The one statement that an `if` or a loop governs.
    fn body(&mut self) -> Parsed<Box<Stmt>> {
        let span = self.span();
        let statement = if self.at_sign(';') { None } else { self.statement()? };
        Ok(Box::new(statement.unwrap_or(Stmt { kind: StmtKind::Block(Vec::new()), span })))
    }

    /// The expression after `if`, `with` and their kin, which needs no parentheses.
    fn head(&mut self) -> Parsed<Expr> {
        self.head_start = Some(self.position);
        self.expression()
    }

    fn statement_kind(&mut self) -> Parsed<Option<StmtKind>> {
        let kind = match (self.peek(), self.peek_ahead(1)) {
            (open, _) if open.opens_block() => StmtKind::Block(self.block()?),
            (TokenKind::Pragma(pragma), _) => {
                self.advance();
                self.apply_pragma(pragma);
                return Ok(None);
            }
            (TokenKind::Keyword(Keyword::Function), TokenKind::Name(symbol)) => {
                return self.function_statement(Name { symbol, span: self.span() });
            }
            (TokenKind::Name(symbol), next)
                if Some(symbol) == self.context.wait
                    && next.starts_expression()
                    && !matches!(next, TokenKind::Sign('[') | TokenKind::Step(_)) =>
            {
                self.advance();
                StmtKind::Wait(self.expression()?)
            }
            (first, _) if first.starts_expression() => self.assignment_or_call()?,
            (TokenKind::Keyword(keyword), _) if nests_control(keyword) => {
                return self.control_statement(keyword);
            }
            (TokenKind::Keyword(keyword), _) => return self.keyword_statement(keyword),
            (TokenKind::Sign('}'), _) if self.depth == 1 => {
                return self.fail_at(self.span(), "this `}` closes nothing");
            }
            _ => return self.expected("a statement"),
        };
        Ok(Some(kind))
    }

    fn control_statement(&mut self, keyword: Keyword) -> Parsed<Option<StmtKind>> {
        if self.control_depth >= MAX_CONTROL_NESTING {
            let message = format!(
                "loops, `with`, `switch` and `try` are nested deeper than the limit of \
                 {MAX_CONTROL_NESTING}"
            );
            return self.give_up(Diagnostic::error(message).at(self.span()));
        }
        self.control_depth += 1;
        let statement = self.keyword_statement(keyword);
        self.control_depth -= 1;
        statement
    }

    fn keyword_statement(&mut self, keyword: Keyword) -> Parsed<Option<StmtKind>> {
        self.advance();
        Ok(Some(match keyword {
            Keyword::Var => StmtKind::Var(self.declarators(keyword)?),
            Keyword::Globalvar => {
                let declarators = self.declarators(keyword)?;
                self.tree.globalvars.extend(declarators.iter().map(|declarator| declarator.name));
                StmtKind::Globalvar(declarators)
            }
            Keyword::Static => {
                let declarators = self.declarators(keyword)?;
                self.function().statics.extend(declarators);
                return Ok(None);
            }
            Keyword::Enum => return self.enum_declaration().map(|()| None),
            Keyword::If => self.if_statement()?,
            Keyword::While => StmtKind::For {
                init: None,
                condition: Some(self.head()?),
                step: None,
                body: self.body()?,
            },
            Keyword::For => self.for_statement()?,
            Keyword::Do => self.do_statement()?,
            Keyword::Repeat => StmtKind::Repeat(self.head()?, self.body()?),
            Keyword::With => StmtKind::With(self.head()?, self.body()?),
            Keyword::Switch => StmtKind::Switch(self.head()?, self.in_braces(Self::cases)?),
            Keyword::Try => self.try_statement()?,
            Keyword::Break => StmtKind::Break,
            Keyword::Continue => StmtKind::Continue,
            Keyword::Exit => StmtKind::Return(None),
            Keyword::Return if self.peek().starts_expression() => {
                StmtKind::Return(Some(self.expression()?))
            }
            Keyword::Return => StmtKind::Return(None),
            Keyword::Throw => StmtKind::Throw(self.expression()?),
            Keyword::Delete => {
                let target = self.nested(Self::unary)?;
                StmtKind::Delete(self.place(target)?)
            }
            _ => {
                self.position -= 1;
                return self.misplaced_keyword(keyword);
            }
        }))
    }

    fn misplaced_keyword<T>(&mut self, keyword: Keyword) -> Parsed<T> {
        let owner = match keyword {
            Keyword::Else => "if",
            Keyword::Until => "do",
            Keyword::Catch | Keyword::Finally => "try",
            Keyword::Case | Keyword::Default => "switch",
            _ => return self.expected("a statement"),
        };
        self.fail_at(self.span(), format!("this `{}` belongs to no `{owner}`", keyword.text()))
    }

    fn assignment_or_call(&mut self) -> Parsed<StmtKind> {
        let target = self.nested(Self::unary)?;
        let op = match self.peek() {
            TokenKind::Assign => None,
            TokenKind::Compound(op) => Some(op),
            _ => return self.expression_statement(target),
        };
        let target = self.place(target)?;
        self.advance();
        Ok(StmtKind::Assign(target, op, self.expression()?))
    }

    fn expression_statement(&mut self, expr: Expr) -> Parsed<StmtKind> {
        let stands_alone = match expr.kind {
            ExprKind::Call(..) | ExprKind::New(..) | ExprKind::Step { .. } => true,
            // GameMaker evaluates any other value and drops it. Insisting on the `;` catches a
            // misspelt keyword.
            _ => {
                self.at_sign(';')
                    || (expr.grouped || !matches!(expr.kind, ExprKind::Name(_)))
                        && self.starts_line(0)
            }
        };
        if stands_alone {
            return Ok(StmtKind::Expr(expr));
        }
        let mut error = Diagnostic::error("expected an assignment or a call")
            .at(expr.span)
            .with_label("this value is not used");
        if self.peek() == TokenKind::Operator(BinaryOp::Equal) {
            error = error.with_help("`==` compares; write `=` to assign");
        } else if matches!(expr.kind, ExprKind::Name(name) if Keyword::of(name, crate::Dialect::Modern).is_some())
        {
            error = error.with_help(
                "this is a keyword only in modern GML: use the `.ntgml` suffix or `#pragma gml 2`",
            );
        }
        self.fail(error)
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let condition = self.head()?;
        self.eat_keyword(Keyword::Then);
        let then = self.body()?;
        let otherwise = self.eat_continuation(Keyword::Else).then(|| self.body()).transpose()?;
        Ok(StmtKind::If(condition, then, otherwise))
    }

    /// The parentheses and each `;` of the header may be left out.
    fn for_statement(&mut self) -> Parsed<StmtKind> {
        let parenthesised = self.eat_sign('(');
        let init = Some(self.body()?);
        self.eat_sign(';');
        let condition = (!self.at_sign(';')).then(|| self.expression()).transpose()?;
        self.eat_sign(';');
        let has_step = if parenthesised { !self.at_sign(')') } else { !self.at_sign('{') };
        let step = has_step.then(|| self.body()).transpose()?;
        self.skip_semicolons();
        if parenthesised {
            self.expect_sign(')')?;
        }
        Ok(StmtKind::For { init, condition, step, body: self.body()? })
    }

    fn do_statement(&mut self) -> Parsed<StmtKind> {
        let body = self.body()?;
        let condition = if self.eat_continuation(Keyword::Until) {
            self.head()?
        } else if self.eat_continuation(Keyword::While) {
            super::expression::negated(self.head()?)
        } else {
            return self.expected("`until` or `while` after the body of `do`");
        };
        Ok(StmtKind::DoUntil(body, condition))
    }

    fn cases(&mut self) -> Parsed<Vec<Case>> {
        let ends_case = |kind: TokenKind| {
            matches!(kind, TokenKind::Keyword(Keyword::Case | Keyword::Default))
                || kind.closes_block()
        };
        let mut cases = Vec::new();
        self.skip_semicolons();
        while !self.peek().closes_block() && !self.peek().ends_script() {
            let span = self.span();
            let label = if self.eat_keyword(Keyword::Case) {
                Some(self.expression()?)
            } else if self.eat_keyword(Keyword::Default) {
                None
            } else {
                return self.expected("`case` or `default`");
            };
            self.expect_sign(':')?;
            cases.push(Case { label, span, body: self.statements(ends_case) });
        }
        Ok(cases)
    }

    fn try_statement(&mut self) -> Parsed<StmtKind> {
        let body = self.body()?;
        let catch =
            self.eat_continuation(Keyword::Catch).then(|| self.catch_clause()).transpose()?;
        let finally = self.eat_continuation(Keyword::Finally).then(|| self.body()).transpose()?;
        Ok(StmtKind::Try { body, catch, finally })
    }

    fn catch_clause(&mut self) -> Parsed<(Option<Name>, Box<Stmt>)> {
        let parenthesised = self.eat_sign('(');
        let is_named = !self.peek().opens_block();
        let name = is_named.then(|| self.local_name("a name for the caught value")).transpose()?;
        if parenthesised {
            self.expect_sign(')')?;
        }
        Ok((name, self.body()?))
    }
}

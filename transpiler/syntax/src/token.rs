//! Tokens.

use crate::ast::BinaryOp;
use crate::{Dialect, Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// A token from a macro has the span of the macro's use.
    pub span: Span,
    pub starts_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TokenKind {
    Name(Symbol),
    Keyword(Keyword),
    Number(f64),
    Int64(i64),
    String(Symbol),
    /// A template is `TemplateOpen`, strings and holes, then `TemplateClose`.
    TemplateOpen,
    TemplateClose,
    HoleOpen,
    HoleClose,
    /// A binary operator written in signs, other than `=`.
    Operator(BinaryOp),
    /// `=` or `:=`.
    Assign,
    /// `+=` and its kin.
    Compound(BinaryOp),
    /// `++` or `--`, with the operator that it applies.
    Step(BinaryOp),
    /// One of `( ) [ ] { } , ; : . ? ! ~`, or the `@ # $` of an accessor.
    Sign(char),
    Define,
    /// The `#macro` of a legacy file, where only the parser can tell where the body ends.
    LegacyMacro,
    Pragma(FunctionPragma),
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FunctionPragma {
    Fast,
    NotFast,
    NoUsing,
}

macro_rules! keywords {
    ($($keyword:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Keyword {
            $($keyword,)*
        }

        impl Keyword {
            pub const ALL: &[Self] = &[$(Self::$keyword,)*];

            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$keyword => $text,)*
                }
            }
        }
    };
}

keywords! {
    And "and" Begin "begin" Break "break" Case "case" Catch "catch" Constructor "constructor"
    Continue "continue" Default "default" Delete "delete" Div "div" Do "do" Else "else" End "end"
    Enum "enum" Exit "exit" Finally "finally" For "for" Function "function" Globalvar "globalvar"
    If "if" Mod "mod" New "new" Not "not" Or "or" Repeat "repeat" Return "return" Static "static"
    Switch "switch" Then "then" Throw "throw" Try "try" Until "until" Var "var" While "while"
    With "with" Xor "xor"
}

impl Keyword {
    /// The keyword that a word is in a dialect.
    pub fn of(symbol: Symbol, dialect: Dialect) -> Option<Self> {
        let keyword = *Self::ALL.get(symbol.0 as usize)?;
        let modern_only = matches!(
            keyword,
            Self::Static | Self::Function | Self::Constructor | Self::New | Self::Delete
        );
        (dialect == Dialect::Modern || !modern_only).then_some(keyword)
    }

    pub fn symbol(self) -> Symbol {
        Symbol(self as u32)
    }
}

impl TokenKind {
    /// The symbol of a name or keyword, for places where either may stand, as after a `.`.
    pub fn word(self) -> Option<Symbol> {
        match self {
            Self::Name(symbol) => Some(symbol),
            Self::Keyword(keyword) => Some(keyword.symbol()),
            _ => None,
        }
    }

    pub fn opens_block(self) -> bool {
        matches!(self, Self::Sign('{') | Self::Keyword(Keyword::Begin))
    }

    pub fn closes_block(self) -> bool {
        matches!(self, Self::Sign('}') | Self::Keyword(Keyword::End))
    }

    /// Whether the token ends a `#define`, or the code before the first one.
    pub fn ends_script(self) -> bool {
        matches!(self, Self::Define | Self::End)
    }

    pub fn starts_expression(self) -> bool {
        matches!(
            self,
            Self::Name(_)
                | Self::Number(_)
                | Self::Int64(_)
                | Self::String(_)
                | Self::TemplateOpen
                | Self::Step(_)
                | Self::Operator(BinaryOp::Add | BinaryOp::Subtract)
                | Self::Sign('(' | '[' | '{' | '!' | '~')
                | Self::Keyword(Keyword::Function | Keyword::New | Keyword::Not)
        )
    }
}

/// Whether some dialect reserves the word.
pub fn is_keyword(word: &str) -> bool {
    Keyword::ALL.iter().any(|keyword| keyword.text() == word)
}

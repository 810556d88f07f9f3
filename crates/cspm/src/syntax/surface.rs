//! A script as it is written. Patterns are still expressions here, because only what follows one tells them
//! apart.

use super::builtin::Import;
use super::token::{Claim, Name, Tag};
use super::{BinaryOp, ChainOp, Class, Collection, Literal, Span, TypeExpr, UnaryOp};
use crate::id;
use crate::model::Model;

id! {
    /// A written expression or pattern.
    pub(super) FormId
}

pub(super) type Field = super::Field<FormId, FormId>;
pub(super) type ProcessOp = super::ProcessOp<FormId, FormId>;
pub(super) type Relation = super::Relation<FormId, FormId>;
pub(super) type ReplicatedOp = super::ReplicatedOp<FormId, FormId>;
pub(super) type Statement = super::Statement<FormId, FormId>;

/// The table that a [`FormId`] indexes.
#[derive(Default)]
pub(super) struct Forms {
    list: Vec<(Form, Span)>,
    /// The text of each declaration outside a `let`. A module comes after its members.
    pub declarations: Vec<Span>,
}

impl Forms {
    pub fn reserve(&mut self, more: usize) {
        self.list.reserve(more);
    }

    #[inline]
    pub fn add(&mut self, form: Form, span: Span) -> FormId {
        self.list.push((form, span));
        FormId::new(self.list.len() - 1)
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub fn span(&self, form: FormId) -> Span {
        self.list[form.index()].1
    }
}

impl std::ops::Index<FormId> for Forms {
    type Output = Form;

    #[inline]
    fn index(&self, form: FormId) -> &Form {
        &self.list[form.index()].0
    }
}

/// As [`Expr`](super::Expr), with names, brackets and the forms that only patterns have.
pub(super) enum Form {
    Literal(Literal),
    Name(Name),
    Wildcard,
    Both(FormId, FormId),
    Bracketed(FormId),
    Tuple(Box<[FormId]>),
    Dot(Box<[FormId]>),
    Unary(UnaryOp, FormId),
    Binary(BinaryOp, FormId, FormId),
    If(FormId, FormId, FormId),
    Let(Box<[Declaration]>, FormId),
    Lambda(Box<[FormId]>, FormId),
    Call(FormId, Box<[FormId]>),
    Collection(Collection, Box<[FormId]>, Box<[Statement]>),
    Range(Collection, FormId, Option<FormId>, Box<[Statement]>),
    Map(Box<[(FormId, FormId)]>),
    Prefix(FormId, Box<[Field]>, FormId),
    Guard(FormId, FormId),
    Chain(ChainOp, Box<[FormId]>),
    Compose(ProcessOp, FormId, FormId),
    Hide(FormId, FormId),
    Project(FormId, FormId),
    Rename(FormId, Box<Relation>),
    Replicated(ReplicatedOp, Box<[Statement]>, FormId),
}

/// A name where it is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ident {
    pub name: Name,
    pub span: Span,
}

pub(super) enum Declaration {
    /// `pattern = e`.
    Binding(FormId, FormId),
    /// The two sides of each of a run of clauses. Every left side is a call.
    Function(Ident, Vec<(FormId, FormId)>),
    Annotation(Vec<Ident>, Box<Signature>),
    Channel(Vec<Ident>, Option<FormId>),
    Datatype(Ident, Vec<(Ident, Option<FormId>)>),
    Subtype(Ident, Vec<(Ident, Option<FormId>)>),
    Nametype(Ident, FormId),
    Import(Import, Vec<Ident>),
    Module(Box<Module>),
    Instance {
        name: Ident,
        module: Ident,
        arguments: Vec<FormId>,
    },
    /// The span is that of the word `Timed`.
    Timed(Span, Option<FormId>, Vec<Declaration>),
    Assert(Box<Assert>),
    /// The text after `print`, and the expression if it parses.
    Print(Span, Result<FormId, Box<super::Diagnostic>>),
    /// A declaration with a syntax error: the names that it seems to declare, and its other names. Only an editor's
    /// analysis goes on to resolve it.
    Unparsed(Vec<Ident>, Vec<Ident>),
}

pub(super) struct Module {
    pub name: Ident,
    pub parameters: Vec<FormId>,
    pub private: Vec<Declaration>,
    pub public: Vec<Declaration>,
    /// How many tokens it has.
    pub length: usize,
}

/// The right side of `::`.
pub(super) struct Signature {
    pub span: Span,
    pub constraints: Vec<(Class, Ident)>,
    pub body: TypeExpr<Ident>,
}

pub(super) struct Assert {
    pub span: Span,
    pub negated: bool,
    /// The expression that is written first.
    pub subject: FormId,
    pub check: Check,
    /// Each option, with its set if it takes one.
    pub options: Vec<(Tag, Vec<FormId>)>,
}

pub(super) enum Check {
    RefinedBy(Model, FormId),
    /// With the events of `has trace`.
    Claim(Claim, Option<Model>, Vec<FormId>),
    /// The name of a temporal logic, the quoted formula, and what that says or why it cannot be checked.
    Satisfies(Ident, Span, Result<super::Ltl<FormId>, super::Diagnostic>),
}

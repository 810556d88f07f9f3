//! An assertion as FDR prints it. Tools match results by this text, so its oddities are kept.

use super::builtin::Import;
use super::layout::{Doc, Docs, Flow};
use super::surface::{
    Assert, Check, Declaration, Field, Form, FormId, Forms, ProcessOp, Relation, ReplicatedOp, Statement,
};
use super::token::{Claim, Names, Tag};
use super::{BinaryOp, ChainOp, Collection, SourceMap, UnaryOp, descend};

const TAB: Flow = Flow::Hang(4);
const ALIGNED: Flow = Flow::Hang(0);

/// The assertion's text, without `assert`.
pub(super) fn assertion(assert: &Assert, forms: &Forms, names: &Names, sources: &SourceMap) -> String {
    let mut printer = Printer { docs: Docs::default(), forms, names, sources, in_pattern: false };
    let doc = printer.assertion(assert);
    printer.docs.render(doc)
}

struct Printer<'a> {
    docs: Docs<'a>,
    forms: &'a Forms,
    names: &'a Names,
    sources: &'a SourceMap,
    in_pattern: bool,
}

/// Something that can be printed.
trait Part<'a> {
    fn doc(self, printer: &mut Printer<'a>) -> Doc;
}

impl<'a> Part<'a> for Doc {
    fn doc(self, _: &mut Printer<'a>) -> Doc {
        self
    }
}

impl<'a> Part<'a> for &'a str {
    fn doc(self, printer: &mut Printer<'a>) -> Doc {
        printer.docs.text(self)
    }
}

impl<'a> Part<'a> for FormId {
    fn doc(self, printer: &mut Printer<'a>) -> Doc {
        descend(|| printer.form(self))
    }
}

/// Builds a document from parts: side by side, or with a given flow and separator.
macro_rules! doc {
    ($printer:ident, $flow:expr, $gap:literal; $($part:expr),+) => {{
        let parts = [$(Part::doc($part, $printer)),+];
        $printer.docs.group($flow, $gap, &parts)
    }};
    ($printer:ident; $($part:expr),+) => { doc!($printer, Flow::Beside, ""; $($part),+) };
}

impl<'a> Printer<'a> {
    fn assertion(&mut self, assert: &Assert) -> Doc {
        let check = match &assert.check {
            Check::RefinedBy(model, process) => doc!(self; "[", model.tag(), "= ", *process),
            Check::Satisfies(logic, quoted, _) => {
                doc!(self; "|= ", &self.names[logic.name], ": ", self.sources.text(*quoted))
            }
            Check::Claim(claim, model, events) => {
                let words = match claim {
                    Claim::DeadlockFree => "deadlock free",
                    Claim::DivergenceFree => "divergence free",
                    Claim::Deterministic => "deterministic",
                    Claim::HasTrace => "has trace",
                };
                let tag = match model {
                    Some(model) => doc!(self; ":[", words, " [", model.tag(), "]]"),
                    None => doc!(self; ":[", words, "]"),
                };
                let open = if model.is_some() { " <" } else { ": <" };
                if *claim == Claim::HasTrace { doc!(self; tag, open, self.forms(events), ">") } else { tag }
            }
        };
        let mut whole = doc!(self, TAB, " "; assert.subject, check);
        if !assert.options.is_empty() {
            let options: Vec<_> = assert.options.iter().map(|(tag, sets)| self.option(*tag, sets)).collect();
            whole = doc!(self, TAB, " "; whole, self.docs.group(Flow::Fill, "", &options));
        }
        if assert.negated { doc!(self; "not ", whole) } else { whole }
    }

    fn option(&mut self, option: Tag, sets: &[FormId]) -> Doc {
        match option {
            Tag::TauPriority => doc!(self; ":[tau priority over]: ", self.forms(sets)),
            Tag::Symmetry if sets.is_empty() => doc!(self; ":[symmetry reduce]"),
            Tag::Symmetry => doc!(self; ":[symmetry reduce]: ", self.forms(sets)),
            Tag::PartialOrder(Some(mode)) => {
                doc!(self; ":[partial order reduce ", Tag::MODES[usize::from(mode)], " ]")
            }
            _ => doc!(self; ":[partial order reduce]"),
        }
    }

    /// Items with commas between them.
    fn list<T: Copy>(&mut self, items: &[T], mut print: impl FnMut(&mut Self, T) -> Doc) -> Doc {
        let comma = self.docs.text(",");
        let docs = items.iter().enumerate().map(|(index, &item)| {
            let item = print(self, item);
            if index + 1 < items.len() { doc!(self; item, comma) } else { item }
        });
        let docs: Vec<_> = docs.collect();
        self.docs.group(Flow::Fill, " ", &docs)
    }

    fn forms(&mut self, forms: &[FormId]) -> Doc {
        self.list(forms, |this, form| form.doc(this))
    }

    fn patterns(&mut self, patterns: &[FormId]) -> Doc {
        self.in_pattern = true;
        let doc = self.forms(patterns);
        self.in_pattern = false;
        doc
    }

    fn infix(&mut self, left: impl Part<'a>, operator: impl Part<'a>, right: FormId) -> Doc {
        doc!(self, ALIGNED, " "; left, doc!(self; operator, " ", right))
    }

    fn form(&mut self, form: FormId) -> Doc {
        match &self.forms[form] {
            Form::Literal(_) | Form::Wildcard => doc!(self; self.sources.text(self.forms.span(form))),
            Form::Name(name) => doc!(self; &self.names[*name]),
            Form::Both(left, right) => doc!(self; *left, " @@ ", *right),
            Form::Bracketed(inner) => doc!(self; "(", *inner, ")"),
            Form::Tuple(items) => doc!(self; "(", self.forms(items), ")"),
            Form::Dot(parts) => self.run(parts, ".", ""),
            Form::Unary(UnaryOp::Negate, value) => {
                doc!(self; if self.in_pattern { "-" } else { " -" }, *value)
            }
            Form::Unary(UnaryOp::Not, value) => doc!(self; "not ", *value),
            Form::Unary(UnaryOp::Length, value) => doc!(self; "#", *value),
            Form::Binary(op, left, right) => self.binary(*op, *left, *right),
            Form::Call(function, arguments) => doc!(self; *function, "(", self.forms(arguments), ")"),
            Form::Prefix(event, fields, process) => {
                let event =
                    fields.iter().fold(event.doc(self), |event, &field| doc!(self; event, self.field(field)));
                self.infix(event, "->", *process)
            }
            Form::Guard(condition, process) => self.infix(*condition, "&", *process),
            Form::Chain(op, parts) => self.run(parts, chain(*op), " "),
            Form::Hide(process, set) => self.infix(*process, "\\", *set),
            Form::Project(process, set) => self.infix(*process, "|\\", *set),
            other => self.larger_form(other),
        }
    }

    #[inline(never)]
    fn larger_form(&mut self, form: &Form) -> Doc {
        match form {
            Form::If(condition, yes, no) => {
                let first = doc!(self, TAB, " "; doc!(self; "if ", *condition, " then"), *yes);
                self.infix(first, "else", *no)
            }
            Form::Let(declarations, body) => {
                let first = doc!(self, TAB, " "; "let", self.declarations(declarations));
                doc!(self, ALIGNED, " "; first, doc!(self, TAB, " "; "within", *body))
            }
            Form::Lambda(parameters, body) => doc!(self; "\\", self.patterns(parameters), " @ ", *body),
            Form::Collection(collection, items, statements) => {
                let items = self.forms(items);
                self.collection(*collection, items, statements)
            }
            Form::Range(collection, first, last, statements) => {
                let range =
                    last.iter().fold(doc!(self; *first, ".."), |range, &last| doc!(self; range, last));
                self.collection(*collection, range, statements)
            }
            Form::Map(entries) if !entries.is_empty() => {
                doc!(self; "(| ", self.list(entries, |this, (key, value)| doc!(this; key, " => ", value)), " |)")
            }
            Form::Compose(op, left, right) => {
                let operator = self.operator(op);
                self.infix(*left, operator, *right)
            }
            Form::Rename(process, pairs) => doc!(self; *process, " [[", self.relation(pairs, " <- "), "]]"),
            Form::Replicated(op, statements, body) => self.replicated(op, statements, *body),
            _ => doc!(self; "(| |)"),
        }
    }

    fn run(&mut self, parts: &[FormId], operator: &'static str, gap: &'static str) -> Doc {
        let docs = parts
            .iter()
            .enumerate()
            .map(|(index, &part)| if index > 0 { doc!(self; operator, gap, part) } else { part.doc(self) });
        let docs: Vec<_> = docs.collect();
        self.docs.group(if gap.is_empty() { ALIGNED } else { Flow::Run }, gap, &docs)
    }

    fn binary(&mut self, op: BinaryOp, left: FormId, right: FormId) -> Doc {
        let tight = match op {
            BinaryOp::Concat if self.in_pattern => return doc!(self; left, " ^ ", right),
            BinaryOp::Concat => "^",
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Modulo => "%",
            BinaryOp::Equal => return self.infix(left, "==", right),
            BinaryOp::NotEqual => return self.infix(left, "!=", right),
            BinaryOp::Less => return self.infix(left, "<", right),
            BinaryOp::LessOrEqual => return self.infix(left, "<=", right),
            BinaryOp::Greater => return self.infix(left, ">", right),
            BinaryOp::GreaterOrEqual => return self.infix(left, ">=", right),
            BinaryOp::And => return self.infix(left, "and", right),
            BinaryOp::Or => return self.infix(left, "or", right),
        };
        doc!(self, ALIGNED, ""; left, doc!(self; tight, right))
    }

    fn collection(&mut self, collection: Collection, items: Doc, statements: &[Statement]) -> Doc {
        let (open, close) = match collection {
            Collection::Set => ("{", "}"),
            Collection::Sequence => ("<", ">"),
            Collection::Closure => ("{|", "|}"),
        };
        doc!(self; open, self.qualified(items, statements), close)
    }

    fn qualified(&mut self, items: Doc, statements: &[Statement]) -> Doc {
        if statements.is_empty() {
            items
        } else {
            doc!(self, TAB, " "; items, doc!(self; "| ", self.statements(statements)))
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Doc {
        self.list(statements, |this, statement| match statement {
            Statement::Condition(condition) => condition.doc(this),
            Statement::Generator(pattern, source) => {
                let pattern = this.patterns(&[pattern]);
                this.infix(pattern, "<-", source)
            }
        })
    }

    fn relation(&mut self, relation: &Relation, arrow: &'static str) -> Doc {
        let pairs = self.list(&relation.pairs, |this, (left, right)| doc!(this; left, arrow, right));
        self.qualified(pairs, &relation.statements)
    }

    fn field(&mut self, field: Field) -> Doc {
        let (sign, pattern, set) = match field {
            Field::Output(value) => return doc!(self; "!", value),
            Field::Input(pattern, set) => ("?", pattern, set),
            Field::Choose(pattern, set) => ("$", pattern, set),
        };
        set.into_iter()
            .fold(doc!(self; sign, self.patterns(&[pattern])), |field, set| doc!(self; field, " : ", set))
    }

    fn operator(&mut self, op: &ProcessOp) -> Doc {
        match op {
            ProcessOp::Sliding => doc!(self; "[>"),
            ProcessOp::Interrupt => doc!(self; "/\\"),
            ProcessOp::SynchronisingInterrupt(set) => doc!(self; "/+", *set, "+\\"),
            ProcessOp::SynchronisingChoice(set) => doc!(self; "[+", *set, "+]"),
            ProcessOp::Exception(set) => doc!(self; "[| ", *set, " |>"),
            ProcessOp::Parallel(set) => doc!(self; "[|", *set, "|]"),
            ProcessOp::Alphabetised(left, right) => doc!(self; "[", *left, "||", *right, "]"),
            // FDR drops these brackets, which makes text that cannot be read again.
            ProcessOp::Linked(links) => doc!(self; "[", self.relation(links, " <-> "), "]"),
        }
    }

    fn replicated(&mut self, op: &ReplicatedOp, statements: &[Statement], body: FormId) -> Doc {
        let mut body = body.doc(self);
        let operator = match op {
            ReplicatedOp::Chain(op) => doc!(self; chain(*op)),
            ReplicatedOp::SynchronisingChoice(set) => doc!(self; "[+", *set, "+]"),
            ReplicatedOp::Parallel(set) => doc!(self; "[|", *set, "|]"),
            ReplicatedOp::Linked(links) => doc!(self; "[", self.relation(links, " <-> "), "]"),
            ReplicatedOp::Alphabetised(alphabet) => {
                body = doc!(self; "[", *alphabet, "] ", body);
                doc!(self; "||")
            }
        };
        doc!(self, TAB, " "; operator, doc!(self, TAB, " "; doc!(self; self.statements(statements), " @"), body))
    }

    fn declarations(&mut self, declarations: &[Declaration]) -> Doc {
        let docs: Vec<_> = declarations.iter().map(|declaration| self.declaration(declaration)).collect();
        self.docs.group(Flow::Below, "", &docs)
    }

    fn declaration(&mut self, declaration: &Declaration) -> Doc {
        match declaration {
            Declaration::Binding(left, right) => self.equation(*left, *right),
            Declaration::Function(_, clauses) => {
                let docs: Vec<_> = clauses.iter().map(|&(left, right)| self.equation(left, right)).collect();
                self.docs.group(Flow::Below, "", &docs)
            }
            Declaration::Annotation(names, signature) => {
                let names = self.list(names, |this, ident| doc!(this; &this.names[ident.name]));
                doc!(self; names, " :: ", self.sources.text(signature.span))
            }
            Declaration::Import(keyword, names) => {
                let keyword = if *keyword == Import::External { "external " } else { "transparent " };
                doc!(self; keyword, self.list(names, |this, ident| doc!(this; &this.names[ident.name])))
            }
            Declaration::Timed(_, delay, body) => {
                let head = delay
                    .iter()
                    .fold(doc!(self; "Timed "), |head, &delay| doc!(self; head, "(", delay, ") "));
                doc!(self, Flow::Below, ""; doc!(self; head, "{"), doc!(self; "    ", self.declarations(body)), "}")
            }
            // No other declaration parses in a `let`.
            _ => doc!(self; ""),
        }
    }

    fn equation(&mut self, left: FormId, right: FormId) -> Doc {
        doc!(self, TAB, " "; doc!(self; self.patterns(&[left]), " ="), right)
    }
}

fn chain(op: ChainOp) -> &'static str {
    match op {
        ChainOp::ExternalChoice => "[]",
        ChainOp::InternalChoice => "|~|",
        ChainOp::Interleave => "|||",
        ChainOp::Sequence => ";",
    }
}

//! The types that process operators and assertions require of their operands.

use super::checker::Checker;
use super::table::{Type, TypeId, Types};
use crate::syntax::{
    Assertion, ChainOp, Class, Collection, Expr, ExprId, Field, ProcessOp, Property, Relation, ReplicatedOp,
    Statement,
};

impl Checker<'_> {
    pub fn process(&mut self, process: &Expr) {
        let last = match process {
            Expr::Prefix(event, fields, after) => {
                self.event(*event, fields);
                after
            }
            Expr::Guard(condition, guarded) => {
                self.expect(*condition, TypeId::BOOL);
                guarded
            }
            Expr::Chain(_, parts) => return parts.iter().for_each(|&part| self.expect(part, TypeId::PROC)),
            Expr::Compose(op, left, right) => {
                self.expect(*left, TypeId::PROC);
                self.expect(*right, TypeId::PROC);
                return self.operator(op);
            }
            Expr::Hide(inner, set) | Expr::Project(inner, set) => {
                self.expect(*inner, TypeId::PROC);
                return self.expect(*set, TypeId::EVENTS);
            }
            Expr::Rename(inner, pairs) => {
                self.expect(*inner, TypeId::PROC);
                return self.relation(pairs);
            }
            Expr::Replicated(op, statements, body) => {
                self.replicated(op, statements);
                body
            }
            _ => return,
        };
        self.expect(*last, TypeId::PROC);
    }

    #[inline(never)]
    fn event(&mut self, event: ExprId, fields: &[Field]) {
        if fields.is_empty() {
            return self.expect(event, TypeId::EVENT);
        }
        let program = self.program;
        let span = |index: usize| match index.checked_sub(1).map(|index| fields[index]) {
            None => program.span(event),
            Some(Field::Output(value)) => program.span(value),
            Some(Field::Input(pattern, _) | Field::Choose(pattern, _)) => program.pattern_span(pattern),
        };
        let mut parts = Types::from_slice(&[self.infer(event)]);
        parts.extend(fields.iter().map(|&field| self.field(field)));
        let whole = self.dotted(&parts, span);
        if !self.agree(TypeId::EVENT, whole, span(0).to(span(fields.len())))
            || self.table.resolve(parts[0]).1 == Type::Unknown
        {
            let inputs =
                fields.iter().zip(&parts[1..]).filter(|(field, _)| !matches!(field, Field::Output(_)));
            inputs.for_each(|(_, &input)| self.abandon(input));
        }
    }

    fn field(&mut self, field: Field) -> TypeId {
        let (pattern, set) = match field {
            Field::Output(value) => return self.infer(value),
            Field::Input(pattern, set) | Field::Choose(pattern, set) => (pattern, set),
        };
        let input = self.pattern(pattern);
        if let Some(set) = set {
            let expected = self.table.set(input);
            self.expect(set, expected);
        }
        if self.require(Class::Complete, input, self.program.pattern_span(pattern)) {
            input
        } else {
            TypeId::UNKNOWN
        }
    }

    fn operator(&mut self, op: &ProcessOp) {
        match op {
            ProcessOp::Sliding | ProcessOp::Interrupt => {}
            ProcessOp::SynchronisingInterrupt(set)
            | ProcessOp::SynchronisingChoice(set)
            | ProcessOp::Exception(set)
            | ProcessOp::Parallel(set) => self.expect(*set, TypeId::EVENTS),
            ProcessOp::Alphabetised(left, right) => {
                self.expect(*left, TypeId::EVENTS);
                self.expect(*right, TypeId::EVENTS);
            }
            ProcessOp::Linked(links) => self.relation(links),
        }
    }

    fn replicated(&mut self, op: &ReplicatedOp, statements: &[Statement]) {
        let ordered = matches!(op, ReplicatedOp::Chain(ChainOp::Sequence) | ReplicatedOp::Linked(_));
        self.statements(statements, if ordered { Collection::Sequence } else { Collection::Set });
        match op {
            ReplicatedOp::Chain(_) => {}
            ReplicatedOp::SynchronisingChoice(set)
            | ReplicatedOp::Parallel(set)
            | ReplicatedOp::Alphabetised(set) => {
                self.expect(*set, TypeId::EVENTS);
            }
            ReplicatedOp::Linked(links) => self.relation(links),
        }
    }

    /// The two sides of each pair have to lack the same fields.
    fn relation(&mut self, relation: &Relation) {
        self.statements(&relation.statements, Collection::Set);
        let starts: Types = relation.pairs.iter().map(|_| self.table.extendable(TypeId::EVENT)).collect();
        relation.pairs.iter().zip(&starts).for_each(|(&(left, _), &start)| self.expect(left, start));
        relation.pairs.iter().zip(&starts).for_each(|(&(_, right), &start)| self.expect(right, start));
    }

    pub fn assertion(&mut self, assertion: &Assertion) {
        self.expect(assertion.process, TypeId::PROC);
        match &assertion.property {
            Property::Refines(specification) => self.expect(*specification, TypeId::PROC),
            Property::HasTrace(events) => events.iter().for_each(|&event| self.expect(event, TypeId::EVENT)),
            Property::Ltl(ltl) => ltl.sets().for_each(|set| self.expect(set, TypeId::EVENTS)),
            Property::Unchecked(_)
            | Property::DeadlockFree
            | Property::DivergenceFree
            | Property::Deterministic => {}
        }
        assertion.tau_priority.into_iter().for_each(|set| self.expect(set, TypeId::EVENTS));
    }
}

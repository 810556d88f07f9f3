//! What the names and constants in one build mean, as tokens that can be compared with another build's.

use std::{
    collections::BTreeSet,
    hash::{DefaultHasher, Hash, Hasher},
    mem::discriminant,
};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{compose, resources::Identities};
use crate::android::{
    Apk,
    dex::{Body, Dispatch, Flags, Instruction, Member, MethodId, Op, Register},
};

/// A hash that stands for a meaning. Equal tokens from two builds mean the same thing.
pub(super) type Token = u64;

pub(super) fn token(value: impl Hash) -> Token {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A literal: a plain number, or a resource id, which is known by the token that it shares with its counterpart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Literal {
    Number(i64),
    Resource(Token),
}

/// What stands for a field or a method that R8 renamed.
#[derive(Clone, Copy, Default)]
pub(super) struct StandIn {
    pub token: Token,
    /// Whether it stands for a name that overriding methods share, and not for one member.
    pub is_selector: bool,
}

pub(super) struct Symbols<'p> {
    pub apk: &'p Apk,
    pub resources: Identities,
    /// Stand-ins for the names that the compiler numbers by position, and for the classes that R8 renamed.
    pub classes: FxHashMap<&'p str, Token>,
    pub methods: FxHashMap<MethodId, Token>,
    pub members: FxHashMap<&'p Member, StandIn>,
}

impl<'p> Symbols<'p> {
    pub fn new(apk: &'p Apk, resources: Identities) -> Self {
        let (classes, methods, members) = Default::default();
        Self { apk, resources, classes, methods, members }
    }

    /// A method's instructions, less the debug information among them.
    pub fn body(&self, method: MethodId) -> Option<Body<'p>> {
        let mut body = self.apk.program.body(method)?;
        compose::erase_positions(&mut body);
        self.sort_arguments(self.apk.program.member(method), &mut body.parameters);
        for instruction in &mut body.code {
            if let Op::Call(_, call) = instruction.op {
                self.sort_arguments(call, &mut instruction.operands);
            }
        }
        Some(body)
    }

    /// A method's parameters with their positions. R8 sorts those of a method that it renames by the new names of
    /// their types, so these are put in an order that both builds share.
    pub fn parameters<'m>(&self, method: &'m Member) -> Vec<(usize, &'m str)> {
        let mut parameters = method.parameters().enumerate().collect_vec();
        if parameters.len() > 1 && self.members.contains_key(method) {
            parameters.sort_by_cached_key(|(_, descriptor)| self.class(descriptor));
        }
        parameters
    }

    /// Puts the registers that follow the receiver in the order of the [parameters](Self::parameters).
    fn sort_arguments(&self, method: &Member, registers: &mut [Register]) {
        if registers.len() > 1 && self.members.contains_key(method) {
            let parameters = self.parameters(method);
            let first = registers.len() - parameters.len();
            let sorted = parameters.iter().map(|&(position, _)| registers[first + position]).collect_vec();
            registers[first..].copy_from_slice(&sorted);
        }
    }

    /// The fields and methods that a method names.
    pub fn references(&self, method: MethodId) -> BTreeSet<Token> {
        let code = self.body(method).into_iter().flat_map(|body| body.code);
        let naming =
            code.filter(|instruction| matches!(instruction.op, Op::Get(_) | Op::Put(_) | Op::Call(..)));
        naming.map(|instruction| self.op(&instruction.op)).collect()
    }

    pub fn literal(&self, bits: i64) -> Literal {
        let identity = u32::try_from(bits).ok().and_then(|id| self.resources.get(&id));
        identity.map_or(Literal::Number(bits), |&identity| Literal::Resource(identity))
    }

    pub fn class(&self, descriptor: &str) -> Token {
        let element = descriptor.trim_start_matches('[');
        match self.classes.get(element) {
            Some(stand_in) => token((descriptor.len() - element.len(), stand_in)),
            None => token(descriptor),
        }
    }

    pub fn prototype(&self, method: &Member) -> Token {
        let types =
            self.parameters(method).into_iter().map(|(_, descriptor)| descriptor).chain([method.result()]);
        types.fold(0, |before, descriptor| token((before, self.class(descriptor))))
    }

    /// What tells a method from the others of its class.
    pub fn selector(&self, method: MethodId) -> Token {
        self.named(self.apk.program.member(method), Some(method))
    }

    fn named(&self, member: &Member, method: Option<MethodId>) -> Token {
        if let Some(stand_in) = self.members.get(member) {
            return stand_in.token;
        }
        match method.and_then(|method| self.methods.get(&method)) {
            Some(stand_in) => token((stand_in, self.prototype(member))),
            None => token((&member.name, self.prototype(member))),
        }
    }

    fn call(&self, dispatch: Dispatch, call: &Member) -> Token {
        if let Some(stand_in) = self.members.get(call).filter(|stand_in| !stand_in.is_selector) {
            return token((dispatch, stand_in.token));
        }
        let program = &self.apk.program;
        let method = program.resolve(call);
        let owner = match (dispatch, method) {
            // The receiver picks the code, whichever of its types the compiler names.
            (Dispatch::Virtual, _) => 0,
            (_, Some(method)) => self.class(&program.member(method).class),
            (Dispatch::Super, None) => 1,
            (_, None) => self.class(program.lineage(&call.class).last().unwrap_or(&call.class)),
        };
        token((dispatch, owner, self.named(call, method)))
    }

    /// A field, whichever subclass an instruction reaches it through.
    pub fn field(&self, access: &Member) -> Token {
        if let Some(stand_in) = self.members.get(access) {
            return stand_in.token;
        }
        let program = &self.apk.program;
        let owner = match program.field(access) {
            Some(field) => &field.member.class,
            None => program.lineage(&access.class).last().unwrap_or(&access.class),
        };
        // Each module has its own copy of `R`, and each of its arrays is named after a resource.
        let owner = if owner.ends_with("/R$styleable;") { 0 } else { self.class(owner) };
        token((owner, &access.name, self.class(&access.signature)))
    }

    pub fn op(&self, op: &Op) -> Token {
        let detail = match op {
            Op::Number(bits) => token(self.literal(*bits)),
            Op::String(_, stored) => token(stored),
            Op::Class(class)
            | Op::InstanceOf(class)
            | Op::Cast(class)
            | Op::New(class)
            | Op::NewArray(class)
            | Op::ArrayOf(class) => self.class(class),
            Op::Convert(opcode) => token(opcode),
            Op::Binary(arithmetic, number) => token((arithmetic, number)),
            Op::Fill(data) => token(data.iter().map(|&bits| self.literal(bits)).collect_vec()),
            Op::Get(access) => {
                // A static field's initial value is in no method, so it counts as part of each method that reads it.
                let program = &self.apk.program;
                let initial = program.field(access).and_then(|field| program.initial(field));
                let is_volatile = program.field(access).is_some_and(|field| field.flags.has(Flags::VOLATILE));
                token((self.field(access), is_volatile, initial.map(|constant| self.op(&constant))))
            }
            Op::Put(access) => self.field(access),
            Op::Call(dispatch, call) => self.call(*dispatch, call),
            Op::Other(description) => token(description),
            Op::If(comparison) => token(comparison),
            Op::Switch(keys) => token(keys.iter().map(|&key| self.literal(key)).sorted().collect_vec()),
            Op::Move | Op::Sdk | Op::Length | Op::Element | Op::SetElement => 0,
            Op::Caught | Op::Goto | Op::Return | Op::Throw => 0,
        };
        token((discriminant(op), detail))
    }

    /// For each instruction: its operation with its jumps and handlers, and its registers.
    pub fn form(&self, body: &Body) -> Vec<(Token, Token)> {
        let handler =
            |&(caught, target): &(Option<&str>, usize)| (caught.map(|class| self.class(class)), target);
        let catches =
            body.catches.iter().map(|list| token(list.iter().map(handler).collect_vec())).collect_vec();
        let form = |instruction: &Instruction| {
            let targets = match &instruction.op {
                Op::Switch(keys) => {
                    let cases = keys.iter().map(|&key| self.literal(key)).zip(&instruction.targets);
                    token(cases.sorted().collect_vec())
                }
                _ => token(&instruction.targets),
            };
            let operation = token((self.op(&instruction.op), targets, catches[instruction.catches]));
            (operation, token((instruction.result, &instruction.operands, &body.parameters)))
        };
        body.code.iter().map(form).collect()
    }
}

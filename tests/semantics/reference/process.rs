//! The syntax of processes. There is one variable, `n`, which ranges over 0 to 2: every definition takes it as its
//! parameter, and every input and replicated operator binds it anew.

use super::graph::{Event, Events};

/// The events `a`, `b`, `c.0` and `c.1`. Those after them are `e.0`, `e.1` and so on.
pub const FEW_EVENTS: [Event; 4] = [2, 3, C0, C0 + 1];
pub const C0: Event = 4;
pub const E0: Event = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Literal(u32),
    N,
    /// `(n + 1) % 3`.
    Next,
}

impl Value {
    pub fn at(self, n: u32) -> u32 {
        match self {
            Self::Literal(value) => value,
            Self::N => n,
            Self::Next => (n + 1) % 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Stop,
    Skip,
    Div,
    Run(Events),
    Chaos(Events),
    Call(usize, Value),

    Prefix(Event),
    /// `c!(value % 2) ->`.
    Output(Value),
    /// `c?n ->`.
    Input,
    /// `c$n ->`.
    Select,
    /// `value != 0 &`.
    Guard(Value),
    Hide(Events),
    Project(Events),
    Rename(Vec<(Event, Event)>),
    Loop,
    /// `prioritise`, the highest events first.
    Prioritise(Vec<Events>),
    /// `prioritisepo`: the events affected, (higher, lower) pairs, and the events level with τ.
    PrioritiseOrder(Events, Vec<(Event, Event)>, Events),
    /// A function that must not change the meaning.
    Transparent(&'static str),
    /// `chase` or `deter`. The reference has no rule for these, since many processes fit their description.
    Unspecified(&'static str),

    /// `if value == 0`.
    If(Value),
    /// The first operand in the specification, and the second in the implementation.
    Either,
    External,
    Internal,
    Sliding,
    Sequence,
    Interrupt,
    SynchronisingChoice(Events),
    SynchronisingInterrupt(Events),
    Exception(Events),
    Interleave,
    Parallel(Events),
    Alphabetised(Vec<Events>),
    Linked(Vec<(Event, Event)>),

    /// An operator over any number of operands, in each of which `n` is its position, modulo 3.
    Replicated(Box<Operator>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Process {
    pub operator: Operator,
    pub operands: Vec<Process>,
}

impl Operator {
    pub fn of(self, operands: impl IntoIterator<Item = Process>) -> Process {
        Process { operator: self, operands: operands.into_iter().collect() }
    }

    pub fn replicated(self) -> Self {
        Self::Replicated(Box::new(self))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Specification,
    Implementation,
}

/// Two processes that differ only at each `Either`. Each is the last definition, with `n` at 0.
#[derive(Clone, PartialEq, Eq)]
pub struct Script {
    pub definitions: Vec<Process>,
}

impl Script {
    pub fn root(&self) -> Process {
        Operator::Call(self.definitions.len() - 1, Value::Literal(0)).of([])
    }

    /// The definitions that one side uses, and all of their operators.
    pub fn parts(&self, side: Side) -> (Vec<usize>, Vec<&Operator>) {
        let last = self.definitions.len() - 1;
        let (mut used, mut operators, mut open) = (vec![last], Vec::new(), vec![&self.definitions[last]]);
        while let Some(process) = open.pop() {
            operators.push(&process.operator);
            match process.operator {
                Operator::Either => open.push(&process.operands[side as usize]),
                Operator::Call(index, _) if !used.contains(&index) => {
                    used.push(index);
                    open.push(&self.definitions[index]);
                }
                _ => open.extend(&process.operands),
            }
        }
        used.sort_unstable();
        (used, operators)
    }
}

//! Method bodies in a small uniform form: an operation, the registers that it reads, the one that it writes.

use smallvec::SmallVec;

use super::Member;

/// A register. A long or a double is named by the first of its pair.
pub(crate) type Register = u32;

pub(crate) struct Body<'p> {
    pub registers: usize,
    /// Where the arguments arrive, `this` first.
    pub parameters: Vec<Register>,
    /// Never empty, and the last instruction never falls through.
    pub code: Vec<Instruction<'p>>,
    /// Lists of handlers, each a caught type (none for any) and a target. The first list is empty.
    pub catches: Vec<Vec<(Option<&'p str>, usize)>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Instruction<'p> {
    pub op: Op<'p>,
    pub result: Option<Register>,
    pub operands: SmallVec<[Register; 4]>,
    /// Where it may jump, as indices into the code.
    pub targets: SmallVec<[usize; 1]>,
    /// An index into the body's lists of handlers.
    pub catches: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op<'p> {
    Move,
    /// A number's bits, sign-extended. Null and false are zero.
    Number(i64),
    /// The text, and the bytes that store it.
    String(&'p str, &'p [u8]),
    Class(&'p str),
    /// `Build.VERSION.SDK_INT`.
    Sdk,
    /// A negation, conversion or three-way comparison, by its Dalvik opcode.
    Convert(u8),
    Binary(Arithmetic, Number),
    InstanceOf(&'p str),
    Cast(&'p str),
    New(&'p str),
    NewArray(&'p str),
    /// A new array of the operands.
    ArrayOf(&'p str),
    Fill(Vec<i64>),
    Length,
    /// Operands: array, index.
    Element,
    /// Operands: array, index, value.
    SetElement,
    /// Operands: the object, unless the field is static.
    Get(&'p Member),
    /// Operands: the object, unless the field is static, then the value.
    Put(&'p Member),
    Call(Dispatch, &'p Member),
    /// A monitor, method handle or call site, described in full.
    Other(String),
    Caught,
    Goto,
    /// Compares two operands, or one with zero.
    If(Comparison),
    /// One key for each target.
    Switch(Vec<i64>),
    Return,
    Throw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dispatch {
    Static,
    Direct,
    Super,
    Virtual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Int,
    Long,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Ushr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Comparison {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Comparison {
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Lt => a < b,
            Self::Ge => a >= b,
            Self::Gt => a > b,
            Self::Le => a <= b,
        }
    }
}

impl Arithmetic {
    /// The result on two constants, as Dalvik computes it, unless that throws.
    pub fn apply(self, number: Number, a: i64, b: i64) -> Option<i64> {
        match number {
            Number::Long => self.on_integers(a, b, 63),
            Number::Int if self == Self::Ushr => Some((a as u32 >> (b & 31)) as i32 as i64),
            Number::Int => self.on_integers(a, b, 31).map(|result| result as i32 as i64),
            Number::Float => {
                let result =
                    self.on_reals(f32::from_bits(a as u32).into(), f32::from_bits(b as u32).into())?;
                Some((result as f32).to_bits() as i32 as i64)
            }
            Number::Double => {
                Some(self.on_reals(f64::from_bits(a as u64), f64::from_bits(b as u64))?.to_bits() as i64)
            }
        }
    }

    fn on_integers(self, a: i64, b: i64, shift_mask: i64) -> Option<i64> {
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << (b & shift_mask),
            Self::Shr => a >> (b & shift_mask),
            Self::Ushr => (a as u64 >> (b & shift_mask)) as i64,
        })
    }

    fn on_reals(self, a: f64, b: f64) -> Option<f64> {
        match self {
            Self::Add => Some(a + b),
            Self::Sub => Some(a - b),
            Self::Mul => Some(a * b),
            Self::Div => Some(a / b),
            _ => None,
        }
    }
}

impl<'p> Instruction<'p> {
    pub fn new(op: Op<'p>, result: Option<Register>, operands: &[Register]) -> Self {
        Self { op, result, operands: operands.into(), targets: SmallVec::new(), catches: 0 }
    }

    pub fn goto(target: usize) -> Self {
        Self { targets: [target].into(), ..Self::new(Op::Goto, None, &[]) }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self.op, Op::Goto | Op::Return | Op::Throw)
    }
}

impl Body<'_> {
    /// For each instruction, whether a jump or a handler leads to it.
    pub fn labels(&self) -> Vec<bool> {
        let mut labels = vec![false; self.code.len()];
        let handlers = self.catches.iter().flatten().map(|(_, target)| target);
        for &target in self.code.iter().flat_map(|instruction| &instruction.targets).chain(handlers) {
            labels[target] = true;
        }
        labels
    }

    /// The methods that the body calls.
    pub fn calls(&self) -> impl Iterator<Item = (Dispatch, &Member)> {
        self.code.iter().filter_map(|instruction| match instruction.op {
            Op::Call(dispatch, member) => Some((dispatch, member)),
            _ => None,
        })
    }
}

//! Random pairs of programs against an interpreter: a pair that is not listed as `changed` must behave alike.

use fastrand::Rng;

use assembler::Source;

use crate::{aeting, strings};

const PAIRS: usize = 1500;
const REGISTERS: usize = 4;
const TESTS: [&str; 6] = ["eq", "ne", "lt", "ge", "gt", "le"];
const OPERATORS: [&str; 6] = ["add", "sub", "mul", "div", "xor", "shl"];

/// Its numbers are registers, but for the last of each kind, which picks a constant, a test, a field or an operator.
#[derive(Clone, Copy)]
enum Op {
    Constant(usize, i32),
    Move(usize, usize),
    Compute([usize; 3], usize),
    /// To the instruction with this index.
    Jump([usize; 2], usize, usize),
    Read(usize, usize),
    Write(usize, usize),
    /// To code that may throw, and that writes the first field.
    Call([usize; 2]),
    Return(usize),
}

#[derive(Clone)]
struct Program {
    code: Vec<Op>,
    /// The instructions that a handler guards, from the first to before the second. The handler returns `v0`.
    guarded: [usize; 2],
}

fn op(random: &mut Rng, length: usize) -> Op {
    let [a, b, c] = [(); 3].map(|()| random.usize(..REGISTERS));
    match random.u8(..12) {
        0 | 1 => Op::Constant(a, random.i32(-1..3)),
        2 => Op::Move(a, b),
        3 | 4 => Op::Compute([a, b, c], random.usize(..OPERATORS.len())),
        5 | 6 => Op::Jump([a, b], random.usize(..length), random.usize(..TESTS.len())),
        7 | 8 => Op::Read(a, random.usize(..2)),
        9 => Op::Write(a, random.usize(..2)),
        _ => Op::Call([a, b]),
    }
}

impl Program {
    fn new(random: &mut Rng) -> Self {
        let length = random.usize(4..12);
        let mut code: Vec<_> = (1..length).map(|_| op(random, length)).collect();
        code.push(Op::Return(random.usize(..REGISTERS)));
        Self { code, guarded: [(); 2].map(|()| random.usize(..length)) }
    }

    /// Two edits, since a single one is a change even if it alters nothing.
    fn edited(&self, random: &mut Rng) -> Self {
        let (mut edited, length) = (self.clone(), self.code.len());
        for _ in 0..2 {
            let at = random.usize(..length - 2);
            match random.u8(..5) {
                0 | 1 => edited.code.swap(at, at + 1),
                2 | 3 => edited.code[at] = op(random, length),
                _ => edited.guarded[at % 2] = at,
            }
        }
        edited
    }

    fn smali(&self, name: usize) -> String {
        let field = |number| format!("Lsample/tiny/Random;->f{number}:I");
        let mut text = format!(".method static m{name}(II)I\n.locals {REGISTERS}\n");
        text += "move v0, p0\nmove v1, p1\nconst v2, 0\nconst v3, 1\n";
        for (at, op) in self.code.iter().enumerate() {
            let line = match *op {
                Op::Constant(a, number) => format!("const v{a}, {number}"),
                Op::Move(a, b) => format!("move v{a}, v{b}"),
                Op::Compute([a, b, c], operator) => format!("{}-int v{a}, v{b}, v{c}", OPERATORS[operator]),
                Op::Jump([a, b], to, test) => format!("nop\nif-{} v{a}, v{b}, :at{to}", TESTS[test]),
                Op::Read(a, number) => format!("sget v{a}, {}", field(number)),
                Op::Write(a, number) => format!("sput v{a}, {}", field(number)),
                Op::Call([a, b]) => format!("invoke-static {{v{b}}}, La/Far;->call(I)I\nmove-result v{a}"),
                Op::Return(a) => format!("return v{a}"),
            };
            text += &format!(":at{at}\n{line}\n");
        }
        if let [from, to] = self.guarded
            && from < to
        {
            text += &format!(".catchall {{:at{from} .. :at{to}}} :caught\n:caught\nreturn v0\n");
        }
        text + ".end method\n"
    }

    /// The arguments of its calls, its fields at the end, and its result if it did not throw. Nothing if it runs on.
    fn run(&self, [first, second]: [i32; 2]) -> Option<(Vec<i32>, [i32; 2], Option<i32>)> {
        let (mut v, mut fields, mut calls, mut at) = ([first, second, 0, 1], [7, second], Vec::new(), 0);
        for _ in 0..200 {
            let (mut next, mut throws) = (at + 1, false);
            match self.code[at] {
                Op::Constant(a, number) => v[a] = number,
                Op::Move(a, b) => v[a] = v[b],
                Op::Compute([_, _, c], 3) if v[c] == 0 => throws = true,
                Op::Compute([a, b, c], operator) => {
                    let shift = |x: i32, y: i32| x.wrapping_shl(y as u32);
                    let all: [fn(i32, i32) -> i32; 6] = [
                        i32::wrapping_add,
                        i32::wrapping_sub,
                        i32::wrapping_mul,
                        i32::wrapping_div,
                        |x, y| x ^ y,
                        shift,
                    ];
                    v[a] = all[operator](v[b], v[c]);
                }
                Op::Jump([a, b], to, test) => {
                    let (x, y) = (v[a], v[b]);
                    next = if [x == y, x != y, x < y, x >= y, x > y, x <= y][test] { to } else { next };
                }
                Op::Read(a, number) => v[a] = fields[number],
                Op::Write(a, number) => fields[number] = v[a],
                Op::Call([a, b]) => {
                    calls.extend([v[b], fields[0], fields[1]]);
                    fields[0] = calls.len() as i32;
                    throws = v[b] == 2;
                    v[a] = if throws { v[a] } else { (v[b] ^ fields[0]) % 3 };
                }
                Op::Return(a) => return Some((calls, fields, Some(v[a]))),
            }
            if throws {
                return Some((
                    calls,
                    fields,
                    (self.guarded[0]..self.guarded[1]).contains(&at).then_some(v[0]),
                ));
            }
            at = next;
        }
        None
    }
}

#[test]
fn programs_that_pass_for_the_same_behave_alike() {
    let mut random = Rng::with_seed(7);
    let pair = |_| {
        let old = Program::new(&mut random);
        [old.edited(&mut random), old]
    };
    let pairs: Vec<_> = (0..PAIRS).map(pair).collect();
    let build = |side: usize| {
        let methods: String = pairs.iter().enumerate().map(|(name, pair)| pair[side].smali(name)).collect();
        let class =
            ".class Lsample/tiny/Random;\n.super Ljava/lang/Object;\n.field static f0:I\n.field static f1:I";
        Source::of_code(&format!("{class}\n{methods}")).build()
    };
    let (Some(old), Some(new)) = (build(0), build(1)) else { return };
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    let changed = strings(&changes["changed"]);
    let numbers = [i32::MIN, -1, 0, 1, 2, 3, i32::MAX];
    for (name, [old, new]) in pairs.iter().enumerate() {
        if !changed.contains(&&*format!("Lsample/tiny/Random;->m{name}(II)I")) {
            for arguments in itertools::iproduct!(numbers, numbers).map(Into::into) {
                assert_eq!(old.run(arguments), new.run(arguments), "{}{}", old.smali(name), new.smali(name));
            }
        }
    }
    assert!(strings(&changes["recompiled"]).len() > PAIRS / 10, "too few proofs to tell");
}

//! From Dalvik's 200-odd opcodes to a [`Body`]. What only the encoding decides is dropped here: pool indices,
//! operand widths, padding, debug information, and the choice between packed and sparse switches.

use ddc_dex::{
    CodeItem,
    annotations::EncodedValue,
    insn::{ArithOp, CmpOp, Insn, InsnKind as Kind, InvokeKind, Payload},
};
use smallvec::SmallVec;

use super::{
    Arithmetic, Body, Comparison, Dex, Dispatch, Flags, Instruction, Member, Number, Op, Program, Register,
};
use crate::android::names::is_resource_class;

const CODE_HEADER_SIZE: usize = 16;
const INVOKE_POLYMORPHIC_RANGE: u8 = 0xfb;

struct Lowering<'p, 'c> {
    program: &'p Program,
    dex: &'p Dex,
    item: &'c CodeItem,
    /// The bytes of the file from the method's first instruction on.
    bytes: &'p [u8],
    /// Until the end, targets are Dalvik addresses.
    code: Vec<Instruction<'p>>,
}

pub(super) fn lower<'p>(
    program: &'p Program,
    dex: &'p Dex,
    method: &Member,
    is_static: bool,
    offset: u32,
) -> Option<Body<'p>> {
    let (item, bytes) =
        (&dex.file.code_at(offset)?, dex.file.raw().get(offset as usize + CODE_HEADER_SIZE..)?);
    let mut lowering = Lowering { program, dex, item, bytes, code: Vec::with_capacity(item.insns.len() + 1) };
    let mut starts = Vec::with_capacity(item.insns.len());
    let mut tries = item.tries.iter().peekable();
    for insn in &item.insns {
        let start = lowering.code.len();
        starts.push(start);
        lowering.add(insn)?;
        while tries.next_if(|range| range.start_addr.saturating_add(range.insn_count) <= insn.pc).is_some() {}
        if let Some(range) = tries.peek().filter(|range| range.start_addr <= insn.pc) {
            let catches = (range.handler_idx < item.handlers.len()).then_some(range.handler_idx + 1)?;
            lowering.code[start..].iter_mut().for_each(|instruction| instruction.catches = catches);
        }
    }
    let mut code = lowering.code;
    code.push(Instruction::new(Op::Throw, None, &[]));

    let index = |address: u32| Some(starts[item.insns.binary_search_by_key(&address, |insn| insn.pc).ok()?]);
    for target in code.iter_mut().flat_map(|instruction| &mut instruction.targets) {
        *target = index(*target as u32)?;
    }
    let mut catches = vec![Vec::new()];
    for handler in &item.handlers {
        let typed =
            handler.catches.iter().map(|&(caught, at)| Some((Some(dex.type_name(caught)?), index(at)?)));
        catches
            .push(typed.chain(handler.catch_all.map(|at| Some((None, index(at)?)))).collect::<Option<_>>()?);
    }

    // One register is added, to hold the literals that Dalvik keeps inside instructions.
    let registers = usize::from(item.registers_size) + 1;
    let incoming: Vec<_> = (item.registers_size.checked_sub(item.ins_size)?..item.registers_size).collect();
    let parameters = arguments(method, is_static, &incoming)?.into_vec();
    let mut used = code.iter().flat_map(|instruction| instruction.operands.iter().chain(&instruction.result));
    used.all(|&register| (register as usize) < registers).then_some(Body {
        registers,
        parameters,
        code,
        catches,
    })
}

/// The registers of a call, less the second halves of longs and doubles.
fn arguments(method: &Member, is_static: bool, registers: &[u16]) -> Option<SmallVec<[Register; 4]>> {
    let mut rest = registers.iter();
    let receiver = (!is_static).then_some("L");
    let next = |parameter| {
        let first = rest.next()?;
        if matches!(parameter, "J" | "D") {
            rest.next()?;
        }
        Some(Register::from(*first))
    };
    receiver.into_iter().chain(method.parameters()).map(next).collect()
}

impl Dex {
    fn type_name(&self, index: u32) -> Option<&str> {
        self.types.get(index as usize).map(|name| &**name)
    }

    fn describe_handle(&self, index: u32) -> Option<String> {
        let handle = self.file.method_handle(index)?;
        let members = if handle.is_field { &self.fields } else { &self.methods };
        Some(format!("{} {}", handle.kind, members.get(handle.target_id as usize)?))
    }

    fn describe_call_site(&self, index: u32) -> Option<String> {
        let site = self.file.call_site(index)?;
        let describe = |value: &EncodedValue| match *value {
            EncodedValue::MethodHandle(index) => self.describe_handle(index),
            EncodedValue::MethodType(index) => Some(self.file.proto_desc(index).to_string()),
            EncodedValue::String(index) => Some(self.file.string(index).into()),
            EncodedValue::Type(index) => self.type_name(index).map(Into::into),
            _ => Some(format!("{value:?}")),
        };
        let linked: Vec<_> = site.linker_args.iter().map(describe).collect::<Option<_>>()?;
        let (name, prototype) = (self.file.string(site.name_idx), self.file.proto_desc(site.proto_idx));
        Some(format!("{} {name}{prototype} {linked:?}", self.describe_handle(site.bootstrap_handle)?))
    }
}

impl<'p> Lowering<'p, '_> {
    fn push(&mut self, op: Op<'p>, result: Option<u16>, operands: &[u16]) {
        let mut instruction = Instruction::new(op, result.map(Into::into), &[]);
        instruction.operands.extend(operands.iter().map(|&register| Register::from(register)));
        self.code.push(instruction);
    }

    fn jump(&mut self, op: Op<'p>, operands: &[u16], targets: &[u32]) -> Option<()> {
        self.push(op, None, operands);
        self.code.last_mut()?.targets.extend(targets.iter().map(|&target| target as usize));
        Some(())
    }

    fn add(&mut self, insn: &Insn) -> Option<()> {
        let dex = self.dex;
        let field = |index: u32| dex.fields.get(index as usize);
        match insn.kind {
            Kind::Nop => {}
            Kind::Move { dst, src } => self.push(Op::Move, Some(dst), &[src]),
            Kind::MoveResult { dst } => self.code.last_mut()?.result = Some(dst.into()),
            Kind::MoveException { dst } => self.push(Op::Caught, Some(dst), &[]),
            Kind::ReturnVoid => self.push(Op::Return, None, &[]),
            Kind::Return { src } => self.push(Op::Return, None, &[src]),
            Kind::Throw { reg } => self.push(Op::Throw, None, &[reg]),
            Kind::Const { dst, val, .. } => self.push(Op::Number(val), Some(dst), &[]),
            Kind::ConstClass { dst, type_idx } => {
                self.push(Op::Class(dex.type_name(type_idx)?), Some(dst), &[])
            }
            Kind::ConstString { dst, str_idx } => {
                self.push(Op::String(dex.file.string(str_idx), dex.stored_string(str_idx)?), Some(dst), &[]);
            }
            Kind::ConstMethodHandle { dst, handle_idx } => {
                self.push(Op::Other(dex.describe_handle(handle_idx)?), Some(dst), &[]);
            }
            Kind::ConstMethodType { dst, proto_idx } => {
                self.push(Op::Other(dex.file.proto_desc(proto_idx).to_string()), Some(dst), &[]);
            }
            Kind::MonitorEnter { reg } => self.push(Op::Other("monitor-enter".into()), None, &[reg]),
            Kind::MonitorExit { reg } => self.push(Op::Other("monitor-exit".into()), None, &[reg]),
            Kind::CheckCast { reg, type_idx } => self.push(Op::Cast(dex.type_name(type_idx)?), None, &[reg]),
            Kind::InstanceOf { dst, src, type_idx } => {
                self.push(Op::InstanceOf(dex.type_name(type_idx)?), Some(dst), &[src]);
            }
            Kind::NewInstance { dst, type_idx } => {
                self.push(Op::New(dex.type_name(type_idx)?), Some(dst), &[])
            }
            Kind::NewArray { dst, size, type_idx } => {
                self.push(Op::NewArray(dex.type_name(type_idx)?), Some(dst), &[size]);
            }
            Kind::FilledNewArray { ref regs, type_idx } => {
                self.push(Op::ArrayOf(dex.type_name(type_idx)?), None, regs);
            }
            Kind::FillArrayData { reg, payload_pc } => {
                self.push(Op::Fill(self.data(payload_pc)?), None, &[reg])
            }
            Kind::ArrayLength { dst, src } => self.push(Op::Length, Some(dst), &[src]),
            Kind::AGet { dst, array, index, .. } => self.push(Op::Element, Some(dst), &[array, index]),
            Kind::APut { value, array, index, .. } => self.push(Op::SetElement, None, &[array, index, value]),
            Kind::IGet { dst, obj, field_idx } => self.push(Op::Get(field(field_idx)?), Some(dst), &[obj]),
            Kind::IPut { value, obj, field_idx } => {
                self.push(Op::Put(field(field_idx)?), None, &[obj, value])
            }
            Kind::SGet { dst, field_idx } => self.push(self.read_static(field(field_idx)?), Some(dst), &[]),
            Kind::SPut { value, field_idx } => self.push(Op::Put(field(field_idx)?), None, &[value]),
            // The parser takes this instruction's prototype for its first register, which is in the third code unit.
            Kind::Invoke { kind, ref regs, method_idx } if insn.op == INVOKE_POLYMORPHIC_RANGE => {
                let first = u16::from_le_bytes(*self.bytes.get(2 * insn.pc as usize + 4..)?.first_chunk()?);
                let registers: Vec<_> = (first..=u16::MAX).take(regs.len()).collect();
                self.call(kind, dex.methods.get(method_idx as usize)?, &registers)?;
            }
            Kind::Invoke { kind, ref regs, method_idx } => {
                self.call(kind, dex.methods.get(method_idx as usize)?, regs)?;
            }
            Kind::InvokeCustom { call_site_idx, ref regs } => {
                self.push(Op::Other(dex.describe_call_site(call_site_idx)?), None, regs);
            }
            Kind::Un { dst, src, .. } => self.push(Op::Convert(insn.op), Some(dst), &[src]),
            Kind::Cmp { dst, a, b, .. } => self.push(Op::Convert(insn.op), Some(dst), &[a, b]),
            Kind::Bin { op, dst, a, b, ty } => self.push(binary(op, ty), Some(dst), &[a, b]),
            Kind::BinLit { op, dst, a, lit, rsub } => {
                let literal = self.item.registers_size;
                self.push(Op::Number(lit.into()), Some(literal), &[]);
                self.push(binary(op, 'I'), Some(dst), &if rsub { [literal, a] } else { [a, literal] });
            }
            Kind::Goto { target } => self.jump(Op::Goto, &[], &[target])?,
            Kind::If { op, a, b, z, target } => {
                self.jump(Op::If(comparison(op)), &[a, b][..if z { 1 } else { 2 }], &[target])?;
            }
            Kind::PackedSwitch { reg, payload_pc } | Kind::SparseSwitch { reg, payload_pc } => {
                self.switch(insn, reg, payload_pc)?;
            }
            Kind::Unknown => return None,
        }
        Some(())
    }

    /// Reads a static field, or names its value where another compiler would have put that in its place.
    fn read_static(&self, access: &'p Member) -> Op<'p> {
        let primitive = match (&*access.name, access.class.strip_prefix("Ljava/lang/")) {
            ("SDK_INT", _) if &*access.class == "Landroid/os/Build$VERSION;" => return Op::Sdk,
            ("TYPE", Some("Long;")) => Some("J"),
            ("TYPE", Some("Boolean;")) => Some("Z"),
            ("TYPE", Some(boxed)) => boxed.get(..1),
            _ => None,
        };
        let constant = || {
            let field = self.program.field(access)?;
            let fixed = field.flags.has(Flags::FINAL) || is_resource_class(&field.member.class);
            self.program.initial(field).filter(|_| fixed)
        };
        primitive.map(Op::Class).or_else(constant).unwrap_or(Op::Get(access))
    }

    fn call(&mut self, kind: InvokeKind, method: &'p Member, registers: &[u16]) -> Option<()> {
        let dispatch = match kind {
            InvokeKind::Static => Dispatch::Static,
            InvokeKind::Direct => Dispatch::Direct,
            InvokeKind::Super => Dispatch::Super,
            InvokeKind::Virtual | InvokeKind::Interface => Dispatch::Virtual,
            InvokeKind::Polymorphic => {
                self.push(Op::Other(method.to_string()), None, registers);
                return Some(());
            }
        };
        let operands = arguments(method, dispatch == Dispatch::Static, registers)?;
        self.code.push(Instruction::new(Op::Call(dispatch, method), None, &operands));
        Some(())
    }

    fn switch(&mut self, insn: &Insn, register: u16, payload: u32) -> Option<()> {
        let cases: Vec<(i64, i32)> = match self.item.payloads.get(&payload)? {
            Payload::Packed { first_key, targets } => {
                (i64::from(*first_key)..).zip(targets.iter().copied()).collect()
            }
            Payload::Sparse { pairs } => pairs.iter().map(|&(key, offset)| (key.into(), offset)).collect(),
            Payload::ArrayData { .. } => return None,
        };
        // A packed switch fills its gaps with jumps to the next instruction.
        let (keys, targets): (Vec<_>, Vec<_>) = (cases.into_iter())
            .filter(|&(_, offset)| offset != insn.size as i32)
            .map(|(key, offset)| (key, insn.pc.wrapping_add_signed(offset)))
            .unzip();
        self.jump(Op::Switch(keys), &[register], &targets)
    }

    fn data(&self, payload: u32) -> Option<Vec<i64>> {
        let Payload::ArrayData { elem_width: width @ 1..=8, data, .. } = self.item.payloads.get(&payload)?
        else {
            return None;
        };
        let width = usize::from(*width);
        let element = |bytes: &[u8]| {
            let mut high = [0; 8];
            high[8 - width..].copy_from_slice(bytes);
            i64::from_le_bytes(high) >> (64 - 8 * width)
        };
        Some(data.chunks_exact(width).map(element).collect())
    }
}

fn binary(op: ArithOp, letter: char) -> Op<'static> {
    let arithmetic = match op {
        ArithOp::Add => Arithmetic::Add,
        ArithOp::Sub => Arithmetic::Sub,
        ArithOp::Mul => Arithmetic::Mul,
        ArithOp::Div => Arithmetic::Div,
        ArithOp::Rem => Arithmetic::Rem,
        ArithOp::And => Arithmetic::And,
        ArithOp::Or => Arithmetic::Or,
        ArithOp::Xor => Arithmetic::Xor,
        ArithOp::Shl => Arithmetic::Shl,
        ArithOp::Shr => Arithmetic::Shr,
        ArithOp::Ushr => Arithmetic::Ushr,
    };
    let number = match letter {
        'J' => Number::Long,
        'F' => Number::Float,
        'D' => Number::Double,
        _ => Number::Int,
    };
    Op::Binary(arithmetic, number)
}

fn comparison(op: CmpOp) -> Comparison {
    match op {
        CmpOp::Eq => Comparison::Eq,
        CmpOp::Ne => Comparison::Ne,
        CmpOp::Lt => Comparison::Lt,
        CmpOp::Ge => Comparison::Ge,
        CmpOp::Gt => Comparison::Gt,
        CmpOp::Le => Comparison::Le,
    }
}

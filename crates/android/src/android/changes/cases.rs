//! A switch on an enum holds only the numbers 1, 2, 3…, and a table in a class of the compiler's says which constant
//! each stands for. So an edit to a case label may leave the method's own code as it was.

use crate::android::dex::{Body, Member, Op, Program};

/// Whether a number that the new body uses now stands for another constant.
pub(super) fn are_relabelled(programs: [&Program; 2], bodies: &[Body; 2]) -> bool {
    let uses = |number: i64| {
        bodies[1].code.iter().any(|instruction| match &instruction.op {
            Op::Switch(keys) => keys.contains(&number),
            op => *op == Op::Number(number),
        })
    };
    tables(&bodies[0]).zip(tables(&bodies[1])).any(|(old, new)| {
        let (Some(old), Some(new)) = (constants(programs[0], old), constants(programs[1], new)) else {
            return false;
        };
        (0..old.len().max(new.len())).any(|at| old.get(at) != new.get(at) && uses(at as i64 + 1))
    })
}

/// The tables that a body reads, by the names that javac and kotlinc give them.
fn tables<'p>(body: &Body<'p>) -> impl Iterator<Item = &'p Member> {
    let is_table = |name: &str| name.starts_with("$SwitchMap$") || name.starts_with("$EnumSwitchMapping$");
    body.code.iter().filter_map(move |instruction| match instruction.op {
        Op::Get(field) if is_table(&field.name) => Some(field),
        _ => None,
    })
}

/// The names of a table's constants. Its initialiser makes one array after another, and numbers the constants of
/// each in the order that it reads them.
fn constants<'p>(program: &'p Program, table: &Member) -> Option<Vec<&'p str>> {
    let initialiser = program.body(program.declared(&table.class, "<clinit>", "()V")?)?;
    let mut parts = initialiser.code.split(|instruction| matches!(instruction.op, Op::NewArray(_)));
    let own = parts.find(|part| part.iter().any(|instruction| instruction.op == Op::Put(table)))?;
    let names = own.iter().filter_map(|instruction| match instruction.op {
        Op::Get(field) if field.class == field.signature => Some(&*field.name),
        _ => None,
    });
    Some(names.collect())
}

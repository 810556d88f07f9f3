//! Recognises data binding, and gives each field of a binding class the name of its view's id, as it has in the source.
//!
//! A binding's implementation has a table from ids to places in an array of views. It takes the views out of that array
//! and passes them to the constructor that fills the fields.

use rustc_hash::FxHashMap;

use super::{Names, Resources, VIEW};
use crate::android::dex::{Class, Dispatch, Flags, MethodId, Op, Register};

const TABLE: &str = "Landroid/util/SparseIntArray;";

/// Views are passed on through at most this many constructors.
const DEPTH_LIMIT: usize = 2;

/// What a register is known to hold.
#[derive(Clone, Copy)]
enum Held {
    Number(i64),
    /// The view with this id.
    View(u32),
}

/// For each implementation, the id of the view at each place of its array.
type Tables<'p> = FxHashMap<&'p str, FxHashMap<i64, u32>>;

impl<'p> Names<'p> {
    pub(super) fn bindings(&mut self, resources: &Resources) -> Option<()> {
        let program = self.program;
        let mappers: Vec<_> =
            program.classes().filter(|class| class.name.ends_with("/DataBinderMapperImpl;")).collect();
        let mut methods = mappers.iter().flat_map(|mapper| self.methods(mapper));
        let (bind, _) = methods.find(|(method, _)| method.signature.contains(&format!("{VIEW}I)")))?;
        let base = program.class(bind.result())?;
        self.name_class(base, "Landroidx/databinding/ViewDataBinding;");
        self.name_view(base, "mRoot");
        self.name_method(base, "inflateInternal", |it, flags| {
            flags.has(Flags::STATIC) && it.signature.contains("Landroid/view/LayoutInflater;")
        });

        let is_binding = |class: &&Class| program.lineage(&class.name).skip(1).any(|it| it == &*base.name);
        let bindings: Vec<_> = program.classes().filter(is_binding).collect();
        let tables = bindings.iter().filter_map(|class| Some((&*class.name, self.table(class)?))).collect();
        for method in mappers.iter().chain(&bindings).flat_map(|class| class.methods()) {
            self.name_fields(method, &[], &tables, resources, 0);
        }
        Some(())
    }

    fn table(&self, class: &Class) -> Option<FxHashMap<i64, u32>> {
        let body = self.program.body(self.program.declared(&class.name, "<clinit>", "()V")?)?;
        let (mut numbers, mut table) = (FxHashMap::default(), FxHashMap::default());
        for instruction in body.code {
            match (instruction.op, &instruction.operands[..]) {
                (Op::Number(number), _) => _ = numbers.insert(instruction.result?, number),
                (Op::Call(_, call), [_, id, place]) if &*call.class == TABLE => {
                    table.insert(*numbers.get(place)?, *numbers.get(id)? as u32);
                }
                _ => {}
            }
        }
        Some(table)
    }

    /// Reads a method from top to bottom, which is enough for generated code, and names the fields that get views.
    fn name_fields(
        &mut self,
        method: MethodId,
        given: &[Option<Held>],
        tables: &Tables,
        resources: &Resources,
        depth: usize,
    ) {
        let program = self.program;
        let Some(body) = program.body(method) else { return };
        let mut held: FxHashMap<Register, Option<Held>> =
            body.parameters.iter().copied().zip(given.iter().copied()).collect();
        let mut table = tables.get(&*program.member(method).class);
        for instruction in &body.code {
            let operands: Vec<_> =
                instruction.operands.iter().map(|it| held.get(it).copied().flatten()).collect();
            let mut result = None;
            match (&instruction.op, &operands[..]) {
                (&Op::Number(number), _) => result = Some(Held::Number(number)),
                (Op::Move, &[value]) => result = value,
                (Op::Get(field), []) if &*field.signature == TABLE => table = tables.get(&*field.class),
                (Op::Element, &[_, Some(Held::Number(place))]) => {
                    result = table.and_then(|table| table.get(&place)).copied().map(Held::View);
                }
                (Op::Put(field), &[_, Some(Held::View(id))]) => {
                    if let Some((field, name)) = program.field(field).zip(resources.own_name(id)) {
                        self.name_member(&field.member, name.trim_start_matches("id/"));
                    }
                }
                (Op::Call(Dispatch::Direct, call), _)
                    if depth < DEPTH_LIMIT && operands.iter().any(|it| matches!(it, Some(Held::View(_)))) =>
                {
                    if let Some(constructor) = program.resolve(call) {
                        self.name_fields(constructor, &operands, tables, resources, depth + 1);
                    }
                }
                _ => {}
            }
            held.extend(instruction.result.map(|register| (register, result)));
        }
    }
}

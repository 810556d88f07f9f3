//! One build as a graph of the things to be paired, each described without the names that R8 chose.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::android::{
    changes::symbols::{StandIn, Symbols, Token, token},
    dex::{Class, Dispatch, Field, Flags, Member, MethodId, Op, Program},
    names::{is_renamed_class, is_renamed_member},
};

#[derive(Clone, Copy)]
pub(super) enum Item<'p> {
    Class(&'p Class),
    Field(&'p Field),
    Method(MethodId),
    /// The name that a method shares with those that override it.
    Selector(MethodId),
}

/// Units refer to each other by their indices. A place that holds nothing renamed has no index.
pub(super) struct Unit<'p> {
    pub item: Item<'p>,
    /// Its declaration.
    pub label: Token,
    /// A method's operations, if it has code.
    pub shape: Option<Token>,
    /// The class that declares it.
    pub owner: Option<usize>,
    /// What its declaration names.
    pub context: Vec<Option<usize>>,
    /// What its code names, in order.
    pub uses: Vec<Option<usize>>,
    /// Whether it is a method that calls name directly, and not through a selector or a name from the source.
    pub is_movable: bool,
}

pub(super) struct Build<'p> {
    pub units: Vec<Unit<'p>>,
    /// The unit that each renamed field or method stands for, however an instruction spells it.
    pub members: FxHashMap<&'p Member, usize>,
}

struct Index<'p> {
    program: &'p Program,
    items: Vec<Item<'p>>,
    classes: FxHashMap<&'p str, usize>,
    methods: FxHashMap<MethodId, usize>,
    members: FxHashMap<&'p Member, usize>,
}

/// Reads a build. Afterwards every renamed thing has one and the same stand-in in `symbols`.
pub(super) fn read<'p>(symbols: &mut Symbols<'p>) -> Build<'p> {
    let index = Index::new(&symbols.apk.program);
    symbols.classes.extend(index.classes.keys().map(|&class| (class, 0)));
    symbols.members.extend(index.members.keys().map(|&member| (member, StandIn::default())));
    let units = index.items.par_iter().map(|&item| index.unit(item, symbols)).collect();
    Build { units, members: index.members }
}

/// The highest declaration of the method that this one overrides, or else the method itself.
fn overridden(program: &Program, method: MethodId) -> MethodId {
    let is_virtual =
        |&method: &MethodId| ![Flags::STATIC, Flags::PRIVATE].iter().any(|&it| program.flags(method).has(it));
    let member = program.member(method);
    if !is_virtual(&method) || &*member.name == "<init>" {
        return method;
    }
    program.declarations(member).filter(is_virtual).last().unwrap_or(method)
}

impl<'p> Index<'p> {
    fn new(program: &'p Program) -> Self {
        let (items, classes, methods, members) = Default::default();
        let mut index = Self { program, items, classes, methods, members };
        // R8 hands out names in the order of the source's, so this order is much the same in both builds.
        let classes = program.classes().sorted_by_key(|class| (class.name.len(), &class.name)).collect_vec();
        let mut renamed = Vec::new();
        for class in classes {
            let is_renamed = is_renamed_class(&class.name);
            if is_renamed {
                let unit = index.add(Item::Class(class));
                index.classes.insert(&class.name, unit);
            }
            for field in program.fields(class).iter().filter(|field| is_renamed_member(&field.member.name)) {
                let unit = index.add(Item::Field(field));
                index.members.insert(&field.member, unit);
            }
            for method in class.methods() {
                let (unit, name) = (index.add(Item::Method(method)), &*program.member(method).name);
                index.methods.insert(method, unit);
                if is_renamed_member(name) || is_renamed && name == "<init>" {
                    renamed.push((method, overridden(program, method)));
                }
            }
        }
        index.add_selectors(&renamed);
        index.add_inherited();
        index
    }

    fn add(&mut self, item: Item<'p>) -> usize {
        self.items.push(item);
        self.items.len() - 1
    }

    /// Gives a unit to the name of each renamed method, which comes with the method that it overrides.
    fn add_selectors(&mut self, renamed: &[(MethodId, MethodId)]) {
        let shared: FxHashSet<_> = renamed.iter().filter(|(own, top)| own != top).map(|it| it.1).collect();
        let mut selectors = FxHashMap::default();
        for &(method, top) in renamed {
            let unit = match shared.contains(&top) || !self.program.has_code(top) {
                true => *selectors.entry(top).or_insert_with(|| self.add(Item::Selector(top))),
                false => self.methods[&method],
            };
            self.members.insert(self.program.member(method), unit);
        }
    }

    /// Adds the members that instructions reach through a subclass.
    fn add_inherited(&mut self) {
        let program = self.program;
        for member in program.references().chain(program.field_references()) {
            if is_renamed_member(&member.name) && !self.members.contains_key(member) {
                let declared = match member.signature.starts_with('(') {
                    true => program.declarations(member).next().map(|method| program.member(method)),
                    false => program.field(member).map(|field| &field.member),
                };
                let unit = declared.and_then(|declared| self.members.get(declared)).copied();
                self.members.extend(unit.map(|unit| (member, unit)));
            }
        }
    }

    fn class(&self, descriptor: &str) -> Option<usize> {
        self.classes.get(descriptor.trim_start_matches('[')).copied()
    }

    fn unit(&self, item: Item<'p>, symbols: &Symbols<'p>) -> Unit<'p> {
        let (context, uses) = Default::default();
        let bare = Unit { item, label: 0, shape: None, owner: None, context, uses, is_movable: false };
        match item {
            Item::Class(class) => Unit {
                label: token(class.supertypes.iter().map(|parent| symbols.class(parent)).collect_vec()),
                context: class.supertypes.iter().map(|parent| self.class(parent)).collect(),
                ..bare
            },
            Item::Field(Field { member, flags, .. }) => {
                let (owner, is_static) = (self.class(&member.class), flags.has(Flags::STATIC));
                Unit {
                    label: token((symbols.class(&member.class), symbols.class(&member.signature), is_static)),
                    owner,
                    context: vec![owner.filter(|_| !is_static), self.class(&member.signature)],
                    ..bare
                }
            }
            Item::Selector(method) => {
                let member = self.program.member(method);
                Unit { label: symbols.prototype(member), owner: self.class(&member.class), ..bare }
            }
            Item::Method(method) => self.method(method, symbols, bare),
        }
    }

    fn method(&self, method: MethodId, symbols: &Symbols<'p>, bare: Unit<'p>) -> Unit<'p> {
        let (member, flags) = (self.program.member(method), self.program.flags(method));
        let (owner, name) = (self.class(&member.class), self.members.get(member).copied());
        let is_movable = name == Some(self.methods[&method]);
        // R8 gathers static methods in whichever class it likes, so they say nothing of their class.
        let is_gathered = is_movable && flags.has(Flags::STATIC);
        let class = (!is_gathered).then(|| symbols.class(&member.class));
        let label = token((class, symbols.selector(method), symbols.prototype(member), flags.behaviour()));
        let parameters = symbols.parameters(member).into_iter().map(|(_, descriptor)| descriptor);
        let types = parameters.chain([member.result()]).map(|descriptor| self.class(descriptor));
        let context = [owner.filter(|_| !is_gathered), name.filter(|_| !is_movable)].into_iter().chain(types);
        let unit = Unit { label, owner, context: context.collect(), is_movable, ..bare };

        let Some(body) = symbols.body(method) else { return unit };
        // Casts come and go as R8 merges other classes, and moves as it allots other registers.
        let is_telling = |op: &&Op| match op {
            Op::Cast(class) => self.class(class).is_none(),
            op => **op != Op::Move,
        };
        let ops = body.code.iter().map(|instruction| &instruction.op).filter(is_telling).collect_vec();
        Unit {
            shape: Some(token(ops.iter().map(|op| symbols.op(op)).collect_vec())),
            uses: ops.iter().filter_map(|op| self.used(op)).collect(),
            ..unit
        }
    }

    /// The place in a method's `uses` that an operation takes, if it names anything.
    fn used(&self, op: &Op<'p>) -> Option<Option<usize>> {
        let named = |member: &Member| self.members.get(member).copied();
        Some(match *op {
            Op::Class(class)
            | Op::InstanceOf(class)
            | Op::New(class)
            | Op::NewArray(class)
            | Op::ArrayOf(class) => self.class(class),
            Op::Get(field) | Op::Put(field) => named(field).or_else(|| self.class(&field.class)),
            Op::Call(Dispatch::Virtual, call) => named(call),
            Op::Call(_, call) => named(call).or_else(|| Some(self.methods[&self.program.resolve(call)?])),
            _ => return None,
        })
    }
}

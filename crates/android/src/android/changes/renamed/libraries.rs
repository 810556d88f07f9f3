//! Tells a library's renamed code from the app's. Some classes of a library keep their names, and since a library
//! cannot name the app's code, what those classes call and construct is the library's too.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::android::{
    Scope,
    dex::{Class, Dispatch, Flags, MethodId, Op, Program},
    names::{is_renamed_class, library},
};

/// What a method calls without virtual dispatch, and the classes of which it gets an instance, by constructing one or
/// from a static field.
#[derive(Default)]
struct Uses<'p> {
    calls: Vec<MethodId>,
    constructs: Vec<&'p str>,
    /// Whether it names a class of the app that kept its name, as it does when R8 has inlined the app's code.
    names_the_app: bool,
}

impl<'p> Uses<'p> {
    fn of(program: &'p Program, method: MethodId, scope: &Scope) -> Self {
        let is_the_apps =
            |class: &str| !is_renamed_class(class) && program.class(class).is_some() && scope.contains(class);
        let mut uses = Self { names_the_app: is_the_apps(&program.member(method).class), ..Self::default() };
        for instruction in program.body(method).into_iter().flat_map(|body| body.code) {
            let class = match instruction.op {
                Op::Call(dispatch, call) => {
                    uses.calls
                        .extend((dispatch != Dispatch::Virtual).then(|| program.resolve(call)).flatten());
                    &*call.class
                }
                Op::New(class) => {
                    uses.constructs.push(class);
                    class
                }
                Op::Get(field) if instruction.operands.is_empty() => {
                    uses.constructs.push(&field.class);
                    &field.class
                }
                Op::Get(field) | Op::Put(field) => &field.class,
                _ => continue,
            };
            uses.names_the_app |= is_the_apps(class);
        }
        if runs_with_instances(program, method) {
            uses.constructs.retain(|&class| class != &*program.member(method).class);
        }
        uses
    }
}

/// Whether a method belongs to its class, unlike the static ones that R8 gathers from anywhere.
fn runs_with_instances(program: &Program, method: MethodId) -> bool {
    !program.flags(method).has(Flags::STATIC) || &*program.member(method).name == "<clinit>"
}

/// Methods of libraries, each with the known library that it was reached from.
type Found = FxHashMap<MethodId, &'static str>;

/// A package is a library's if one in this many of its methods is.
const SHARE_OF_PACKAGE: usize = 4;
/// A package with more than one in this many of the app's methods is where R8 has put the classes of all others.
const SHARE_OF_APP: usize = 8;

/// The methods of a build that belong to libraries.
pub(in crate::android::changes) struct Libraries {
    pub all: Found,
    /// Those that came with a library that the old build lacks.
    pub new: Found,
}

struct UseGraph<'p> {
    program: &'p Program,
    uses: FxHashMap<MethodId, Uses<'p>>,
}

impl Libraries {
    pub fn find(program: &Program, scope: &Scope, is_new: impl Fn(MethodId) -> bool) -> Self {
        let (graph, mut roots) = (UseGraph::new(program, scope), kept_methods(program));
        let all = graph.follow(roots.clone(), |_| true);
        roots.extend(graph.neighbours(&graph.follow(roots.clone(), &is_new)));
        Self { all, new: graph.follow(roots, is_new) }
    }
}

/// The methods of a build that belong to libraries, given some renamed ones that are `known` to.
pub(crate) fn library_methods(
    program: &Program,
    scope: &Scope,
    known: impl Iterator<Item = MethodId>,
) -> FxHashSet<MethodId> {
    let roots = kept_methods(program).into_iter().chain(known.map(|method| (method, "")));
    UseGraph::new(program, scope).follow(roots.collect(), |_| true).into_keys().collect()
}

/// The methods of the libraries' classes that kept their names.
fn kept_methods(program: &Program) -> Vec<(MethodId, &'static str)> {
    let kept = program.classes().filter(|class| !is_renamed_class(&class.name));
    let kept = kept.filter_map(|class| Some((class, library(&class.name)?)));
    kept.flat_map(|(class, name)| class.methods().map(move |it| (it, name))).collect()
}

/// Whether R8 may have merged several classes into this one, which it then tells apart by a synthetic number.
fn is_merged(program: &Program, class: &Class) -> bool {
    program
        .fields(class)
        .iter()
        .any(|field| field.flags.has(Flags::SYNTHETIC) && &*field.member.signature == "I")
}

impl<'p> UseGraph<'p> {
    fn new(program: &'p Program, scope: &Scope) -> Self {
        let methods = program.classes().flat_map(|class| class.methods()).collect_vec();
        Self { program, uses: methods.par_iter().map(|&it| (it, Uses::of(program, it, scope))).collect() }
    }

    /// The roots and what they use, as far as `accepts` allows. A class's own methods count only when nothing but
    /// libraries gets an instance of it, since R8 merges the app's lambdas and small classes with those of libraries.
    fn follow(
        &self,
        mut waiting: Vec<(MethodId, &'static str)>,
        accepts: impl Fn(MethodId) -> bool,
    ) -> Found {
        let program = self.program;
        let mut sites = self.uses.values().flat_map(|uses| uses.constructs.iter().copied()).counts();
        let (mut found, mut constructed) = (Found::default(), FxHashSet::default());
        while let Some((method, name)) = waiting.pop() {
            let uses = &self.uses[&method];
            if uses.names_the_app || !accepts(method) || found.contains_key(&method) {
                continue;
            }
            found.insert(method, name);
            waiting.extend(uses.calls.iter().map(|&callee| (callee, name)));
            for &class in &uses.constructs {
                sites.entry(class).and_modify(|others| *others -= 1);
                let lineage = program.lineage(class).take_while(|_| sites[class] == 0);
                let classes = lineage.filter(|&it| constructed.insert(it)).filter_map(|it| program.class(it));
                let own = classes.flat_map(Class::methods).filter(|&it| runs_with_instances(program, it));
                waiting.extend(own.map(|method| (method, name)));
            }
        }
        found
    }

    /// The methods of the unmerged classes in the packages of libraries. R8 renames a package as a whole.
    fn neighbours(&self, found: &Found) -> Vec<(MethodId, &'static str)> {
        let program = self.program;
        let packages =
            program.classes().into_group_map_by(|class| class.name.rsplit_once('/').map(|it| it.0));
        let mut neighbours = Vec::new();
        for (_, classes) in packages.into_iter().sorted_by_key(|(name, _)| *name) {
            let methods = classes.iter().flat_map(|class| class.methods()).collect_vec();
            let known = methods.iter().filter_map(|method| found.get(method).copied()).collect_vec();
            if let Some(&name) = known.first()
                && known.len() * SHARE_OF_PACKAGE >= methods.len()
                && methods.len() * SHARE_OF_APP <= self.uses.len()
            {
                let unmerged = classes.into_iter().filter(|class| !is_merged(program, class));
                let own = unmerged.flat_map(Class::methods).filter(|&it| runs_with_instances(program, it));
                neighbours.extend(own.map(|method| (method, name)));
            }
        }
        neighbours
    }
}

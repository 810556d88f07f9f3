//! Recognises, in a build that R8 has renamed, the classes of AndroidX that screens are made of. They are told by what
//! R8 cannot rename: the types and methods of Android that they use, and their messages.
//!
//! The result is a mapping for those classes alone. It lets the analysis treat them as it does in any other build.

mod binding;
mod fragment;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::resources::Resources;
use crate::android::{
    Mapping,
    dex::{Class, Flags, Member, Program},
    names::{is_library, is_renamed_class, is_renamed_member},
};

const VIEW: &str = "Landroid/view/View;";
const ACTIVITY: &str = "Landroid/app/Activity;";
const DIALOG: &str = "Landroid/app/Dialog;";

/// The libraries' activities and dialogs: the class of Android's that each descends from, and methods that it overrides
/// and that an app hardly ever does.
#[rustfmt::skip]
const BASES: &[(&str, &[&str])] = &[
    (ACTIVITY, &["reportFullyDrawn"]), // ComponentActivity
    (ACTIVITY, &["onStateNotSaved"]), // FragmentActivity
    (ACTIVITY, &["onContentChanged", "onTitleChanged"]), // AppCompatActivity
    (DIALOG, &["onBackPressed", "onSaveInstanceState"]), // ComponentDialog
    (DIALOG, &["invalidateOptionsMenu", "dispatchKeyEvent"]), // AppCompatDialog
    (DIALOG, &["onKeyDown", "onKeyUp", "setTitle"]), // AlertDialog
    (DIALOG, &["setCancelable", "setCanceledOnTouchOutside"]), // BottomSheetDialog
];

/// The names that have been found.
struct Names<'p> {
    program: &'p Program,
    classes: FxHashMap<&'p str, String>,
    members: Vec<(&'p Member, String)>,
}

/// The names that can be recognised, if any can.
pub(super) fn names(program: &Program, resources: &Resources) -> Option<Mapping> {
    let mut names = Names { program, classes: FxHashMap::default(), members: Vec::new() };
    names.fragments();
    names.adapters();
    names.bindings(resources);
    names.bases();
    let Names { classes, members, .. } = names;
    (!classes.is_empty() || !members.is_empty()).then(|| Mapping::partial(classes, members))
}

impl<'p> Names<'p> {
    fn name_class(&mut self, class: &'p Class, name: &str) {
        let is_taken = self.program.class(name).is_some() || self.classes.values().any(|given| given == name);
        if is_renamed_class(&class.name) && !is_taken {
            self.classes.entry(&class.name).or_insert_with(|| name.into());
        }
    }

    fn name_member(&mut self, member: &'p Member, name: &str) {
        if is_renamed_member(&member.name) {
            self.members.push((member, name.into()));
        }
    }

    fn methods(&self, class: &'p Class) -> impl Iterator<Item = (&'p Member, Flags)> + use<'p> {
        let program = self.program;
        class.methods().map(move |method| (program.member(method), program.flags(method)))
    }

    /// Names the method of a class that passes a test, if just one does.
    fn name_method(
        &mut self,
        class: &'p Class,
        name: &str,
        test: impl Fn(&Member, Flags) -> bool,
    ) -> Option<&'p Member> {
        let renamed = self.methods(class).filter(|(method, _)| is_renamed_member(&method.name));
        let (method, _) = renamed.filter(|&(method, flags)| test(method, flags)).exactly_one().ok()?;
        self.name_member(method, name);
        Some(method)
    }

    /// Names the one final field of a class that holds a view.
    fn name_view(&mut self, class: &'p Class, name: &str) {
        let fields = self.program.fields(class).iter();
        if let Ok(field) =
            fields.filter(|it| it.flags.has(Flags::FINAL) && &*it.member.signature == VIEW).exactly_one()
        {
            self.name_member(&field.member, name);
        }
    }

    /// A recycler view is named in layouts, so it keeps its name and those of its setters.
    fn adapters(&mut self) -> Option<()> {
        let list = self.program.class("Landroidx/recyclerview/widget/RecyclerView;")?;
        let (setter, _) = self.methods(list).find(|(method, _)| &*method.name == "setAdapter")?;
        let adapter = self.program.class(setter.parameters().next()?)?;
        let create = self.name_method(adapter, "onCreateViewHolder", |it, flags| {
            flags.has(Flags::ABSTRACT) && it.signature.starts_with("(Landroid/view/ViewGroup;")
        })?;
        let holder = self.program.class(create.result())?;
        self.name_method(adapter, "onBindViewHolder", |it, flags| {
            flags.has(Flags::ABSTRACT) && it.parameters().contains(&&*holder.name)
        });
        self.name_method(adapter, "getItemCount", |it, flags| {
            flags.has(Flags::ABSTRACT) && &*it.signature == "()I"
        });
        self.name_view(holder, "itemView");
        self.name_class(adapter, "Landroidx/recyclerview/widget/RecyclerView$Adapter;");
        self.name_class(holder, "Landroidx/recyclerview/widget/RecyclerView$ViewHolder;");
        Some(())
    }

    /// Puts under `androidx` the classes between one of Android's and one of a library's. They keep their short names.
    fn bases(&mut self) {
        let program = self.program;
        for class in program.classes() {
            let Some(base) = program.lineage(&class.name).last().filter(|it| it.starts_with("Landroid/"))
            else {
                continue;
            };
            let overrides = |name: &&str| self.methods(class).any(|(method, _)| &*method.name == *name);
            let is_marked = || BASES.iter().any(|(own, marks)| *own == base && marks.iter().all(overrides));
            if is_library(&class.name) || is_renamed_class(&class.name) && is_marked() {
                let lineage = program.lineage(&class.name).filter(|it| !is_library(it));
                for class in lineage.filter_map(|it| program.class(it)) {
                    self.name_class(class, &class.name.replacen('L', "Landroidx/", 1));
                }
            }
        }
    }
}

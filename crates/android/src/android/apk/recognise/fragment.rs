//! Recognises `Fragment` with its callbacks, `DialogFragment`, and the transaction that shows a fragment.

use itertools::Itertools;

use super::{DIALOG, Names, VIEW};
use crate::android::dex::{Body, Class, Dispatch, Flags, Member, Op};

/// After it calls back a fragment, the library checks that the superclass was called, and throws this with the
/// callback's name if it was not.
const COMPLAINT: &str = "did not call through to super.";

/// The check comes within this many instructions of the call, and the message within as many of the check.
const NEARBY: usize = 8;

/// The callbacks that their parameters tell apart, by the start of those and the result. R8 drops unused parameters.
#[rustfmt::skip]
const BY_PROTOTYPE: &[(&str, &str, &str)] = &[
    ("onCreateView", "(Landroid/view/LayoutInflater;", VIEW),
    ("onViewCreated", "(Landroid/view/View;", "V"),
    ("onActivityResult", "(II", "V"),
    ("onCreateOptionsMenu", "(Landroid/view/Menu;Landroid/view/MenuInflater;", "V"),
    ("onOptionsItemSelected", "(Landroid/view/MenuItem;", "Z"),
];

fn implements(class: &Class, interfaces: [&str; 2]) -> bool {
    interfaces.iter().all(|wanted| class.supertypes.iter().any(|own| &**own == *wanted))
}

/// R8 makes a method final unless some class overrides it.
fn is_overridden(flags: Flags) -> bool {
    !flags.has(Flags::FINAL) && !flags.has(Flags::STATIC)
}

/// The callback that is named in the complaint which follows the call at an index.
fn complained_of<'p>(body: &Body<'p>, call: usize) -> Option<&'p str> {
    let straight = |from: usize| {
        let code = body.code.iter().enumerate().skip(from).take(NEARBY);
        code.take_while_inclusive(|(_, it)| it.targets.is_empty() && !matches!(it.op, Op::Return | Op::Throw))
    };
    let (at, check) = straight(call + 1).last().filter(|(_, it)| matches!(it.op, Op::If(_)))?;
    straight(check.targets[0]).chain(straight(at + 1)).find_map(|(_, instruction)| match instruction.op {
        Op::String(text, _) => text.split_once(COMPLAINT)?.1.strip_suffix("()"),
        _ => None,
    })
}

impl<'p> Names<'p> {
    pub(super) fn fragments(&mut self) -> Option<()> {
        let program = self.program;
        let interfaces =
            ["Landroid/content/ComponentCallbacks;", "Landroid/view/View$OnCreateContextMenuListener;"];
        let fragment = program.classes().filter(|class| implements(class, interfaces)).exactly_one().ok()?;
        self.name_class(fragment, "Landroidx/fragment/app/Fragment;");
        for &(name, start, result) in BY_PROTOTYPE {
            self.name_method(fragment, name, |it, flags| {
                is_overridden(flags) && it.signature.starts_with(start) && it.result() == result
            });
        }

        let package = |class: &'p Class| class.name.rsplit_once('/').map(|(package, _)| package);
        let neighbours = program.classes().filter(|class| package(class) == package(fragment)).collect_vec();
        self.lifecycle(fragment, &neighbours);
        let operation = format!("(I{}Ljava/lang/String;I)V", fragment.name);
        let interfaces = ["OnCancelListener", "OnDismissListener"]
            .map(|it| format!("Landroid/content/DialogInterface${it};"));
        for class in neighbours {
            if self.name_method(class, "doAddOp", |it, _| *it.signature == operation).is_some() {
                let name =
                    if class.flags.has(Flags::ABSTRACT) { "FragmentTransaction" } else { "BackStackRecord" };
                self.name_class(class, &format!("Landroidx/fragment/app/{name};"));
            } else if class.supertypes.first() == Some(&fragment.name)
                && implements(class, [&interfaces[0], &interfaces[1]])
            {
                self.name_class(class, "Landroidx/fragment/app/DialogFragment;");
                self.name_method(class, "onCreateDialog", |it, flags| {
                    is_overridden(flags) && it.result() == DIALOG
                });
                self.name_method(class, "show", |it, _| {
                    it.parameters().count() == 2 && it.signature.ends_with(";Ljava/lang/String;)V")
                });
            }
        }
        Some(())
    }

    /// Names the callbacks that the classes in the fragment's package call and then complain of.
    fn lifecycle(&mut self, fragment: &'p Class, neighbours: &[&'p Class]) {
        let program = self.program;
        let callback = |call: &Member| {
            let method = program.declared(&fragment.name, &call.name, &call.signature)?;
            (call.class == fragment.name && is_overridden(program.flags(method)))
                .then(|| program.member(method))
        };
        let mut named = Vec::new();
        for body in
            neighbours.iter().flat_map(|class| class.methods()).filter_map(|method| program.body(method))
        {
            for (at, instruction) in body.code.iter().enumerate() {
                if let Op::Call(Dispatch::Virtual, call) = instruction.op {
                    named.extend(callback(call).and_then(|method| Some((method, complained_of(&body, at)?))));
                }
            }
        }
        for (method, name) in named.into_iter().unique_by(|&(_, name)| name) {
            self.name_member(method, name);
        }
    }
}

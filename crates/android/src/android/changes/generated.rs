//! Methods that nobody wrote, and that a newer build tool adds to an unedited source.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::symbols::Symbols;
use crate::android::{
    Apk, Scope,
    dex::{Flags, MethodId, Program},
};

/// Whether a compiler made this method to hold a piece of its callers: an accessor, an outline, `$values`.
pub(super) fn is_helper(program: &Program, method: MethodId) -> bool {
    let (name, flags) = (&*program.member(method).name, program.flags(method));
    let outline = program.member(method).class.contains("$$ExternalSynthetic") && name.starts_with('m');
    let named = ["access$", "-$$Nest$", "$values"].iter().any(|prefix| name.starts_with(prefix));
    flags.has(Flags::STATIC) && flags.has(Flags::SYNTHETIC) && (named || outline)
}

/// Whether two helpers stand for the same piece of source. An edit to that gives the helper another name, as from
/// `x++` to `x--`, or makes it name something else, as from `x` to `y`.
pub(super) fn is_kept(sides: &[Symbols; 2], methods: [MethodId; 2]) -> bool {
    let name = |side: usize| &sides[side].apk.program.member(methods[side]).name;
    if !is_helper(&sides[1].apk.program, methods[1]) || name(0) != name(1) {
        return false;
    }
    let [old, new] = [0, 1].map(|side| sides[side].references(methods[side]));
    old.is_subset(&new) || new.is_subset(&old)
}

/// The binder interface for which the AIDL compiler wrote this do-nothing implementation, or its setter.
fn aidl_fallback(program: &Program, method: MethodId) -> Option<String> {
    let member = program.member(method);
    let outer = match &*member.name {
        "setDefaultImpl" => member.class.strip_suffix("$Stub;"),
        _ => member.class.strip_suffix("$Default;"),
    };
    let interface = format!("{};", outer?);
    program.ancestors(&interface).contains(&"Landroid/os/IInterface;").then(|| interface.clone())
}

/// Those of the `added` methods that bring no new behaviour: helpers that only unchanged methods call, and
/// AIDL fallbacks for an old interface that nothing calls or constructs.
pub(super) fn only_for_form(
    old: &Apk,
    new: &Apk,
    scope: &Scope,
    added: &[MethodId],
    changed: &[MethodId],
) -> Vec<MethodId> {
    let program = &new.program;
    let callees = |callers: &[MethodId]| -> FxHashSet<MethodId> {
        let of = |&caller: &MethodId| -> Vec<_> {
            program
                .body(caller)
                .iter()
                .flat_map(|body| body.calls())
                .filter_map(|(_, call)| program.resolve(call))
                .collect()
        };
        callers.par_iter().flat_map_iter(of).collect()
    };
    let is_fallback =
        |method| aidl_fallback(program, method).is_some_and(|name| old.program.class(&name).is_some());
    let (mut noise, mut edited): (Vec<_>, Vec<_>) =
        added.iter().partition(|&&method| is_helper(program, method) || is_fallback(method));
    if noise.is_empty() {
        return noise;
    }
    edited.extend(changed);
    let called = callees(&super::own_methods(program, scope));
    let called_by_edits = callees(&edited);
    let used_classes: FxHashSet<_> = called.iter().map(|&method| &program.member(method).class).collect();
    noise.retain(|method| match &*program.member(*method).name {
        _ if is_helper(program, *method) => called.contains(method) && !called_by_edits.contains(method),
        "setDefaultImpl" => !called.contains(method),
        _ => !used_classes.contains(&program.member(*method).class),
    });
    noise
}

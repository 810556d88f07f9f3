//! Puts symmetric sets into words, and says why there is none where one was asked for.

use itertools::Itertools;

use super::nodes::Nodes;
use super::proofs::Proofs;
use crate::check::exploration::Problem;
use crate::check::{Reduce, SymmetricSet};
use crate::compile::System;
use crate::eval::{Atom, Result};
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::reduce::symmetry::{Mismatch, ValueSet};

pub(super) fn named(problem: &Problem, sets: &[ValueSet]) -> Vec<SymmetricSet> {
    let evaluator = &problem.compiler.evaluator;
    let name = |set: &ValueSet| SymmetricSet {
        values: set.values.iter().map(|&value| evaluator.atom_name(value)).collect(),
        fields: set.fields.iter().map(|&field| evaluator.field_name(field)).collect(),
    };
    sets.iter().map(name).collect()
}

fn is_asked_for(problem: &Problem) -> bool {
    problem.assertion.symmetry.is_some() || problem.options.reduce == Reduce::Symmetry
}

/// Notes what will have stood in the way if the check ends before more is known.
pub(super) fn note(problem: &mut Problem, obstacle: &str) {
    if is_asked_for(problem) {
        problem.symmetry.obstacles = vec![obstacle.into()];
    }
}

/// Notes why each set that the hint names is not within one of `found`, or else why nothing was found.
pub(super) fn explain(
    problem: &mut Problem,
    system: &System,
    (proofs, mut nodes): (&mut Proofs, Option<&mut Nodes>),
    found: &[ValueSet],
    meter: &mut Meter,
) -> Result<()> {
    if !is_asked_for(problem) {
        return Ok(());
    }
    let is_apart = |pair: &[Atom; 2]| !found.iter().any(|set| pair.iter().all(|it| set.values.contains(it)));
    let odd_pair = |set: &Vec<Atom>| set.iter().tuple_windows().map(|(&a, &b)| [a, b]).find(is_apart);
    let mut pairs = Vec::new();
    problem.symmetry.obstacles.clear();
    for &set in problem.assertion.symmetry.iter().flatten() {
        match problem.compiler.evaluator.atoms_of_set(problem.script, set) {
            Err(error) if error.cause().is_err() => return Err(error),
            // A hint changes no verdict, even if it is not a set.
            Err(_) => problem.symmetry.obstacles.push("the hint names something that is not a set".into()),
            Ok(values) => pairs.extend(odd_pair(&values)),
        }
    }
    if pairs.is_empty() && found.is_empty() {
        pairs.extend(proofs.candidates.likeliest());
        if pairs.is_empty() {
            note(
                problem,
                "no field of an event has two integers or two constructors that could change places",
            );
        }
    }
    for pair in pairs {
        let mismatch = match proofs.candidates.swap_of(pair) {
            Some(swap) => proofs.mismatch(problem, nodes.as_deref_mut(), &swap, meter)?.map(Some),
            None => Some(None),
        };
        let (compiler, event) = (&problem.compiler, |event| problem.compiler.evaluator.brief_event(event));
        let why = match mismatch {
            None => "they were not among the values that were tried".into(),
            Some(None) => "no field of an event holds both".into(),
            Some(Some(Mismatch::Event(lone))) => {
                format!("the process has the event {}, but not its counterpart", event(lone))
            }
            Some(Some(Mismatch::Leaf(leaf))) => {
                format!("{} has no counterpart", system.describe_leaf(compiler, leaf))
            }
            Some(Some(Mismatch::Rule(EventId::TAU))) => "their components' internal moves differ".into(),
            Some(Some(Mismatch::Rule(odd))) => {
                format!("{} is not synchronised, renamed, hidden or ranked as its counterpart is", event(odd))
            }
            Some(Some(Mismatch::Specification)) => "the specification tells them apart".into(),
        };
        let [a, b] = pair.map(|value| compiler.evaluator.atom_name(value));
        problem.symmetry.obstacles.push(format!("{a} and {b} cannot change places: {why}"));
    }
    Ok(())
}

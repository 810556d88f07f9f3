//! Finds the lines of the script that a counterexample's components and steps come from.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::check::{Counterexample, Violation};
use crate::syntax::{Definition, Expr, ExprId, Program, Span, SymbolId};

/// Gives each component the place of its definition, and each share of a move that of the prefix which it performs. If
/// several prefixes could be that one, it is the place of the definition that the component is in.
pub(super) fn locate(program: &Program, counterexample: &mut Counterexample) {
    let (definitions, prefixes) = (definitions(program), prefixes(program));
    let definition = |call: &str| definitions.get(call.split('(').next()?).copied().flatten();
    for component in &mut counterexample.components {
        component.place = component.name.as_deref().and_then(definition).unwrap_or(Span::NONE);
    }
    let mut current = counterexample.components.iter().map(|component| component.place).collect_vec();
    let last = match &mut counterexample.violation {
        Violation::Event(next) | Violation::Revival { next, .. } => Some(next),
        _ => None,
    };
    let mut known = FxHashMap::default();
    for share in counterexample.moves.iter_mut().chain(last).flat_map(|step| &mut step.shares) {
        let within = current[share.component];
        let channel = share.event.value().head.as_deref();
        let all = channel.and_then(|channel| prefixes.get(channel)).map_or(&[][..], Vec::as_slice);
        share.place = *known.entry((within, all.first())).or_insert_with(|| {
            let near = all.iter().filter(|&&prefix| within.contains(prefix)).exactly_one().ok();
            near.or(all.iter().exactly_one().ok()).copied().unwrap_or(within)
        });
        current[share.component] = share.state.as_deref().and_then(definition).unwrap_or(within);
    }
}

/// The text of the definition of each name, or `None` if several definitions have that name.
fn definitions(program: &Program) -> FxHashMap<&str, Option<Span>> {
    let mut all = FxHashMap::default();
    for symbol in (0..program.symbol_count()).map(|index| &program[SymbolId::new(index)]) {
        let body = match &symbol.definition {
            Definition::Value(body) => Some(*body),
            Definition::Function(clauses) => clauses.last().map(|clause| clause.body),
            _ => None,
        };
        if let Some(span) = body.map(|body| symbol.span.to(program.span(body))) {
            let first = all.entry(&*symbol.name).or_insert(Some(span));
            *first = first.filter(|&first| first == span);
        }
    }
    all
}

/// The place of the event of each prefix, by its channel.
fn prefixes(program: &Program) -> FxHashMap<&str, Vec<Span>> {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    for expr in (0..program.expr_count()).map(ExprId::new) {
        let Expr::Prefix(event, ..) = program[expr] else { continue };
        let head = if let Expr::Dot(parts) = &program[event] { parts[0] } else { event };
        if let Expr::Symbol(channel) = program[head] {
            all.entry(&*program[channel].name).or_default().push(program.span(event));
        }
    }
    // The instances of a module share their text.
    all.into_iter().map(|(channel, spans)| (channel, spans.into_iter().unique().collect())).collect()
}

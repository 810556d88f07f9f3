//! The places of a script whose coverage is measured.

use super::PointKind;
use crate::syntax::{ChainOp, Definition, Expr, ExprId, ProcessOp, Span, SymbolId};
use crate::types::Script;

/// Each point with its place, and the process expression that is entered when it is. The instances of a module share
/// their text, so several may have one place.
pub(super) fn points(script: &Script) -> Vec<(Span, PointKind, ExprId)> {
    let (mut points, mut is_process) = (Vec::new(), vec![false; script.expr_count()]);
    for id in (0..script.symbol_count()).map(SymbolId::new).filter(|&id| script.is_process(id)) {
        let symbol = &script[id];
        let bodies = match &symbol.definition {
            Definition::Value(body) => vec![*body],
            Definition::Function(clauses) => clauses.iter().map(|clause| clause.body).collect(),
            _ => continue,
        };
        let whole = bodies.last().map_or(symbol.span, |&last| symbol.span.to(script.span(last)));
        let name = symbol.name.rsplit("::").next().unwrap_or_default();
        for &body in &bodies {
            is_process[body.index()] = true;
            points.push((whole, PointKind::Definition(name.to_owned()), body));
            points.extend((bodies.len() > 1).then(|| (script.span(body), PointKind::Branch, body)));
        }
    }
    // An expression comes after its parts.
    for expr in (0..script.expr_count()).rev().map(ExprId::new) {
        // The operands that start with the operator, and those that may start later or never.
        let (first, later): (&[ExprId], &[ExprId]) = match &script[expr] {
            Expr::Prefix(_, _, target) => {
                points.push((script.span(expr), PointKind::Prefix, *target));
                (std::slice::from_ref(target), &[])
            }
            Expr::If(_, yes, no) if is_process[expr.index()] => (&[], &[*yes, *no]),
            Expr::Guard(_, process) if is_process[expr.index()] => (&[], &[*process]),
            Expr::Let(_, body) if is_process[expr.index()] => (&[*body], &[]),
            Expr::Chain(ChainOp::InternalChoice, operands) => (&[], operands),
            Expr::Chain(ChainOp::Sequence, operands) => operands.split_at(1),
            Expr::Chain(_, operands) => (operands, &[]),
            Expr::Compose(ProcessOp::Sliding | ProcessOp::Exception(_), left, right) => (&[*left], &[*right]),
            Expr::Compose(_, left, right) => (&[*left, *right], &[]),
            Expr::Hide(process, _) | Expr::Project(process, _) | Expr::Rename(process, _) => {
                (&[*process], &[])
            }
            Expr::Replicated(_, _, process) => (&[], &[*process]),
            _ => continue,
        };
        first.iter().chain(later).for_each(|operand| is_process[operand.index()] = true);
        points.extend(later.iter().map(|&operand| (script.span(operand), PointKind::Branch, operand)));
    }
    let statements =
        script.assertions().iter().map(|it| it.span).chain(script.prints().iter().map(|it| it.span));
    let statements: Vec<_> = itertools::sorted(statements).collect();
    points.retain(|&(span, ..)| {
        let after = statements.partition_point(|&statement| statement <= span || statement.contains(span));
        !after.checked_sub(1).is_some_and(|before| statements[before].contains(span))
    });
    points
}

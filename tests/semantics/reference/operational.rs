//! The transition rules of each operator (Roscoe, "Understanding Concurrent Systems", chapter 9).

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Event, Events, Graph, TAU, TICK, has, members, set_of};
use super::process::{C0, Operator, Process, Script, Side, Value};

/// The graph of one side of a script, unless it has more than `limit` states.
pub fn graph(script: &Script, side: Side, limit: usize) -> Option<Graph> {
    let mut terms = Terms { script, side, terms: IndexSet::default(), steps: FxHashMap::default() };
    terms.term(Operator::Stop, &[]);
    let start = terms.close(&script.root(), 0);
    Graph::explore(start, limit, |term| terms.steps(term).to_vec())
}

/// An operator over terms, with no variable left in it.
type Term = usize;
type Step = (Event, Term);

const STOP: Term = 0;

struct Terms<'a> {
    script: &'a Script,
    side: Side,
    terms: IndexSet<(Operator, Vec<Term>), FxBuildHasher>,
    steps: FxHashMap<Term, Rc<[Step]>>,
}

impl Terms<'_> {
    fn term(&mut self, operator: Operator, operands: &[Term]) -> Term {
        self.terms.insert_full((operator, operands.to_vec())).0
    }

    /// Gives `n` its value, and spells out each derived form.
    fn close(&mut self, process: &Process, n: u32) -> Term {
        let operands = &process.operands;
        let prefix = |terms: &mut Self, value: u32, n| {
            let next = terms.close(&operands[0], n);
            terms.term(Operator::Prefix(C0 + value % 2), &[next])
        };
        match process.operator {
            Operator::Call(index, value) => {
                self.term(Operator::Call(index, Value::Literal(value.at(n))), &[])
            }
            Operator::Output(value) => prefix(self, value.at(n), n),
            Operator::Input | Operator::Select => {
                let branches = [prefix(self, 0, 0), prefix(self, 1, 1)];
                let external = process.operator == Operator::Input;
                self.term(if external { Operator::External } else { Operator::Internal }, &branches)
            }
            Operator::Guard(value) if value.at(n) == 0 => STOP,
            Operator::Guard(_) | Operator::Transparent(_) => self.close(&operands[0], n),
            Operator::If(value) => self.close(&operands[usize::from(value.at(n) != 0)], n),
            Operator::Either => self.close(&operands[self.side as usize], n),
            Operator::Replicated(ref operator) => {
                let terms: Vec<_> = operands.iter().zip(0..).map(|(p, at)| self.close(p, at % 3)).collect();
                self.fold(operator, &terms)
            }
            ref operator => {
                let terms: Vec<_> = operands.iter().map(|operand| self.close(operand, n)).collect();
                self.term(operator.clone(), &terms)
            }
        }
    }

    fn fold(&mut self, operator: &Operator, terms: &[Term]) -> Term {
        match (operator, terms) {
            (Operator::Internal, _) => self.term(Operator::Internal, terms),
            (Operator::External | Operator::SynchronisingChoice(_), []) => STOP,
            (_, []) => self.term(Operator::Skip, &[]),
            (Operator::Alphabetised(alphabets), [first, rest @ ..]) => {
                let others = alphabets[1..terms.len()].iter().fold(0, |union, alphabet| union | alphabet);
                let rest = self.fold(&Operator::Alphabetised(alphabets[1..].to_vec()), rest);
                self.term(Operator::Alphabetised(vec![alphabets[0], others]), &[*first, rest])
            }
            (_, [only]) => *only,
            (_, [first, rest @ ..]) => {
                let rest = self.fold(operator, rest);
                self.term(operator.clone(), &[*first, rest])
            }
        }
    }

    fn steps(&mut self, term: Term) -> Rc<[Step]> {
        if let Some(known) = self.steps.get(&term) {
            return known.clone();
        }
        let (operator, operands) = self.terms[term].clone();
        let mut steps = match (&operator, &operands[..]) {
            (Operator::Stop, _) => vec![],
            (Operator::Skip, _) => vec![(TICK, STOP)],
            (Operator::Div, _) => vec![(TAU, term)],
            (&Operator::Run(events), _) => members(events).map(|event| (event, term)).collect(),
            (&Operator::Chaos(events), _) => {
                let offers = members(events).map(|event| self.term(Operator::Prefix(event), &[term]));
                offers.chain([STOP]).map(|offer| (TAU, offer)).collect()
            }
            (&Operator::Call(index, value), _) => {
                let body = self.close(&self.script.definitions[index], value.at(0));
                self.steps(body).to_vec()
            }
            (&Operator::Prefix(event), &[next]) => vec![(event, next)],
            (Operator::Internal, _) => operands.iter().map(|&operand| (TAU, operand)).collect(),
            (Operator::Loop, &[body]) => {
                let lap = self.term(Operator::Sequence, &[body, term]);
                self.steps(lap).to_vec()
            }
            (_, &[p]) => self.unary(&operator, p),
            (_, &[p, q]) => self.binary(&operator, p, q),
            _ => unreachable!("{operator:?} has {} operands", operands.len()),
        };
        steps.iter_mut().filter(|step| step.0 == TICK).for_each(|step| step.1 = STOP);
        steps.sort_unstable();
        steps.dedup();
        self.steps.entry(term).or_insert(steps.into()).clone()
    }

    fn unary(&mut self, operator: &Operator, p: Term) -> Vec<Step> {
        let steps = self.steps(p);
        let enabled = set_of(steps.iter().map(|step| step.0));
        let mut result = Vec::new();
        for &(event, next) in steps.iter() {
            let shown = match operator {
                _ if event == TAU || event == TICK => vec![event],
                &Operator::Hide(hidden) => vec![if has(hidden, event) { TAU } else { event }],
                &Operator::Project(kept) => vec![if has(kept, event) { event } else { TAU }],
                Operator::Rename(pairs) if pairs.iter().any(|pair| pair.0 == event) => {
                    pairs.iter().filter(|pair| pair.0 == event).map(|pair| pair.1).collect()
                }
                _ if enabled & above(operator, event) != 0 => vec![],
                _ => vec![event],
            };
            let next = self.term(operator.clone(), &[next]);
            result.extend(shown.into_iter().map(|event| (event, next)));
        }
        result
    }

    fn binary(&mut self, operator: &Operator, p: Term, q: Term) -> Vec<Step> {
        let dormant = matches!(operator, Operator::Sliding | Operator::Sequence | Operator::Exception(_));
        let (left, right) = (self.steps(p), if dormant { Rc::from([]) } else { self.steps(q) });
        let mut steps = if *operator == Operator::Sliding { vec![(TAU, q)] } else { vec![] };
        for (hand, own) in [(Hand::Left, &left), (Hand::Right, &right)] {
            for &(event, next) in own.iter() {
                let operands = if hand == Hand::Left { [next, q] } else { [p, next] };
                match alone(operator, hand, event) {
                    Alone::Cannot => {}
                    Alone::Keeps => steps.push((event, self.term(operator.clone(), &operands))),
                    Alone::Settles => steps.push((event, next)),
                    Alone::HandsOver(shown) => steps.push((shown, q)),
                }
            }
        }
        for (&(l, p), &(r, q)) in itertools::iproduct!(left.iter(), right.iter()) {
            if let Some(event) = together(operator, l, r) {
                steps.push((event, self.term(operator.clone(), &[p, q])));
            }
        }
        steps
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hand {
    Left,
    Right,
}

/// What an event does when just one operand performs it.
enum Alone {
    Cannot,
    /// The operator stays.
    Keeps,
    /// The operand goes on without the operator.
    Settles,
    /// The right operand starts, and this event is shown.
    HandsOver(Event),
}

fn alone(operator: &Operator, hand: Hand, event: Event) -> Alone {
    use Operator::*;
    match operator {
        _ if event == TAU => Alone::Keeps,
        SynchronisingChoice(set) | SynchronisingInterrupt(set) | Parallel(set) if has(*set, event) => {
            Alone::Cannot
        }
        External | Sliding | SynchronisingChoice(_) => Alone::Settles,
        Interrupt | SynchronisingInterrupt(_) if hand == Hand::Right => Alone::Settles,
        Sequence if event == TICK => Alone::HandsOver(TAU),
        Exception(set) if has(*set, event) => Alone::HandsOver(event),
        Interrupt | SynchronisingInterrupt(_) | Sequence | Exception(_) => Alone::Keeps,
        _ if event == TICK => Alone::Cannot,
        Alphabetised(sets) if !has(sets[hand as usize] & !sets[1 - hand as usize], event) => Alone::Cannot,
        Linked(links) if links.iter().any(|&(l, r)| event == [l, r][hand as usize]) => Alone::Cannot,
        _ => Alone::Keeps,
    }
}

/// What is shown when the operands perform these events at once, if they can.
fn together(operator: &Operator, left: Event, right: Event) -> Option<Event> {
    let shared = match operator {
        Operator::Linked(links) if links.contains(&(left, right)) => return Some(TAU),
        Operator::SynchronisingChoice(set) | Operator::SynchronisingInterrupt(set) => *set,
        Operator::Interleave | Operator::Linked(_) => 1 << TICK,
        Operator::Parallel(set) => set | 1 << TICK,
        Operator::Alphabetised(sets) => sets[0] & sets[1] | 1 << TICK,
        _ => 0,
    };
    (left == right && has(shared, left)).then_some(left)
}

/// The events that take priority over this one.
fn above(operator: &Operator, event: Event) -> Events {
    let urgent = set_of([TAU, TICK]);
    match operator {
        Operator::Prioritise(levels) => match levels.iter().position(|&level| has(level, event)) {
            None | Some(0) => 0,
            Some(level) => levels[..level].iter().fold(urgent, |union, higher| union | higher),
        },
        Operator::PrioritiseOrder(affected, pairs, top) if has(affected & !top, event) => {
            let higher = pairs.iter().filter(|pair| pair.1 == event);
            higher.fold(urgent, |union, pair| union | 1 << pair.0 | above(operator, pair.0))
        }
        _ => 0,
    }
}

//! The types of the built-in names, each made when it is used.

use super::table::{Table, Type, TypeId};
use crate::syntax::{Builtin, Class};

const INT: TypeId = TypeId::INT;
const BOOL: TypeId = TypeId::BOOL;
const EVENT: TypeId = TypeId::EVENT;
const EVENTS: TypeId = TypeId::EVENTS;
const PROC: TypeId = TypeId::PROC;

impl Table {
    pub fn builtin(&mut self, builtin: Builtin) -> TypeId {
        use Builtin::*;
        match builtin {
            Stop | Skip | Div => PROC,
            Events => EVENTS,
            Bool => self.set(BOOL),
            Int => self.set(INT),
            Char => self.set(TypeId::CHAR),
            Proc => self.set(PROC),
            Run | Chaos => self.function(&[EVENTS], PROC),
            Wait => self.function(&[INT], PROC),
            TimedPriority | Sbisim | Dbisim | Wbisim | TauLoopFactor | Diamond | Normal | Explicate
            | LazyEnumerate | LazyNorm | ModelCompress | Chase | ChaseNoCache | Deter | Loop => {
                self.function(&[PROC], PROC)
            }
            TraceWatchdog | FailureWatchdog => self.function(&[PROC, EVENTS, EVENT], PROC),
            Prioritise | PrioritiseNoCache => {
                let levels = self.sequence(EVENTS);
                self.function(&[PROC, levels], PROC)
            }
            Buffer | WeakBuffer | SignalBuffer | PrioritisePo => {
                let pairs = self.relation(EVENT, EVENT);
                let parameters: &[_] = match builtin {
                    Buffer => &[INT, pairs],
                    WeakBuffer => &[INT, EVENT, pairs],
                    SignalBuffer => &[INT, EVENT, EVENT, pairs],
                    _ => &[PROC, EVENTS, pairs, EVENTS],
                };
                self.function(parameters, PROC)
            }
            Length | Null | Head | Tail | Concat | Show | Error => self.on_items(builtin, None),
            Union | Inter | Diff | UnionAll | InterAll | ToSet | Subsets | Sequences => {
                self.on_items(builtin, Some(Class::Set))
            }
            // Each of these could tell whether two processes are the same, if sets of processes were allowed.
            Member | Card | Empty | ToSeq | Elem => self.on_items(builtin, Some(Class::Eq)),
            EmptyMap | MapFromList | MapToList | MapLookup | MapMember | MapUpdate | MapUpdateMultiple
            | MapDelete | Maps => self.on_maps(builtin),
            Transpose | RelationalImage | RelationalInverseImage | Mtransclose => self.on_relations(builtin),
            Productions => {
                let whole = self.fresh_in(Class::Yieldable);
                let (start, all) = (self.extendable(whole), self.set(whole));
                self.function(&[start], all)
            }
            Extensions => {
                let (fields, whole) = (self.fresh(), self.fresh_in(Class::Yieldable));
                let (start, all) = (self.needing(&[fields], whole), self.set(fields));
                self.function(&[start], all)
            }
        }
    }

    fn relation(&mut self, left: TypeId, right: TypeId) -> TypeId {
        let pair = self.tuple(&[left, right]);
        self.set(pair)
    }

    fn on_items(&mut self, builtin: Builtin, class: Option<Class>) -> TypeId {
        use Builtin::*;
        let item = match class {
            Some(class) => self.fresh_in(class),
            None => self.fresh(),
        };
        let (set, sequence) = (self.set(item), self.sequence(item));
        let (parameters, result): (&[_], _) = match builtin {
            Length => (&[sequence], INT),
            Null => (&[sequence], BOOL),
            Head => (&[sequence], item),
            Tail => (&[sequence], sequence),
            Concat => (&[self.sequence(sequence)], sequence),
            Elem => (&[item, sequence], BOOL),
            Show => (&[item], TypeId::STRING),
            Error => (&[TypeId::STRING], item),
            UnionAll | InterAll => (&[self.set(set)], set),
            ToSet => (&[sequence], set),
            ToSeq => (&[set], sequence),
            Subsets => (&[set], self.set(set)),
            Sequences => (&[set], self.set(sequence)),
            Member => (&[item, set], BOOL),
            Card => (&[set], INT),
            Empty => (&[set], BOOL),
            _ => (&[set, set], set),
        };
        self.function(parameters, result)
    }

    fn on_maps(&mut self, builtin: Builtin) -> TypeId {
        use Builtin::*;
        let key = self.fresh_in(Class::Set);
        let value = if builtin == Maps { self.fresh_in(Class::Set) } else { self.fresh() };
        let (map, entry) = (self.add(Type::Map(key, value)), self.tuple(&[key, value]));
        let entries = self.sequence(entry);
        let (parameters, result): (&[_], _) = match builtin {
            MapFromList => (&[entries], map),
            MapToList => (&[map], entries),
            MapLookup => (&[map, key], value),
            MapMember => (&[map, key], BOOL),
            MapUpdate => (&[map, key, value], map),
            MapUpdateMultiple => (&[map, entries], map),
            MapDelete => (&[map, key], map),
            Maps => (&[self.set(key), self.set(value)], self.set(map)),
            _ => return map,
        };
        self.function(parameters, result)
    }

    fn on_relations(&mut self, builtin: Builtin) -> TypeId {
        let from = self.fresh_in(if builtin == Builtin::Transpose { Class::Set } else { Class::Eq });
        let to = if builtin == Builtin::Mtransclose { from } else { self.fresh_in(Class::Set) };
        let (forwards, backwards, image) = (self.relation(from, to), self.relation(to, from), self.set(to));
        let (parameters, result): (&[_], _) = match builtin {
            Builtin::Transpose => (&[forwards], backwards),
            Builtin::Mtransclose => (&[forwards, image], forwards),
            Builtin::RelationalImage => (&[forwards], self.function(&[from], image)),
            _ => (&[backwards], self.function(&[from], image)),
        };
        self.function(parameters, result)
    }
}

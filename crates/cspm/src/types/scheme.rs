//! Polymorphism: marking a definition's variables as generic, and copying its type for each use.

use rustc_hash::FxHashMap;

use super::table::{Extent, Solved, Table, Type, TypeId, Types};

impl Table {
    /// Makes generic the variables that belong to the finished group, and tells whether there are any.
    pub fn generalise(&mut self, id: TypeId) -> Solved<bool> {
        let mut generic = false;
        self.each_variable(id, &mut |this, id, variable| {
            if let Type::Variable(classes, Extent::Group | Extent::Generic) | Type::Rigid(classes, _) =
                variable
            {
                this.replace(id, Type::Variable(classes, Extent::Generic));
                generic = true;
            }
            Ok(())
        })?;
        Ok(generic)
    }

    /// A copy of a type, with a fresh variable for each generic one.
    pub fn instantiate(&mut self, id: TypeId) -> Solved<TypeId> {
        self.copy(id, &mut FxHashMap::default())
    }

    fn copy(&mut self, id: TypeId, copies: &mut FxHashMap<TypeId, TypeId>) -> Solved<TypeId> {
        let (id, form) = self.resolve(id);
        if form.is_simple() {
            return Ok(id);
        }
        if let Some(&copy) = copies.get(&id) {
            return Ok(copy);
        }
        let copy = if let Type::Variable(classes, Extent::Generic) = form {
            self.add(Type::Variable(classes, Extent::Group))
        } else {
            let children = self.children(form);
            self.spend(children.len())?;
            let copied: Types =
                self.deeper(|this| children.iter().map(|&child| this.copy(child, copies)).collect())?;
            if copied == children { id } else { self.rebuild(form, &copied) }
        };
        copies.insert(id, copy);
        Ok(copy)
    }

    /// A type with the same outermost constructor, and with other [`Self::children`].
    fn rebuild(&mut self, form: Type, children: &[TypeId]) -> TypeId {
        let (first, last) = (children[0], children[children.len() - 1]);
        let form = match form {
            Type::Set(_) => Type::Set(first),
            Type::Sequence(_) => Type::Sequence(first),
            Type::Map(..) => Type::Map(first, last),
            Type::Dot(..) => Type::Dot(first, last),
            Type::Needs(..) => Type::Needs(first, last),
            Type::Extendable(..) => Type::Extendable(first, last),
            Type::Function(..) => Type::Function(self.list(&children[..children.len() - 1]), last),
            _ => Type::Tuple(self.list(children)),
        };
        self.add(form)
    }
}

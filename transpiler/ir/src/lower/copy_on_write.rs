//! Assignments in a project with the copy-on-write option.
//!
//! As in GameMaker, each array has an owner id, and an assignment's id is a constant made from the
//! enclosing function and the variable's name. `a[i][j] = v` becomes:
//!
//! ```text
//! a = get_writable_array(a, ID);
//! row = get_writable_array(a[i], ID);
//! a[@ i] = row;
//! row[@ j] = v;
//! ```
//!
//! An array literal on the right side becomes `set_array_owner([...], ID)`.

use super::function::Lowering;
use super::target::Target;
use crate::{Block, Constant, Expr, ExprKind, Local, Missing, Place, Scope};
use gml2rs_runtime::abi::heap::MAX_OWNER_ID;
use gml2rs_runtime::abi::library::def;

impl<'a> Lowering<'_, 'a> {
    /// Appends the assignment to `out`, with copy-on-write if it applies to `target`.
    pub(super) fn assign(&mut self, mut target: Target<'a>, mut value: Expr, out: &mut Block) {
        if let Some(owner_id) = self.compute_owner_id(&target) {
            self.claim_literals(&mut value, owner_id);
            if let Target::Element(array, _) = &target {
                // The operands run first, since they may read the variable or replace its array.
                self.stepped.extend(find_root_local(array));
                target.for_each_operand(&mut |operand| {
                    let value = std::mem::replace(operand, self.constant(Constant::Undefined));
                    *operand = self.stabilise("operand", value, out);
                });
                value = self.stabilise("element", value, out);
                target = self.unshare_arrays(target, owner_id, out);
            }
        }
        out.push(self.write(target, value));
    }

    /// `None` where copy-on-write does not apply: without the option, after an accessor such as
    /// `[@`, and for the built-in array `alarm`.
    pub(super) fn compute_owner_id(&self, target: &Target<'a>) -> Option<u32> {
        let (tables, function) = (&self.context.tables, &self.function);
        let (qualifier, name): (_, &str) = match target {
            _ if !self.context.unit.project.copy_on_write => return None,
            Target::Element(array, _) => return self.compute_owner_id(array),
            Target::Place(Place::Local(local)) => ("", &function.locals[local.index()].name),
            Target::Place(Place::Static(index)) => {
                ("", &tables.names[function.statics[*index as usize].name.index()])
            }
            Target::Place(Place::Global(global)) => {
                (".", &tables.names[tables.globals[global.index()].index()])
            }
            Target::Place(Place::Member(_, name)) if tables.names[name.index()] == "alarm" => {
                return None;
            }
            Target::Place(Place::Member(object, name)) => {
                let is_own = matches!(object.kind, ExprKind::Scope(Scope::This));
                (if is_own { "" } else { "." }, &tables.names[name.index()])
            }
            Target::ElementOf(_, _, Missing::Undefined) => ("", "argument"),
            _ => return None,
        };
        // Saves hold owner ids, so that of a script function does not depend on its text.
        let fingerprint = if function.is_script { 0 } else { function.fingerprint };
        let file = &self.context.unit.files[function.file as usize].path;
        let key = format!("{file} {} {fingerprint} {qualifier}{name}", function.name);
        Some((xxhash_rust::xxh64::xxh64(key.as_bytes(), 0) % u64::from(MAX_OWNER_ID)) as u32 + 1)
    }

    /// Gives `owner_id` to the array literals that `value` may evaluate to, and to those in them.
    fn claim_literals(&mut self, value: &mut Expr, owner_id: u32) {
        match &mut value.kind {
            ExprKind::Array(elements) => {
                elements.iter_mut().for_each(|element| self.claim_literals(element, owner_id));
                let literal = std::mem::replace(value, self.constant(Constant::Undefined));
                let arguments = vec![literal, self.real(owner_id.into())];
                *value = self.library_call(&def::set_array_owner, arguments);
            }
            ExprKind::Conditional(_, then, otherwise) => {
                self.claim_literals(then, owner_id);
                self.claim_literals(otherwise, owner_id);
            }
            ExprKind::Sequence(_, result) => self.claim_literals(result, owner_id),
            _ => {}
        }
    }

    /// Makes every array on the path to `target` writable, and returns a target that stores in place.
    fn unshare_arrays(&mut self, target: Target<'a>, owner_id: u32, out: &mut Block) -> Target<'a> {
        let Target::Element(holder, index) = target else { return target };
        let holder = self.unshare_arrays(*holder, owner_id, out);
        let arguments =
            vec![self.read_or(holder.clone(), Missing::Undefined), self.real(owner_id.into())];
        let writable = self.library_call(&def::get_writable_array, arguments);
        let array = if let Target::Place(Place::Local(local)) = holder {
            out.push(self.write(holder, writable));
            self.local(local)
        } else {
            let array = self.store_in_temporary("writable", writable, out);
            out.push(self.write(holder, array.clone()));
            array
        };
        Target::ElementOf(array, index, Missing::Error)
    }
}

fn find_root_local(target: &Target<'_>) -> Option<Local> {
    match target {
        Target::Element(array, _) => find_root_local(array),
        Target::Place(Place::Local(local)) => Some(*local),
        _ => None,
    }
}

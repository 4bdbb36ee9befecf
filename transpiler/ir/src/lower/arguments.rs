//! What a write to an argument does to `argument_count`.

use super::function::Lowering;
use super::target::Target;
use crate::{Block, Constant, Expr, ExprKind, Place, ProgramKind};
use gml2rs_runtime::abi::library::def;

impl<'a> Lowering<'_, 'a> {
    /// The number of the argument that `target` is, if that is known at compile time.
    fn find_argument_index(&self, target: &Target<'a>) -> Option<u32> {
        match target {
            Target::Place(Place::Local(local)) => {
                (local.0 < self.function.parameters).then_some(local.0)
            }
            Target::ElementOf(array, index, _) => match (&array.kind, &index.kind) {
                (ExprKind::Local(array), ExprKind::Constant(Constant::Real(index)))
                    if Some(*array) == self.function.argument_array =>
                {
                    Some(*index as u32)
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Adds to `value` the effect of writing it to `target`, if that is an argument that the caller
    /// did not pass. A named parameter then counts as passed. In a project, any other is an error.
    pub(super) fn count_written_argument(&mut self, target: &Target<'a>, value: Expr) -> Expr {
        let kind = self.context.unit.kind;
        let index = self.find_argument_index(target);
        let Some(index) = index.filter(|_| !self.is_legacy() && kind != ProgramKind::Mod) else {
            return value;
        };
        let must_be_passed =
            index as usize >= self.source.parameters.len() && kind == ProgramKind::Project;
        if !must_be_passed && !self.source.reads_argument_count {
            return value;
        }
        let mut before = Block::new();
        let value = self.store_in_temporary("value", value, &mut before);
        let count = self.argument_count();
        let function = if must_be_passed { &def::require_argument } else { &def::include_argument };
        let new_count =
            self.library_call(function, vec![self.local(count), self.real(index.into())]);
        before.push(self.assign_local(count, new_count));
        self.sequence(before, value)
    }
}

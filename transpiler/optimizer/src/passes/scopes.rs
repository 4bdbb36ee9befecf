//! Stores `self` and `other` in the world before the operations that observe them.
//!
//! In a specialized version they are ordinary values, and the world's are unspecified. Its entry
//! restores them.

use crate::mir::{Block, Function, Op, Stmt, Type, ValueId, walk_blocks_mut};

/// For a generic version, in which the world always has the current scopes.
pub fn remove_scope_operands(function: &mut Function) {
    walk_blocks_mut(&mut function.body, &mut |block| {
        for stmt in block {
            if let Stmt::Instruction(instruction) = stmt {
                instruction.scopes = None;
            }
        }
    });
}

pub fn insert_scope_stores(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut pass = ScopeStores { function, stored: None, change_count: 0 };
    pass.visit_block(&mut body);
    function.body = body;
}

struct ScopeStores<'a> {
    function: &'a mut Function,
    /// What the world holds, if that is known.
    stored: Option<[ValueId; 2]>,
    change_count: usize,
}

impl ScopeStores<'_> {
    fn set_stored(&mut self, scopes: Option<[ValueId; 2]>) {
        self.stored = scopes;
        self.change_count += 1;
    }

    fn visit_block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            if let Stmt::Instruction(instruction) = &mut stmt {
                if let Some(scopes) =
                    instruction.scopes.take().filter(|it| self.stored != Some(*it))
                {
                    let store = self.function.new_instruction(
                        Op::SetScopes,
                        scopes.into(),
                        Type::Unit,
                        instruction.site,
                    );
                    block.push(Stmt::Instruction(store));
                    self.set_stored(Some(scopes));
                }
                if matches!(instruction.op, Op::CallSpecialized(_) | Op::WithNext | Op::WithEnd) {
                    self.set_stored(None);
                }
            } else {
                if matches!(stmt, Stmt::Loop { .. }) {
                    self.set_stored(None);
                }
                let (before, change_count) = (self.stored, self.change_count);
                stmt.for_each_block_mut(&mut |inner| {
                    self.stored = before;
                    self.visit_block(inner);
                });
                self.stored = before.filter(|_| self.change_count == change_count);
            }
            block.push(stmt);
        }
    }
}

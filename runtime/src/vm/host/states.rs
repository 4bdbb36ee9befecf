//! The storage of the host's states, and their serialization.

use crate::error::{Fault, Result};
use crate::vm::State;
use crate::vm::serialization::{NamedStates, Node, SavedState};
use std::any::{Any, type_name};

type Boxed = Box<dyn Any + Send + Sync>;

/// What a save does with a state.
#[derive(Clone, Copy)]
pub(crate) enum Saving {
    /// The host has not said, so saving is an error.
    Undecided,
    LeftOut,
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    Saved {
        name: &'static str,
        pack: fn(&Boxed, &mut State) -> Result<Node<'static>>,
        unpack: fn(&SavedState<'_>, &mut State) -> Result<Boxed>,
    },
}

pub(crate) struct Slot {
    pub value: Boxed,
    type_name: &'static str,
    copy: fn(&Boxed) -> Boxed,
    saving: Saving,
}

impl Clone for Slot {
    fn clone(&self) -> Slot {
        Slot { value: (self.copy)(&self.value), ..*self }
    }
}

pub(crate) fn unboxed<T: 'static>(value: &Boxed) -> &T {
    value.downcast_ref().expect("a slot keeps its type")
}

impl State {
    pub(crate) fn insert_state<T: Clone + Send + Sync + 'static>(
        &mut self,
        state: T,
        saving: Saving,
    ) {
        self.host.states.retain(|slot| !slot.value.is::<T>());
        self.host.states.push(Slot {
            value: Box::new(state),
            type_name: type_name::<T>(),
            copy: |value| Box::new(unboxed::<T>(value).clone()),
            saving,
        });
    }

    /// Lends the states out, so that a conversion can have the world too. None runs GML.
    fn with_states<T>(&mut self, work: impl FnOnce(&mut [Slot], &mut State) -> T) -> T {
        let mut states = std::mem::take(&mut self.host.states);
        let result = work(&mut states, self);
        self.host.states = states;
        result
    }
}

/// The host's part of a save and of a checksum.
impl State {
    /// Fails if the host has a state of which it has not said whether saves hold it.
    pub(crate) fn check_state_is_saveable(&self) -> Result<()> {
        match self.host.states.iter().find(|slot| matches!(slot.saving, Saving::Undecided)) {
            Some(Slot { type_name, .. }) => Err(Fault::new(format!(
                "a save would lack the state `{type_name}`: give it to the world with \
                 `set_saved_state`, or with `set_unsaved_state` to leave it out"
            ))),
            None => Ok(()),
        }
    }

    /// Serializes each saved state. The result is sorted by name.
    pub(crate) fn pack_states(&mut self) -> Result<NamedStates<'static>> {
        self.with_states(|states, w| {
            states.sort_by_key(|slot| slot.saving.name());
            let mut packed = NamedStates::new();
            for slot in states {
                let Saving::Saved { name, pack, .. } = slot.saving else { continue };
                if packed.last().is_some_and(|(previous, _)| *previous == name) {
                    return Err(Fault::new(format!("two saved states are named `{name}`")));
                }
                packed.push((name, pack(&slot.value, w).map_err(|fault| in_state(fault, name))?));
            }
            Ok(packed)
        })
    }

    /// Replaces each saved state with the one of its name. Invalidate the handles first.
    pub(crate) fn unpack_states(&mut self, saved: Vec<(String, SavedState<'_>)>) -> Result<()> {
        self.with_states(|states, w| {
            let is_known = |name| states.iter().any(|slot| slot.saving.name() == Some(name));
            if let Some((name, _)) = saved.iter().find(|(name, _)| !is_known(name)) {
                return Err(Fault::new(format!(
                    "the save has the state `{name}`, which this world lacks: \
                     call `set_saved_state` before loading it"
                )));
            }
            for slot in states {
                let Saving::Saved { name, unpack, .. } = slot.saving else { continue };
                let Some((_, state)) = saved.iter().find(|(saved_name, _)| saved_name == name)
                else {
                    return Err(Fault::new(format!("the save lacks the state `{name}`")));
                };
                slot.value = unpack(state, w).map_err(|fault| in_state(fault, name))?;
            }
            Ok(())
        })
    }
}

impl Saving {
    fn name(self) -> Option<&'static str> {
        if let Saving::Saved { name, .. } = self { Some(name) } else { None }
    }
}

fn in_state(fault: Fault, name: &str) -> Fault {
    fault.prefixed(format_args!("the state `{name}` "))
}

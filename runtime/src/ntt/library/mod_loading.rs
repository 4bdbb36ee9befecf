//! Loading and unloading other mods. A path starts at the calling mod's folder.
//!
//! Each takes effect at once and gives true, which `wait` takes as one frame. A path that matches
//! no file is a warning for the host, and an error in the loaded mod does not reach the caller.

use crate::ntt::loading::command::{Action, Command};
use crate::vm::State;

functions! {
    mod_sideload for ModApi,
    mod_load = ["mod_load", "mod_loadlive"] for ModApi,
    mod_loadtext for ModApi,
    mod_unload for ModApi,
}

/// Always true: every mod may load others.
pub fn mod_sideload() -> bool {
    true
}

/// Starts a mod, in place of any other of its type and name. `.gml` or `.mod.gml` may be left out.
pub fn mod_load(w: &mut State, path: String) -> bool {
    w.sideload(Command::LoadMod { path: &path, mod_type: "mod" });
    true
}

/// Runs a command file, or a folder's main one.
pub fn mod_loadtext(w: &mut State, path: String) -> bool {
    w.sideload(Command::LoadCommands(&path));
    true
}

/// Runs the `cleanup` of the mod with this file name, and unloads it.
pub fn mod_unload(w: &mut State, path: String) -> bool {
    w.sideload(Command::Manage(Action::Unload, &path));
    true
}

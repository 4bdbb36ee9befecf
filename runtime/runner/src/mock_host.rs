//! The mock host: it records each host call and returns a placeholder, and creates the
//! game's instances and their variables when a mod reads them.

use crate::output_buffer::{OutputBuffer, Stream};
use crate::placeholders::{self, Placeholder};
use crate::state_dump::format_briefly;
use crate::watchdog::Watchdog;
use gml2rs_runtime::Sprite;
use gml2rs_runtime::abi::instances::Target;
use gml2rs_runtime::abi::program::{FunctionId, MockHostHooks, ProgramId};
use gml2rs_runtime::abi::{AssetKind, ImportKind, Object, State, Text, Value};
use std::sync::{Arc, Once};

pub(crate) const SPRITE_SIZE: f64 = 16.0;
/// The object of the instance that callbacks run on.
const PLAYER_OBJECT: &str = "Player";

pub(crate) struct MockHost {
    output_buffer: Arc<OutputBuffer>,
    /// Whether the objects are the game's. A project's are its own.
    owns_objects: bool,
    pub watchdog: Option<Arc<Watchdog>>,
    first_use: Once,
}

impl MockHost {
    pub fn install(
        w: &mut State,
        output_buffer: Arc<OutputBuffer>,
        owns_objects: bool,
        watchdog: Option<Arc<Watchdog>>,
    ) -> Arc<MockHost> {
        let host =
            Arc::new(MockHost { output_buffer, owns_objects, watchdog, first_use: Once::new() });
        if owns_objects {
            w.set_default_sprite(Sprite::centred(SPRITE_SIZE, SPRITE_SIZE));
        }
        w.set_mock_host(host.clone());
        let shared_host = host.clone();
        w.bind_missing(move |name, kind| {
            let (host, name) = (shared_host.clone(), name.to_owned());
            Arc::new(move |arguments, w| host.handle_host_call(w, &name, kind, arguments))
        });
        host
    }

    /// Reports the first use of the mock host.
    pub fn report_first_use(&self, name: &str) {
        self.first_use.call_once(|| {
            let note = format!(
                "note: there is no game, so a mock host returns placeholders for `{name}` \
                 and all else that the API declares"
            );
            self.output_buffer.write(Stream::Errors, &note);
        });
    }

    fn handle_host_call(
        &self,
        w: &mut State,
        name: &str,
        kind: ImportKind,
        arguments: &[Value],
    ) -> Value {
        self.report_first_use(name);
        if self.output_buffer.has_log_file(Stream::HostCalls) {
            let mut formatted: Vec<String> =
                arguments.iter().map(|it| format_briefly(w, *it)).collect();
            let assigned = formatted.pop_if(|_| kind == ImportKind::HostSetter);
            let line = match kind {
                ImportKind::HostFunction => format!("{name}({})", formatted.join(", ")),
                _ if formatted.is_empty() => name.to_owned(),
                _ => format!("{name}[{}]", formatted.join(", ")),
            };
            let assigned = assigned.map(|value| format!(" = {value}")).unwrap_or_default();
            self.output_buffer.write(Stream::HostCalls, &(line + &assigned));
        }
        Placeholder::of_host(name).value(w, "")
    }

    /// Whether the game would have given this object's instances variables of its own.
    fn is_game_object(&self, w: &State, object: i32) -> bool {
        let name = w.asset_names(AssetKind::Object).get(object as usize);
        name.is_some_and(|name| {
            name == PLAYER_OBJECT || (self.owns_objects && name != "CustomObject")
        }) && !w.runs_project()
    }

    /// The instance that a program's callbacks run on.
    pub fn get_or_create_player(&self, w: &mut State, program: ProgramId) -> Option<Object> {
        self.report_first_use(PLAYER_OBJECT);
        w.define_asset(PLAYER_OBJECT, AssetKind::Object);
        let object = w.object_named(PLAYER_OBJECT)?;
        if let Some(player) = w.instances_of(object).next() {
            return Some(player);
        }
        // Its id takes the form that the program's dialect expects.
        let outer = w.get_current_program();
        w.switch_to(program);
        let player = w.create_instance(object, 0.0, 0.0).ok();
        w.switch_to(outer);
        player
    }

    /// Calls a function on the player, as a thread of its own. Gives `None` if it waits or fails.
    pub fn call(&self, w: &mut State, function: FunctionId) -> Option<Value> {
        let (program, name) = (w.function(function).program, w.function(function).name.clone());
        let player = self.get_or_create_player(w, program);
        if let Some(player) = player.filter(|_| w.program(program).mod_type == "weapon") {
            let (wep, name) = (w.heap.intern("wep").text(), w.program(program).name.clone());
            let name = Placeholder::ModName.value(w, &name);
            w.set_member(player, wep, name).ok()?;
        }
        let scope = player.map_or(w.get_host_scope(), Object::value);
        let arguments = placeholders::arguments(w, program, &name);
        w.run_event_with(function, scope, &arguments)
    }
}

impl MockHostHooks for MockHost {
    fn variable(&self, w: &mut State, owner: Value, name: Text) -> Option<Value> {
        let instance = match w.target(owner) {
            Target::Object(object) if w.instance_count(object) == 0 => {
                let should_create = self.is_game_object(w, object) && !w.is_custom(object);
                should_create.then(|| w.create_instance(object, 0.0, 0.0).ok())??
            }
            _ => w.scope_of(owner).filter(|scope| w.is_instance(*scope))?,
        };
        let object =
            Some(w.object_of(instance)).filter(|object| self.is_game_object(w, *object))?;
        self.report_first_use(&format!("{}.{}", w.object_name(object), w.heap.str(name)));
        w.find_member(instance, name).or_else(|| {
            let is_player = w.object_named(PLAYER_OBJECT) == Some(object);
            let value = Placeholder::of_variable(&w.heap.str(name), is_player).value(w, "");
            // An array must be kept, for a write to an element to last.
            if value.as_array().is_some() {
                w.set_member(instance, name, value).ok()?;
            }
            Some(value)
        })
    }

    fn step(&self, w: &mut State, program: ProgramId, function: FunctionId) -> bool {
        let runs_on_player =
            matches!(w.program(program).mod_type.as_str(), "weapon" | "race" | "skin");
        if runs_on_player && self.owns_objects {
            self.call(w, function);
        }
        runs_on_player && self.owns_objects
    }

    #[inline]
    fn may_start(&self, w: &State, function: FunctionId) -> bool {
        self.watchdog.as_ref().is_none_or(|watchdog| watchdog.may_start(w, function))
    }
}

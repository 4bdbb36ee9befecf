//! The events of a project's objects: which function handles each, and when they run.
//!
//! A handler is an ordinary script function, found by the name that GameMaker gives it, such as
//! `gml_Object_obj_ship_Step_0`. So the engines know nothing of events.

use super::hooks::{CustomEventHooks, TimeSourceHooks};
use crate::error::Result;
use crate::heap::{Array, Object};
use crate::program::image::{AssetKind, ProgramKind};
use crate::value::{FunctionId, ProgramId, Value, canonical};
use crate::vm::State;
use crate::vm::hooks::ExceptionHooks;
use crate::vm::instances::{ALL, field};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The word for each type of event in a handler's name, at the value of its `ev_` constant.
pub const TYPE_NAMES: [&str; 15] = [
    "Create",
    "Destroy",
    "Alarm",
    "Step",
    "Collision",
    "Keyboard",
    "Mouse",
    "Other",
    "Draw",
    "KeyPress",
    "KeyRelease",
    "Trigger",
    "CleanUp",
    "Gesture",
    "PreCreate",
];
pub const HANDLER_PREFIX: &str = "gml_Object_";
/// The function that starts the first room's instances.
pub const ROOM_INSTANCES: &str = "gml_Room_instances";
/// The first room's creation code.
pub const ROOM_CODE: &str = "gml_Room_code";
/// The function that calls the extensions' functions for the end of the game.
pub const EXTENSION_FINALIZERS: &str = "gml_Extension_finalizers";

pub(crate) const ALARMS: usize = 12;
const ALARM_OFF: Value = Value::real(-1.0);

/// An event of an instance: a type and a number, as `event_perform` takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event(pub i32, pub i32);

impl Event {
    /// The instance has just been made.
    pub const CREATE: Event = Event(0, 0);
    /// It is being destroyed: a custom object's `on_destroy`.
    pub const DESTROY: Event = Event(1, 0);
    /// Each frame, before motion: `on_step`.
    pub const STEP: Event = Event(3, 0);
    /// First in each frame: `on_begin_step`.
    pub const BEGIN_STEP: Event = Event(3, 1);
    /// Last in each frame: `on_end_step`.
    pub const END_STEP: Event = Event(3, 2);
    /// Its sprite has shown its last image: `on_anim`.
    pub const ANIMATION_END: Event = Event(7, 7);
    /// The main draw event: `on_draw`.
    pub const DRAW: Event = Event(8, 0);
    const GAME_START: Event = Event(7, 2);
    const GAME_END: Event = Event(7, 3);
    const ROOM_START: Event = Event(7, 4);
    const ROOM_END: Event = Event(7, 5);
    /// It is being removed, with or without its destroy event: `on_cleanup`.
    pub const CLEAN_UP: Event = Event(12, 0);
    /// Sets the variables that the object's editor defines.
    pub(crate) const PRE_CREATE: Event = Event(14, 0);
    /// Sets the built-in variables that the object's editor defines, such as `sprite_index`.
    const BUILT_IN_VARIABLES: Event = Event(14, 1);
    const COLLISION_TYPE: i32 = 4;
    /// Pre-draw, begin, draw, end and post-draw, then the three for the GUI.
    const DRAW_NUMBERS: [i32; 8] = [76, 72, 0, 73, 77, 74, 64, 75];

    #[cfg(feature = "files")]
    pub(crate) const SAVE_LOAD: Event = Event(7, 72);

    const fn alarm(index: usize) -> Event {
        Event(2, index as i32)
    }

    const fn draw(number: i32) -> Event {
        Event(8, number)
    }

    /// User event 0 to 15.
    pub const fn user(number: i32) -> Event {
        Event(7, 10 + number)
    }
}

/// The host's handler of the events of `self`. It takes the object whose code is needed.
pub(crate) type EventHandler = Arc<dyn Fn(&mut State, i32, Event) -> Result<()> + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Events {
    /// For each event, the objects that have a function of their own for it.
    handlers: Arc<FxHashMap<Event, FxHashMap<i32, FunctionId>>>,
    pub host: Option<EventHandler>,
    /// How many projects are loaded. With none, events are for custom objects and the host.
    projects: usize,
    /// Whether a project uses the variable `alarm`, which every new instance then needs.
    alarms_are_read: bool,
    /// The running event, and the object whose handler it is.
    current: Option<(Event, i32)>,
    /// The ids of the instances whose destroy or clean-up event is running.
    dying: Vec<Value>,
    /// Whether an uncaught error keeps the rest of a project's events from running.
    pub stop_at_error: bool,
    pub game_ended: bool,
}

impl State {
    pub(crate) fn run_draw_events(&mut self) {
        for event in Event::DRAW_NUMBERS.map(Event::draw) {
            let mut instances = self.listeners(event);
            let depth = |instance: &Object| canonical(self.number_field(*instance, field::DEPTH));
            instances.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
            self.for_each_collecting(instances, |w, instance| {
                if w.number_field(instance, field::VISIBLE) > 0.5 {
                    w.deliver(instance, event);
                }
            });
        }
    }

    pub(crate) fn game_ended(&self) -> bool {
        self.engine.events.game_ended
    }

    #[inline]
    pub fn runs_project(&self) -> bool {
        self.engine.events.projects > 0
    }

    fn project_halted(&self) -> bool {
        self.engine.events.stop_at_error
            && (!self.host.uncaught.is_empty() || self.has_handled_exception())
    }

    /// Runs the scripts' top-level code, then enters the first room.
    pub(crate) fn start_project(&mut self, program: ProgramId) {
        self.add_handlers(program);
        self.for_each_collecting(self.program(program).top_level.clone(), |w, function| {
            if !w.project_halted() {
                w.run_event(function, w.program_globals(program).value());
            }
        });
        self.enter_first_room(program);
    }

    /// Finds the handlers afresh, after a save or a reload has changed what is loaded.
    pub(crate) fn find_handlers(&mut self) {
        (
            self.engine.events.handlers,
            self.engine.events.projects,
            self.engine.events.alarms_are_read,
        ) = Default::default();
        for program in self.linked.loaded.clone() {
            if self.program(program).kind == ProgramKind::Project {
                self.add_handlers(program);
            }
        }
    }

    fn add_handlers(&mut self, program: ProgramId) {
        let info = self.linked.programs[program.index()].info.clone();
        for (name, function) in &info.scripts {
            let name = str::from_utf8(name).ok().and_then(|name| name.strip_prefix(HANDLER_PREFIX));
            if let Some((object, event)) = name.and_then(|name| self.handled_by(name)) {
                let handlers = Arc::make_mut(&mut self.engine.events.handlers);
                handlers.entry(event).or_default().insert(object, *function);
            }
        }
        self.engine.events.projects += 1;
        self.engine.events.alarms_are_read |=
            info.code.with_image(|image| image.names.contains(&"alarm"));
    }

    /// Reads `object_Type_number`, where a collision's number is the other object's name.
    fn handled_by(&self, name: &str) -> Option<(i32, Event)> {
        let object = |name| self.asset(name).filter(|(kind, _)| *kind == AssetKind::Object);
        name.match_indices('_').find_map(|(split, _)| {
            let (word, number) = name[split + 1..].split_once('_')?;
            let event_type = TYPE_NAMES.iter().position(|known| *known == word)?;
            let number = number.parse().ok().or_else(|| Some(object(number)?.1))?;
            Some((object(&name[..split])?.1, Event(event_type as i32, number)))
        })
    }

    fn enter_first_room(&mut self, program: ProgramId) {
        for (name, event) in [(ROOM_INSTANCES, Event::GAME_START), (ROOM_CODE, Event::ROOM_START)] {
            if let Some(function) = self.find_script(program, name.as_bytes())
                && !self.project_halted()
            {
                self.run_event(function, self.host.scope);
            }
            self.broadcast(event);
        }
    }

    /// Ends the room and the game, and forgets the project's handlers.
    pub(crate) fn stop_project(&mut self, program: ProgramId) {
        if self.engine.events.projects == 1 {
            self.broadcast(Event::ROOM_END);
            self.broadcast(Event::GAME_END);
            let instances = self.listeners(Event::CLEAN_UP);
            self.for_each_collecting(instances, |w, instance| {
                w.as_thread(|w| w.destroy_instance(instance, false));
            });
        }
        if let Some(function) = self.find_script(program, EXTENSION_FINALIZERS.as_bytes()) {
            self.run_event(function, self.program_globals(program).value());
        }
        self.engine.events.projects = self.engine.events.projects.saturating_sub(1);
        let functions = &self.linked.functions;
        Arc::make_mut(&mut self.engine.events.handlers).retain(|_, by_object| {
            by_object.retain(|_, function| functions[function.index()].program != program);
            !by_object.is_empty()
        });
    }

    /// The instances' part of a frame, in GameMaker's order.
    pub(crate) fn step_instances(&mut self) {
        let for_mods = !self.runs_project();
        if for_mods && self.instance_count(ALL) == 0 {
            return;
        }
        self.remember_positions();
        self.animate();
        self.broadcast(Event::BEGIN_STEP);
        if for_mods {
            self.bury_the_dead();
        } else {
            self.run_time_sources();
            self.count_alarms_down();
        }
        self.broadcast(Event::STEP);
        self.move_instances();
        if for_mods {
            self.deliver_collisions();
        }
        self.broadcast(Event::END_STEP);
    }

    /// The function that `object` runs for an event, and the ancestor that it has it from.
    fn handler(&self, object: i32, event: Event) -> Option<(i32, FunctionId)> {
        let by_object = self.engine.events.handlers.get(&event)?;
        self.lineage(object).find_map(|owner| Some((owner, *by_object.get(&owner)?)))
    }

    /// The instances that have a handler, oldest first. Running GML does not move them, since
    /// they are older than any region that it collects.
    fn listeners(&mut self, event: Event) -> Vec<Object> {
        if !self.runs_project() {
            return self.list_custom_listeners(event);
        }
        if !self.engine.events.handlers.contains_key(&event) {
            return Vec::new();
        }
        let objects = 0..self.asset_names(AssetKind::Object).len() as i32;
        let has_handler =
            |object| self.instance_count(object) > 0 && self.handler(object, event).is_some();
        let listening: Vec<bool> = objects.map(has_handler).collect();
        if !listening.contains(&true) {
            return Vec::new();
        }
        let listens = |instance: &Object| listening[self.object_of(*instance) as usize];
        self.instances_of(ALL).filter(listens).collect()
    }

    pub(crate) fn broadcast(&mut self, event: Event) {
        if !self.runs_project() {
            return self.broadcast_callbacks(event);
        }
        let instances = self.listeners(event);
        self.for_each_collecting(instances, |w, instance| w.deliver(instance, event));
    }

    pub(crate) fn deliver(&mut self, instance: Object, event: Event) {
        if !self.is_destroyed(instance) {
            let saved = self.replace_scopes(instance.value(), instance.value());
            self.as_thread(|w| w.run_handler(w.object_of(instance), event));
            self.restore_scopes(saved);
        }
    }

    #[inline]
    pub(crate) fn as_thread(&mut self, work: impl FnOnce(&mut State) -> Result<()>) {
        if !self.project_halted() {
            if let Err(fault) = work(self) {
                self.raise(fault);
            }
            self.end_thread();
        }
    }

    /// Runs an event that a script has caused, with `self` and `other` as they are.
    pub(crate) fn perform(&mut self, object: i32, event: Event) -> Result<()> {
        self.run_handler(object, event)?;
        if self.runs_project() || event == Event::PRE_CREATE {
            return Ok(());
        }
        self.engine.events.host.clone().map_or(Ok(()), |handle| handle(self, object, event))
    }

    fn run_handler(&mut self, object: i32, event: Event) -> Result<()> {
        if !self.runs_project() {
            return self.perform_callback(object, event);
        }
        let find_handler = |event| Some((event, self.handler(object, event)?));
        let found = match event {
            // A collision event for an object also handles its descendants.
            Event(Event::COLLISION_TYPE, target) => {
                self.lineage(target).find_map(|ancestor| find_handler(Event(event.0, ancestor)))
            }
            _ => find_handler(event),
        };
        let Some((event, (owner, function))) = found else { return Ok(()) };
        let outer = self.engine.events.current.replace((event, owner));
        let result = self.call_back(self.script_value(function), &[]);
        self.engine.events.current = outer;
        result.map(drop)
    }

    pub(crate) fn perform_inherited(&mut self) -> Result<()> {
        let inherited = (self.engine.events.current)
            .and_then(|(event, owner)| Some((self.object_parent(owner)?, event)));
        inherited.map_or(Ok(()), |(parent, event)| self.perform(parent, event))
    }

    /// Runs an event of `instance`, with the present `self` as `other`.
    pub(crate) fn perform_on(&mut self, instance: Object, event: Event) -> Result<()> {
        let has_callback = matches!(event, Event::DESTROY | Event::CLEAN_UP);
        if self.engine.events.handlers.is_empty()
            && self.engine.events.host.is_none()
            && !has_callback
        {
            return Ok(());
        }
        let saved = self.enter_scope(instance.value());
        let result = self.perform(self.object_of(instance), event);
        self.restore_scopes(saved);
        result
    }

    /// Gives a new instance its alarms and its object's built-in variables.
    pub(crate) fn initialize_built_in_variables(&mut self, instance: Object) -> Result<()> {
        if self.engine.events.alarms_are_read {
            self.alarms_or_new(instance)?;
        }
        if self.runs_project() {
            self.perform_on(instance, Event::BUILT_IN_VARIABLES)?;
        }
        Ok(())
    }

    /// Gives a new instance its alarms and all its object's variables.
    pub(crate) fn prepare_instance(&mut self, instance: Object) -> Result<()> {
        self.initialize_built_in_variables(instance)?;
        self.perform_on(instance, Event::PRE_CREATE)
    }

    pub(crate) fn perform_create(&mut self, instance: Object) -> Result<()> {
        self.perform_on(instance, Event::CREATE)
    }

    /// Runs the destroy event if asked, and the clean-up event always, then removes the instance.
    pub(crate) fn destroy_instance(&mut self, instance: Object, runs_event: bool) -> Result<()> {
        let id = self.heap.field(instance, field::ID);
        if self.is_destroyed(instance) || self.engine.events.dying.contains(&id) {
            return Ok(());
        }
        self.engine.events.dying.push(id);
        let events = runs_event.then_some(Event::DESTROY).into_iter().chain([Event::CLEAN_UP]);
        let result = { events }.try_for_each(|event| self.perform_on(instance, event));
        self.engine.events.dying.pop();
        self.remove_instance(instance);
        result
    }

    /// The array in the instance's variable `alarm`.
    pub(crate) fn alarms(&self, instance: Object) -> Option<Array> {
        let name = self.heap.find_symbol(b"alarm")?.text();
        self.heap.own_member(instance, name)?.as_array()
    }

    pub(crate) fn alarms_or_new(&mut self, instance: Object) -> Result<Array> {
        self.alarms(instance).map_or_else(|| self.set_alarms(instance, &[ALARM_OFF; ALARMS]), Ok)
    }

    pub(crate) fn set_alarms(&mut self, instance: Object, counts: &[Value]) -> Result<Array> {
        let (name, alarms) = (self.heap.intern("alarm").text(), self.heap.new_array(counts));
        self.set_member(instance, name, alarms.value()).map(|()| alarms)
    }

    /// An alarm with no handler stands still. One that has run rests at 0 for a frame, then at -1.
    fn count_alarms_down(&mut self) {
        for index in 0..ALARMS {
            let instances = self.listeners(Event::alarm(index));
            let mut region = self.heap.region();
            for instance in instances {
                let Some(alarms) = self.alarms(instance) else { continue };
                let count =
                    self.heap.array_get(alarms, index).and_then(|it| self.heap.as_number(it));
                let Some(count) = count.map(f64::trunc).filter(|count| *count >= 0.0) else {
                    continue;
                };
                self.as_thread(|w| w.heap.array_set(alarms, index, Value::real(count - 1.0)));
                if count == 1.0 {
                    self.deliver(instance, Event::alarm(index));
                    self.collect_if_outgrown(&mut region, &mut []);
                }
            }
        }
    }

    /// `self`, for the functions that only an instance can call.
    pub(crate) fn this_instance(&self) -> Result<Object> {
        let instance = self.this.as_object().filter(|scope| self.is_instance(*scope));
        instance.ok_or_else(|| self.expected("an instance", self.this).prefixed("`self` "))
    }

    /// Sets whether an uncaught error ends the frame.
    pub fn set_stop_at_error(&mut self, stop_at_error: bool) {
        self.engine.events.stop_at_error = stop_at_error;
    }
}

//! GameMaker projects, their objects' events, and plain folders of scripts.

use crate::Scratch;
use serde_json::{Value, json};

/// Writes a project as GameMaker lays it out.
struct Project {
    scratch: Scratch,
    resources: Vec<Value>,
}

fn link(kind: &str, name: &str) -> Value {
    json!({ "name": name, "path": format!("{kind}/{name}/{name}.yy") })
}

impl Project {
    fn new() -> Project {
        Project { scratch: Scratch::with(&[]), resources: Vec::new() }
    }

    fn add(mut self, kind: &str, name: &str, settings: Value, files: &[(&str, &str)]) -> Project {
        self.resources.push(json!({ "id": link(kind, name) }));
        self.scratch.write(&format!("{kind}/{name}/{name}.yy"), settings.to_string());
        for (file, code) in files {
            self.scratch.write(&format!("{kind}/{name}/{file}.gml"), code);
        }
        self
    }

    fn script(self, name: &str, code: &str) -> Project {
        self.add("scripts", name, json!({}), &[(name, code)])
    }

    fn object(self, name: &str, mut settings: Value, events: &[(&str, &str)]) -> Project {
        let listed = events.iter().map(|(file, _)| {
            let (word, number) = file.split_once('_').unwrap();
            let event_type =
                gml2rs_runtime::abi::events::TYPE_NAMES.iter().position(|it| *it == word);
            json!({ "eventType": event_type, "eventNum": number.parse::<u32>().unwrap() })
        });
        settings["eventList"] = listed.collect();
        self.add("objects", name, settings, events)
    }

    fn finish(self) -> Scratch {
        // GameMaker ends every list with a comma.
        let resources: String = self.resources.iter().map(|it| format!("{it},\n")).collect();
        self.scratch.write("game.yyp", format!("{{\"resources\": [\n{resources}],}}"));
        self.scratch
    }
}

const CREATE_SHIP: &str = "instance_create_depth(0, 0, 0, ship);";

pub fn game() -> Scratch {
    let hull = json!({ "name": "hull", "varType": 0, "value": "10" });
    let label = json!({ "name": "label", "varType": 2, "value": "the \"one\"" });
    let hull_is = |value| json!([{ "objectId": link("objects", "craft"), "propertyId": link("objects", "hull"), "value": value }]);
    let placed = |name, x, properties| {
        json!({ "name": name, "objectId": link("objects", "ship"), "x": x, "y": 0.0,
                "hasCreationCode": name == "inst_A", "properties": properties })
    };
    let room = json!({
        "creationCodeFile": "${project_dir}/rooms/start/RoomCreationCode.gml",
        "instanceCreationOrder": [link("rooms", "inst_B"), link("rooms", "inst_A")],
        "layers": [{ "depth": 100, "instances": [
            placed("inst_A", 1.0, json!([])), placed("inst_B", -2.0, hull_is("30")),
        ]}],
    });
    Project::new()
        .script("util", "function say(what) { show_debug_message($\"{what} {x}\"); }")
        .object("craft", json!({ "properties": [hull, label] }), &[
            ("Create_0", "say($\"create {label} {hull} {depth}\");"),
            ("Step_1", "say(\"begin\");"),
            ("Other_10", "say(\"user\");"),
            ("CleanUp_0", "say(\"clean\");"),
        ])
        .object(
            "ship",
            json!({ "parentObjectId": link("objects", "craft"), "overriddenProperties": hull_is("20") }),
            &[
                ("Create_0", "event_inherited(); hspeed = 4; friction = 1;"),
                ("Alarm_1", "event_user(0); event_perform(ev_step, ev_step_end); instance_destroy();"),
                ("Step_0", "say(\"step\");"),
                ("Step_2", "say($\"end {xprevious}\");"),
                ("Destroy_0", "say(\"destroy\"); instance_destroy();"),
                ("Other_2", "say(\"game start\");"),
                ("Other_4", "say(\"room start\");"),
                ("Other_3", "say(\"game end\");"),
                ("Draw_0", "say(\"draw\");"),
            ],
        )
        .add("rooms", "start", room, &[
            ("InstanceCreationCode_inst_A", "alarm[1] = 2; say(\"placed\");"),
            ("RoomCreationCode", "show_debug_message($\"room {inst_B.hull}\");"),
        ])
        .finish()
}

#[test]
fn events_run_in_gamemakers_order() {
    let expected = [
        "create the \"one\" 30 100 -2, create the \"one\" 20 100 1, placed 1",
        "game start -2, game start 1, room 30, room start -2, room start 1",
        "begin -2, begin 1, step -2, step 1, end -2 1, end 1 4",
        "begin 1, begin 4, user 4, end 4 4, destroy 4, clean 4, step 1, end 1 3",
        "game end 3, clean 3",
    ];
    assert_eq!(game().printed("game.yyp --frames 2"), expected.join(", "));
}

#[test]
fn draw_events_run_when_the_host_asks_and_deepest_first() {
    use gml2rs_project::{Input, load};
    let create =
        "array_foreach([1, 3, 2, 4], function(n) { instance_create_depth(0, 0, n, ship); });";
    let events = [
        ("Create_0", "visible = depth != 4;"),
        ("Draw_0", "global.drawn += string(depth);"),
        ("Draw_64", "global.drawn += \"g\";"),
    ];
    let scratch = Project::new()
        .script("start", &format!("global.drawn = \"\"; {create}"))
        .object("ship", json!({}), &events)
        .finish();
    let bundle = load(Input::Path(&scratch.path("")), &Default::default()).bundle.unwrap();
    let mut world = gml2rs_runtime::World::new();
    let bundle = gml2rs_interpreter::bundle(&bundle, gml2rs_interpreter::Engine::Vm);
    let game = world.load(&bundle).unwrap()[0];
    world.step().unwrap();
    world.draw().unwrap();
    assert_eq!(world.get::<String>(game, "drawn").unwrap(), "321ggg");
}

#[test]
fn an_uncaught_error_ends_a_project() {
    let events =
        [("Step_0", "show_debug_message(\"step\"); throw \"bang\";"), ("Step_2", "throw 1;")];
    let project = Project::new().script("start", &CREATE_SHIP.repeat(2));
    let run =
        project.object("ship", json!({}), &events).finish().gml2rs("run . --engine vm --frames 5");
    assert_eq!((run.status, &*run.output), (1, "step\n"));
    assert_eq!(
        run.errors,
        "error: bang\n    at gml_Object_ship_Step_0 (objects/ship/Step_0.gml:1)\n"
    );
}

#[test]
fn game_end_stops_the_frames() {
    let events = [
        ("Create_0", "alarm_set(0, 3);"),
        ("Alarm_0", "game_end();"),
        ("Step_0", "show_debug_message(alarm_get(0));"),
    ];
    let scratch = Project::new().script("start", CREATE_SHIP).object("ship", json!({}), &events);
    assert_eq!(scratch.finish().printed(". --frames 50"), "2, 1, 0");
}

#[test]
fn extensions_macros_and_assets_are_shared() {
    let extension = json!({ "files": [{
        "filename": "tools.gml",
        "init": "tools_start",
        "functions": [{ "name": "double", "externalName": "tools_double" }],
        "constants": [{ "name": "LIMIT", "value": "21" }],
    }]});
    let tools =
        "#define tools_start\nglobal.ready = true;\n#define tools_double\nreturn argument0 * 2;";
    let code = "var wait = MODE; show_debug_message([global.ready, double(LIMIT), wait, asset_get_type(spr_ship) == asset_sprite]);";
    let scratch = Project::new()
        .script("start", code)
        .script("settings", "#macro MODE 1\n#macro Release:MODE 2")
        .add("sprites", "spr_ship", json!({}), &[])
        .add("extensions", "tools", extension, &[("tools", tools)])
        .finish();
    assert_eq!(scratch.printed("."), "[ 1,42,1,1 ]");
    assert_eq!(scratch.printed(". --configuration Release"), "[ 1,42,2,1 ]");
}

#[test]
fn a_damaged_project_is_refused_with_the_place() {
    let scratch = Scratch::with(&[
        ("cut.yyp", "{\n\"resources\": [\n{]"),
        ("old.yyp", r#"{"resources": [{"Key": "1", "Value": {}}]}"#),
        ("deep.yyp", &("{a: ".to_owned() + &"[/*]*/".repeat(100_000))),
    ]);
    scratch.gml2rs("check cut.yyp").says(1, &["cut.yyp:3:1"]);
    scratch.gml2rs("check old.yyp").says(1, &["before GameMaker 2.3"]);
    scratch
        .gml2rs("check deep.yyp")
        .says(1, &["nesting depth exceeds the limit of 500", "deep.yyp:1"]);
    scratch.gml2rs("check .").says(2, &["contains several projects"]);
}

#[test]
fn a_plain_folder_is_one_program() {
    let scratch = Scratch::with(&[
        ("a.gml", "wait 1; show_debug_message(triple(Size.large));"),
        ("sub/b.gml", "enum Size { small, large } function triple(n) { return n * 3; }"),
    ]);
    assert_eq!(scratch.printed("."), "3");
    scratch.write("broken.gml", "x = (;");
    scratch.gml2rs("check .").says(1, &["broken.gml:1:6"]);
    let run = scratch.gml2rs("run . --engine vm --keep-going");
    assert_eq!((run.status, &*run.output), (1, "3\n"));
}

#[test]
fn calls_that_only_the_run_can_resolve_are_accepted() {
    let code = r#"
        #macro ON_START (undefined)
        if (is_method(ON_START)) ON_START();
        var parts = {};
        for (var i = 0; i < 2; i++) parts[$ "part" + string(i + 1)] = function() { return 7; };
        with (parts) show_debug_message(part2());
    "#;
    assert_eq!(Project::new().script("start", code).finish().printed("."), "7");
}

#[test]
fn background_saves_and_loads_are_reported_in_the_next_frame() {
    let create = r#"
        var buffer = buffer_create(1, buffer_fixed, 1);
        buffer_async_group_begin("slot");
        buffer_save_async(buffer, "a.bin", 0, 1);
        buffer_load_async(buffer, "a.bin", 0, -1);
        show_debug_message([buffer_async_group_end(), buffer_load_async(buffer, "b.bin", 0, -1)]);
    "#;
    let report = r#"show_debug_message([async_load[? "id"], async_load[? "status"]]);"#;
    let scratch = Project::new()
        .script("start", CREATE_SHIP)
        .object("ship", json!({}), &[("Create_0", create), ("Other_72", report)])
        .finish();
    assert_eq!(scratch.printed(". --frames 2"), "[ 0,1 ], [ 0,1 ], [ 1,0 ]");
}

#[test]
fn configurations_inherit_macros_and_options() {
    let code = r#"
        #macro LEVEL_COUNT 1
        #macro Mobile:LEVEL_COUNT 2
        #macro PRICE 5
        #macro Mobile:PRICE 3
        #macro Demo:PRICE 0
        show_debug_message([os_get_config(), LEVEL_COUNT, PRICE, game_get_speed(gamespeed_fps)]);
    "#;
    let scratch = Project::new().script("start", code).finish();
    let mobile = json!({ "name": "Mobile", "children": [{ "name": "Demo", "children": [] }] });
    let project = json!({
        "resources": [{ "id": link("scripts", "start") }],
        "configs": { "name": "Default", "children": [mobile] },
    });
    scratch.write("game.yyp", project.to_string());
    let options = json!({
        "option_game_speed": 60,
        "ConfigValues": { "Mobile": { "option_game_speed": "30" } },
    });
    scratch.write("options/main/options_main.yy", options.to_string());
    assert_eq!(scratch.printed("."), r#"[ "Default",1,5,60 ]"#);
    assert_eq!(scratch.printed(". --configuration Demo"), r#"[ "Demo",2,0,30 ]"#);
    let run = scratch.gml2rs("check . --configuration Dmeo");
    run.says(2, &["no configuration `Dmeo`", "`Default`, `Mobile`, `Demo`"]);
}

#[test]
fn a_built_executable_contains_the_included_files() {
    let code = r#"show_debug_message(file_text_read_string(file_text_open_read("level.txt")));"#;
    let scratch = Project::new().script("start", code).finish();
    // The second build must not come from the cache.
    for contents in ["first", "second"] {
        scratch.write("datafiles/level.txt", contents);
        scratch.gml2rs("build game.yyp -o game.exe").says(0, &[]);
        std::fs::remove_dir_all(scratch.path("datafiles")).unwrap();
        let run = crate::Run::of(&mut std::process::Command::new(scratch.path("game.exe")));
        assert_eq!(run.lines(), contents);
    }
}

#[test]
fn errors_in_a_global_pragma_name_its_line() {
    let code = "\ngml_pragma(\"global\", \"x = (;\");";
    Project::new().script("start", code).finish().gml2rs("check .").says(1, &["start.gml:2"]);
    let scratch = Project::new().script("start", "gml_pragma(\"global\", global.code);").finish();
    scratch.gml2rs("check .").says(1, &["must be a constant string"]);
}

#[test]
fn rooms_and_instances_inherit_creation_code() {
    let base = json!({ "creationCodeFile": "rooms/base/RoomCreationCode.gml" });
    let instance = json!({
        "name": "inst_A", "objectId": link("objects", "ship"), "inheritCode": true,
        "inheritedItemId": { "name": "inst_A", "path": "rooms/base/base.yy" },
    });
    let derived = json!({
        "parentRoom": link("rooms", "base"), "inheritCode": true,
        "layers": [{ "instances": [instance] }],
    });
    let scratch = Project::new()
        .object("ship", json!({}), &[])
        .add("rooms", "derived", derived, &[])
        .add(
            "rooms",
            "base",
            base,
            &[
                ("InstanceCreationCode_inst_A", "show_debug_message(\"instance\");"),
                ("RoomCreationCode", "show_debug_message(\"room\");"),
            ],
        )
        .finish();
    assert_eq!(scratch.printed("."), "instance, room");
}

#[test]
fn an_extensions_final_function_runs_last() {
    let extension = json!({ "files": [{ "filename": "tools.gml", "final": "tools_stop" }] });
    let tools = "#define tools_stop\nshow_debug_message(\"stop\");";
    let scratch = Project::new()
        .script("start", "show_debug_message(\"start\");")
        .add("extensions", "tools", extension, &[("tools", tools)])
        .finish();
    assert_eq!(scratch.printed("."), "start, stop");
}

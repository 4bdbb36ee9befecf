//! Assembles a GameMaker project from the prelude and the framework's unmodified suites.

use crate::Result;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const PRELUDE: [(&str, &str); 3] = [
    ("assertions", include_str!("prelude/assertions.gml")),
    ("engine", include_str!("prelude/engine.gml")),
    ("runner", include_str!("prelude/runner.gml")),
];
/// The included files that the File suite reads.
const INCLUDED_FILES: [&str; 2] = ["testList.csv", "testTable.csv"];
/// Objects that the suites instantiate or name. They need no events.
const EMPTY_OBJECTS: [&str; 6] =
    ["objTest", "objTestAsync", "objTestAsyncSaveLoad", "oTest", "oOther", "oEmpty"];

/// Writes the project to `directory`. `framework` is the framework's `xUnit` project directory.
pub fn write_project(directory: &Path, framework: &Path, suites: &[&str]) -> Result<()> {
    let write_file = |path: &str, contents: &[u8]| {
        let path = directory.join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory))?;
        fs::write(path, contents)
    };
    let copy_file = |path: &str| -> Result<()> {
        let source = framework.join(path);
        let contents = fs::read(&source)
            .map_err(|error| format!("cannot read `{}`: {error}", source.display()))?;
        Ok(write_file(path, &contents)?)
    };
    let mut resources = Vec::new();
    let mut add_resource = |kind: &str, name: &str, mut metadata: Value| -> Result<Value> {
        let path = format!("{kind}/{name}/{name}.yy");
        metadata["name"] = name.into();
        write_file(&path, metadata.to_string().as_bytes())?;
        let id = json!({ "name": name, "path": path });
        resources.push(json!({ "id": id }));
        Ok(id)
    };

    for (name, source) in PRELUDE {
        add_resource("scripts", name, json!({}))?;
        write_file(&format!("scripts/{name}/{name}.gml"), source.as_bytes())?;
    }
    let mut registrations = String::new();
    for suite in suites {
        let prefix = if *suite == "TimeSource" { "Resource" } else { "Basic" };
        let name = format!("{prefix}{suite}TestSuite");
        add_resource("scripts", &name, json!({}))?;
        copy_file(&format!("scripts/{name}/{name}.gml"))?;
        registrations += &format!("register_suite(\"{suite}\", {name});\n");
    }

    for name in EMPTY_OBJECTS {
        add_resource("objects", name, json!({ "eventList": [] }))?;
    }
    let mut events = Vec::new();
    for (event_type, event_number, file, source) in [
        (0, 0, "Create_0", registrations.as_str()),
        (3, 0, "Step_0", "advance_tests();"),
        (7, 72, "Other_72", "run_test_event(\"ev_async_save_load\");"),
    ] {
        events.push(json!({ "eventType": event_type, "eventNum": event_number }));
        write_file(&format!("objects/objRunner/{file}.gml"), source.as_bytes())?;
    }
    let runner = add_resource("objects", "objRunner", json!({ "eventList": events }))?;

    let instance = json!({ "name": "inst_runner", "x": 0, "y": 0, "objectId": runner });
    let room = json!({
        "layers": [{ "name": "Instances", "depth": 0, "instances": [instance] }],
        "instanceCreationOrder": [{ "name": "inst_runner", "path": "rooms/rmEmpty/rmEmpty.yy" }],
        "roomSettings": { "Width": 1366, "Height": 768 },
    });
    let room = add_resource("rooms", "rmEmpty", room)?;

    for name in INCLUDED_FILES {
        copy_file(&format!("datafiles/{name}"))?;
    }
    copy_file("options/main/options_main.yy")?;
    let included_files = INCLUDED_FILES
        .map(|name| json!({ "name": name, "filePath": "datafiles", "CopyToMask": -1 }));
    let project = json!({
        "resources": resources,
        "RoomOrderNodes": [{ "roomId": room }],
        "IncludedFiles": included_files,
    });
    Ok(write_file("suites.yyp", project.to_string().as_bytes())?)
}

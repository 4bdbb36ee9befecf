// Replaces the runner of GameMaker's test framework, which changes rooms between tests.
// Each test prints one line: verdict, suite, kind, name and first failure, separated by tabs.

#macro test_filter filter
#macro suite_filter filter
#macro test_timeout_millis timeout_millis
#macro DEFAULT_TIMEOUT_MILLIS 60000

global.tests = [];
global.next_test_index = 0;
global.current_test = undefined;

function TestSuite() constructor {
    tests = [];
    suite_options = {};

    static config = function(options) { suite_options = options; };

    static addFact = function(name, body, options = {}) {
        array_push(tests, { kind: "fact", name, options, body, rows: [[]] });
    };

    static addTheory = function(name, rows, body, options = {}) {
        array_push(tests, { kind: "theory", name, options, body, rows });
    };

    static addTestAsync = function(name, object, events, options = {}) {
        array_push(tests, { kind: "async", name, options, events });
    };
}

function passes_filter(options) {
    var filter = options[$ "filter"];
    return is_undefined(filter) || filter();
}

function register_suite(suite_name, suite_constructor) {
    var suite = new suite_constructor();
    for (var i = 0; i < array_length(suite.tests); i++) {
        var test = suite.tests[i];
        test.suite_name = suite_name;
        test.verdict = passes_filter(suite.suite_options) && passes_filter(test.options) ? "pass" : "skip";
        test.failure = "";
        array_push(global.tests, test);
    }
}

// Called once per frame. Steps the running async test, or else starts the next test.
function advance_tests() {
    var test = global.current_test;
    if (!is_undefined(test)) {
        if (current_time <= test.deadline) return run_test_event("ev_step");
        record_failure("timed out");
        test_end();
    } else if (global.next_test_index < array_length(global.tests)) {
        start_test(global.tests[global.next_test_index++]);
    } else {
        show_debug_message("all tests have run");
        game_end();
    }
}

function start_test(test) {
    if (test.verdict == "skip") return print_result(test);
    // A wide epsilon left by the previous test would weaken this one's assertions.
    math_set_epsilon(0.00001);
    global.current_test = test;
    test.instance = instance_create_depth(0, 0, 0, objTest);
    if (test.kind == "async") {
        test.deadline = current_time + (test.options[$ "timeout_millis"] ?? DEFAULT_TIMEOUT_MILLIS);
        return run_test_event("ev_create");
    }
    for (var i = 0; i < array_length(test.rows); i++) call_test_function(test.body, test.rows[i]);
    test_end();
}

function call_test_function(body, values) {
    try {
        with (global.current_test.instance) method_call(method(self, body), values);
    } catch (error) {
        if (error == GRAPHICS_REQUIRED) global.current_test.verdict = "graphics";
        else record_failure(is_struct(error) ? error.longMessage : string(error));
    }
}

function run_test_event(event_name) {
    var test = global.current_test;
    if (is_undefined(test) || test.kind != "async") return;
    if (struct_exists(test.events, event_name)) call_test_function(test.events[$ event_name], []);
}

function test_end() {
    var test = global.current_test;
    run_test_event("ev_cleanup");
    instance_destroy(test.instance);
    global.current_test = undefined;
    print_result(test);
}

function record_failure(message) {
    var test = global.current_test;
    if (test.verdict == "fail") return;
    test.verdict = "fail";
    test.failure = string_replace_all(message, "\n", " ");
}

function print_result(test) {
    show_debug_message(string_join("\t", test.verdict, test.suite_name, test.kind, test.name, test.failure));
}

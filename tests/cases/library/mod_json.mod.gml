#define init
var data = json_decode('{"a": [1, 2.5, true], "b": "@@nan$$"}');
trace(data.a[1], data.b, data.a[2] == json_true, json_encode(data));
trace(json_encode({ a: 1 }, "--"));
trace(json_decode("{") == json_error, json_error_text);
trace(json_decode(undefined) == json_error, json_decode("{}") == json_error);

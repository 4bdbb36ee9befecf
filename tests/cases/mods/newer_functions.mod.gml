#define init
var near = instance_create(0, 0, CustomObject), far = instance_create(50, 0, CustomObject);
with (near) {
    trace(instance_nearest(x, y, CustomObject) == near);
    trace(instance_nearest_nonself(x, y, CustomObject) == far);
    instance_delete(far);
    trace(instance_nearest_nonself(x, y, CustomObject) == noone);
}
trace(string_md5("gun"), string_md5_utf8("gun"));
trace(string_sha1("gun"), string_sha1_utf8("gun"));

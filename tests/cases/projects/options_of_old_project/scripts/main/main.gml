// GameMaker wrote this options file before the deprecated behaviours had options, so all apply.
var original = [1];
var copy = original;
copy[0] = 2;
show_debug_message(original);

show_debug_message([real("12px"), real(" -1.5.2"), real("3e"), abs("-3 m")]);
try {
    show_debug_message(real("px12"));
} catch (error) {
    show_debug_message("no number");
}

function Probe() constructor {
    creator_label = other.label;
    static get_other_label = function() { return other.label; };
}
with ({ label: "outer" }) with ({ label: "inner" }) {
    var probe = new Probe();
    show_debug_message(probe.get_other_label());
    show_debug_message(probe.creator_label);
}
show_debug_message([game_get_speed(gamespeed_fps), room_speed]);

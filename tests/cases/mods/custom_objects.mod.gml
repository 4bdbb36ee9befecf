// frames: 3
#define init
with (instance_create(0, 0, CustomObject)) {
    trace(on_step, "on_step" in self);
    name = "ball";
    hspeed = 4;
    friction = 1;
    on_begin_step = script_ref_create(say, "begin");
    on_step = ball_step;
    on_end_step = script_ref_create(say, "end");
    on_destroy = script_ref_create(say, "destroy");
    on_cleanup = script_ref_create(say, "cleanup");
}
with (instance_create(1, 0, CustomSlash)) {
    name = "slash";
    on_step = [];
    on_destroy = script_ref_create(say, "destroy");
    on_cleanup = script_ref_create(say, "cleanup");
    trace(instance_is(self, CustomProjectile));
    on_end_step = script_ref_create(say, "performed");
    event_perform(ev_step, ev_step_end);
    instance_delete(self);
}
with (instance_create(2, 0, CustomEnemy)) {
    name = "enemy";
    my_health = 0;
    on_death = script_ref_create(say, "death");
}
script_bind_step(bound, 0, "bound");

#define say(what)
trace(current_frame, name, what, x, xprevious);

#define ball_step
if (current_frame == 2) instance_destroy();

#define bound(what)
trace(current_frame, what, object_get_name(object_index), script[2]);
if (current_frame == 2) instance_destroy();

// What the suites use from the framework's other scripts and from the game engine.

enum RainbowColors { Red, Orange, Yellow, Green, Blue, Indigo, Violet }

// Only a buffer read returns an int32.
function int32(number) {
    static scratch = buffer_create(4, buffer_fixed, 1);
    buffer_poke(scratch, 0, buffer_s32, number);
    return buffer_peek(scratch, 0, buffer_s32);
}

function log_info() {}

// The filters describe Linux and GameMaker's usual runtime.
function platform_browser() { return false; }
function platform_not_browser() { return true; }
function platform_not_console() { return true; }
function platform_windows() { return false; }
function platform_macosx() { return false; }
function runtime_gmrt() { return false; }
function runtime_not_gmrt() { return true; }

// The size of the view in the framework's first room.
function view_get_wport(view) { return 1366; }
function view_get_hport(view) { return 768; }
#macro application_surface 0

// Scripts cannot read the environment, and only a test for Windows does.
function environment_get_variable(name) { return ""; }

// The host sets the frame rate, and `gml2rs run` has a fixed one.
function game_get_speed(units) { return 60; }
function game_set_speed(rate, units) {}

// A call of a graphics function ends its test with the verdict `graphics`.
#macro GRAPHICS_REQUIRED "this test requires graphics"
function require_graphics() { throw GRAPHICS_REQUIRED; }
#macro surface_create require_graphics
#macro vertex_format_begin require_graphics
#macro buffer_copy_from_vertex_buffer require_graphics
#macro buffer_create_from_vertex_buffer require_graphics
#macro buffer_create_from_vertex_buffer_ext require_graphics
#macro buffer_get_surface require_graphics
#macro buffer_set_surface require_graphics
#macro surface_free require_graphics
#macro surface_getpixel require_graphics
#macro vertex_begin require_graphics
#macro vertex_colour require_graphics
#macro vertex_create_buffer require_graphics
#macro vertex_delete_buffer require_graphics
#macro vertex_end require_graphics
#macro vertex_format_add_colour require_graphics
#macro vertex_format_add_normal require_graphics
#macro vertex_format_add_position_3d require_graphics
#macro vertex_format_add_texcoord require_graphics
#macro vertex_format_delete require_graphics
#macro vertex_format_end require_graphics
#macro vertex_get_number require_graphics
#macro vertex_normal require_graphics
#macro vertex_position_3d require_graphics
#macro vertex_texcoord require_graphics

//! The built-in constants.

use rustc_hash::FxHashMap;
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Undefined,
    Bool(bool),
    Real(f64),
    Pointer(i32),
    String(&'static str),
}

macro_rules! numbers {
    ($($name:ident = $value:expr),* $(,)?) => {
        &[$((stringify!($name), Constant::Real($value as f64))),*]
    };
}

/// Each topic and its constants.
#[rustfmt::skip]
pub static CONSTANTS: &[(&str, &[(&str, Constant)])] = &[
    ("Values", &[
        ("undefined", Constant::Undefined),
        ("true", Constant::Bool(true)),
        ("false", Constant::Bool(false)),
        ("pointer_null", Constant::Pointer(0)),
        ("pointer_invalid", Constant::Pointer(-1)),
        ("pi", Constant::Real(std::f64::consts::PI)),
        ("NaN", Constant::Real(f64::NAN)),
        ("infinity", Constant::Real(f64::INFINITY)),
        ("all", Constant::Real(-3.0)),
        ("noone", Constant::Real(-4.0)),
    ]),
    ("The build", &[
        ("GM_runtime_version", Constant::String("2024.11.0.0")),
        ("GM_version", Constant::String("1.0.0.0")),
        ("GM_build_type", Constant::String("exe")),
        ("GM_is_sandboxed", Constant::Bool(true)),
    ]),
    ("Colours", numbers! {
        c_aqua = 0xFFFF00, c_black = 0, c_blue = 0xFF0000, c_dkgray = 0x404040,
        c_dkgrey = 0x404040, c_fuchsia = 0xFF00FF, c_gray = 0x808080, c_grey = 0x808080,
        c_green = 0x008000, c_lime = 0x00FF00, c_ltgray = 0xC0C0C0, c_ltgrey = 0xC0C0C0,
        c_maroon = 0x000080, c_navy = 0x800000, c_olive = 0x008080, c_orange = 0x40A0FF,
        c_purple = 0x800080, c_red = 0x0000FF, c_silver = 0xC0C0C0, c_teal = 0x808000,
        c_white = 0xFFFFFF, c_yellow = 0x00FFFF,
    }),
    ("Text alignment", numbers! {
        fa_left = 0, fa_center = 1, fa_right = 2, fa_top = 0, fa_middle = 1, fa_bottom = 2,
    }),
    ("Data structures", numbers! {
        ds_type_map = 1, ds_type_list = 2, ds_type_stack = 3, ds_type_queue = 4, ds_type_grid = 5,
        ds_type_priority = 6,
    }),
    ("Buffers", numbers! {
        buffer_fixed = 0, buffer_grow = 1, buffer_wrap = 2, buffer_fast = 3, buffer_vbuffer = 4,
        buffer_u8 = 1, buffer_s8 = 2, buffer_u16 = 3, buffer_s16 = 4, buffer_u32 = 5,
        buffer_s32 = 6, buffer_f16 = 7, buffer_f32 = 8, buffer_f64 = 9, buffer_bool = 10,
        buffer_string = 11, buffer_u64 = 12, buffer_text = 13, buffer_utf8 = 14,
        buffer_seek_start = 0, buffer_seek_relative = 1, buffer_seek_end = 2,
        buffer_error_general = -1, buffer_error_out_of_space = -2, buffer_error_invalid_type = -4,
    }),
    ("Files", numbers! {
        fa_none = 0, fa_readonly = 1, fa_hidden = 2, fa_sysfile = 4, fa_volumeid = 8,
        fa_directory = 16, fa_archive = 32,
    }),
    ("Time", numbers! {
        timezone_local = 0, timezone_utc = 1, gamespeed_fps = 0, gamespeed_microseconds = 1,
        time_source_global = 0, time_source_game = 1,
        time_source_units_seconds = 0, time_source_units_frames = 1,
        time_source_expire_nearest = 0, time_source_expire_after = 1,
        time_source_state_initial = 0, time_source_state_active = 1, time_source_state_paused = 2,
        time_source_state_stopped = 3,
    }),
    ("Matrices", numbers! { matrix_view = 0, matrix_projection = 1, matrix_world = 2 }),
    ("Assets", numbers! {
        asset_unknown = -1, asset_object = 0, asset_sprite = 1, asset_sound = 2, asset_room = 3,
        asset_path = 4, asset_script = 5, asset_font = 6, asset_timeline = 7, asset_shader = 8,
        asset_sequence = 9, asset_animationcurve = 10, asset_particlesystem = 11, asset_tiles = 13,
    }),
    ("Systems", numbers! {
        os_unknown = -1, os_windows = 0, os_win32 = 0, os_macosx = 1, os_ios = 3, os_android = 4,
        os_linux = 6, os_winphone = 7, os_win8native = 9, os_psvita = 12, os_ps4 = 14,
        os_xboxone = 15, os_ps3 = 16, os_uwp = 18, os_tvos = 20, os_switch = 21, os_ps5 = 22,
        os_xboxseriesxs = 23, os_gdk = 23, os_operagx = 24, os_gxgames = 24,
        browser_not_a_browser = -1, browser_unknown = 0, browser_ie = 1, browser_firefox = 2,
        browser_chrome = 3, browser_safari = 4, browser_safari_mobile = 5, browser_opera = 6,
        browser_windows_store = 8, browser_tizen = 9, browser_ie_mobile = 10, browser_edge = 11,
    }),
    ("Event types", numbers! {
        ev_create = 0, ev_destroy = 1, ev_alarm = 2, ev_step = 3, ev_collision = 4,
        ev_keyboard = 5, ev_mouse = 6, ev_other = 7, ev_draw = 8, ev_keypress = 9,
        ev_keyrelease = 10, ev_trigger = 11, ev_cleanup = 12, ev_gesture = 13, ev_pre_create = 14,
    }),
    ("Event numbers", numbers! {
        ev_step_normal = 0, ev_step_begin = 1, ev_step_end = 2,
        ev_draw_normal = 0, ev_gui = 64, ev_draw_begin = 72, ev_draw_end = 73, ev_gui_begin = 74,
        ev_gui_end = 75, ev_draw_pre = 76, ev_draw_post = 77,
        ev_outside = 0, ev_boundary = 1, ev_game_start = 2, ev_game_end = 3, ev_room_start = 4,
        ev_room_end = 5, ev_no_more_lives = 6, ev_animation_end = 7, ev_end_of_path = 8,
        ev_no_more_health = 9, ev_close_button = 30, ev_animation_update = 58,
        ev_animation_event = 59, ev_broadcast_message = 76,
        ev_user0 = 10, ev_user1 = 11, ev_user2 = 12, ev_user3 = 13, ev_user4 = 14, ev_user5 = 15,
        ev_user6 = 16, ev_user7 = 17, ev_user8 = 18, ev_user9 = 19, ev_user10 = 20, ev_user11 = 21,
        ev_user12 = 22, ev_user13 = 23, ev_user14 = 24, ev_user15 = 25,
        ev_left_button = 0, ev_right_button = 1, ev_middle_button = 2, ev_no_button = 3,
        ev_left_press = 4, ev_right_press = 5, ev_middle_press = 6, ev_left_release = 7,
        ev_right_release = 8, ev_middle_release = 9, ev_mouse_enter = 10, ev_mouse_leave = 11,
        ev_global_left_button = 50, ev_global_right_button = 51, ev_global_middle_button = 52,
        ev_global_left_press = 53, ev_global_right_press = 54, ev_global_middle_press = 55,
        ev_global_left_release = 56, ev_global_right_release = 57, ev_global_middle_release = 58,
        ev_mouse_wheel_up = 60, ev_mouse_wheel_down = 61,
    }),
];

pub fn constant(name: &str) -> Option<Constant> {
    static BY_NAME: OnceLock<FxHashMap<&str, Constant>> = OnceLock::new();
    let all = || CONSTANTS.iter().flat_map(|(_, constants)| constants.iter().copied()).collect();
    BY_NAME.get_or_init(all).get(name).copied()
}

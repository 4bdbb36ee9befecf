if (x < 40) show_debug_message($"crate {x}");

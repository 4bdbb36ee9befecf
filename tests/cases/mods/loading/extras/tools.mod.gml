trace("tools init");
mod_load("tools");

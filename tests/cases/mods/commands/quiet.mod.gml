trace("unheard");
global.ran = 1;

trace("other init");

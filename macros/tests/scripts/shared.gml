#macro GREETING "hello, "

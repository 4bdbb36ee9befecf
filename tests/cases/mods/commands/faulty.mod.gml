trace("faulty");
wait 1;
trace(no_such_variable);

values = [0, 0];

{ "name": "start" }

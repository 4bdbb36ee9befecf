#define cleanup
trace("brief cleanup");

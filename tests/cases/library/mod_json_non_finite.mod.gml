// A mod's JSON has no form for infinity, and `null` would lose it.
#define init
try { json_encode([power(10, 400)]); } catch (error) { trace(error.message); }

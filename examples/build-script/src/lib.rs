//! Runs the code of two pages as tests, with this package's mods and bindings.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/build-scripts.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/hot-reload.md")]
struct HotReload;

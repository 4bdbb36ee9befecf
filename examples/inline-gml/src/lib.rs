//! Runs the code of the manual as tests. Their `api "src/main.rs"` is this package's.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/embedding.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/saves.md")]
struct Saves;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/limits.md")]
struct Limits;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/getting-started.md")]
struct GettingStarted;

//! Paths as scripts write them, with either separator.

pub const SEPARATORS: [char; 2] = ['/', '\\'];

/// The names along the joined paths, or `None` if `..` leads above the start.
pub fn normalised<'a>(paths: &[&'a str]) -> Option<Vec<&'a str>> {
    let mut names = Vec::new();
    for name in paths.iter().flat_map(|path| path.split(SEPARATORS)) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            _ => names.push(name),
        }
    }
    Some(names)
}

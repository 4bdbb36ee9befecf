//! The parts of a path, as text alone. Both `/` and `\` separate names.

functions! {
    filename_name,
    filename_path,
    filename_dir,
    filename_drive,
    filename_ext,
    filename_change_ext,
}

/// The folders with their last separator, and the last name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(['/', '\\', ':']).map_or(0, |at| at + 1))
}

pub(crate) fn extension(path: &str) -> &str {
    let (_, name) = split(path);
    &name[name.rfind('.').unwrap_or(name.len())..]
}

/// The last name, with its extension.
pub fn filename_name(path: String) -> String {
    split(&path).1.to_owned()
}

/// All before the last name.
pub fn filename_path(path: String) -> String {
    split(&path).0.to_owned()
}

/// All before the last separator.
pub fn filename_dir(path: String) -> String {
    let (folders, _) = split(&path);
    folders.strip_suffix(['/', '\\']).unwrap_or(folders).to_owned()
}

/// The drive, such as `"C:"`, or `""`.
pub fn filename_drive(path: String) -> String {
    path.get(..2).filter(|drive| drive.ends_with(':')).unwrap_or_default().to_owned()
}

/// The extension with its dot, or `""`.
pub fn filename_ext(path: String) -> String {
    extension(&path).to_owned()
}

/// The path with another extension, which should have its dot.
pub fn filename_change_ext(path: String, new_extension: String) -> String {
    path[..path.len() - extension(&path).len()].to_owned() + &new_extension
}

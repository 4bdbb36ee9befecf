//! Finds the lock file that the build script embeds. Only that script and the tests compile this.

use std::path::{Path, PathBuf};

/// A package has a lock file of its own, and a checkout has its workspace's. Without one, the
/// runtime would be compiled with untested versions of its dependencies.
pub fn find_lock_file(package_directory: &Path) -> Result<PathBuf, String> {
    let mut paths = package_directory.ancestors().take(3).map(|it| it.join("Cargo.lock"));
    let has_contents = |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() > 0);
    paths.find(has_contents).ok_or_else(|| {
        format!(
            "Cargo.lock is missing or empty in `{}` and in its workspace: \
             run `cargo generate-lockfile` there",
            package_directory.display()
        )
    })
}

#[test]
fn a_missing_or_empty_lock_file_is_an_error() {
    let workspace = tempfile::tempdir().unwrap();
    let (package, lock) = (workspace.path().join("a/b"), workspace.path().join("Cargo.lock"));
    assert!(find_lock_file(&package).unwrap_err().contains("Cargo.lock is missing"));
    std::fs::write(&lock, "").unwrap();
    assert!(find_lock_file(&package).is_err());
    std::fs::write(&lock, "version = 4").unwrap();
    assert_eq!(find_lock_file(&package), Ok(lock));
}

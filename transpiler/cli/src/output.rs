//! Writes results: to standard output, or to a file that is replaced whole or not at all.

use crate::error::{Context, Error};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

const SOURCE_EXTENSIONS: &[&str] = &["gml", "ntgml", "yyp", "yy"];

/// A closed pipe is the reader's choice, and no error.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<(), Error> {
    match io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// A path that `-o` may write.
pub(crate) struct Destination {
    shown: PathBuf,
    /// With links followed.
    target: PathBuf,
}

impl Destination {
    pub fn new(path: &Path, sources: &[PathBuf]) -> Result<Destination, Error> {
        let target = path.canonicalize().or_else(|_| std::path::absolute(path));
        let target = target.cannot("write", path)?;
        let extension = target.extension().unwrap_or_default();
        let problem = if SOURCE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
            || sources.iter().any(|source| source.canonicalize().is_ok_and(|it| it == target))
        {
            "names a source file"
        } else if target.is_dir() {
            "is a folder"
        } else if !target.parent().is_some_and(Path::is_dir) {
            "is in a folder that does not exist"
        } else {
            return Ok(Destination { shown: path.to_owned(), target });
        };
        Err(Error::usage(format!("the output `{}` {problem}", path.display())))
    }

    pub fn write(&self, text: &str) -> Result<(), Error> {
        self.replace(|path| fs::write(path, text))
    }

    pub fn copy_contents_from(&self, source: &Path) -> Result<(), Error> {
        self.replace(|path| io::copy(&mut File::open(source)?, &mut File::create(path)?).map(drop))
    }

    /// Keeps the permissions of `source`.
    pub fn copy_from(&self, source: &Path) -> Result<(), Error> {
        self.replace(|path| fs::copy(source, path).map(drop))
    }

    fn replace(&self, create: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Error> {
        let replace = || match self.target.parent() {
            Some(folder) if self.target.is_file() || !self.target.exists() => {
                let scratch = tempfile::Builder::new().prefix(".gml2rs-").tempdir_in(folder)?;
                let finished = scratch.path().join("output");
                create(&finished)?;
                fs::rename(finished, &self.target)
            }
            // A device or a pipe is written to, not replaced.
            _ => create(&self.target),
        };
        replace().cannot("write", &self.shown)
    }
}

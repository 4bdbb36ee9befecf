//! The files that scripts have open, in a save. The files on the disk are not part of it.

use super::{Files, async_buffers, ini_files, open};
use crate::vm::serialization::Part;

/// Left out while it is as in a new world, so that a build without file functions can read the save.
pub(crate) const FILES: Part = Part {
    name: "files",
    write: |out| {
        let [bytes, unused] = [&out.w.library.files, &Files::default()].map(|files| {
            out.aside(|out| {
                if !out.for_checksum {
                    open::write_saved(files, out);
                    ini_files::write_saved(files.ini.as_ref(), out);
                    out.put(&files.requests);
                    out.put(&files.found);
                    out.list(&*files.loaded, |out, (identity, is_loaded)| {
                        out.put(identity);
                        out.put(is_loaded);
                    });
                }
            })
        });
        if bytes != unused {
            out.raw(&bytes);
        }
    },
    read: |input| {
        if input.at_end() {
            return Ok(());
        }
        open::read_saved(input)?;
        input.w.library.files.ini = ini_files::read_saved(input)?;
        input.w.library.files.requests = input.get::<async_buffers::Requests>()?;
        input.w.library.files.found = input.get()?;
        (0..input.count()?).try_for_each(|_| {
            let (identity, is_loaded) = (input.get()?, input.get()?);
            super::note_loaded(&mut input.w, identity, is_loaded)
        })
    },
};

/// Follows [`FILES`], whose handles it refers to.
pub(crate) const FILE_UPDATES: Part = Part {
    name: "file updates",
    write: |out| {
        if !out.for_checksum {
            open::write_saved_updates(out);
        }
    },
    read: open::read_saved_updates,
};

impl Files {
    pub(in crate::library) fn keep_folders(&mut self, old: Files) {
        self.folders = old.folders;
        self.outputs.defers_replacement = old.outputs.defers_replacement;
    }
}

//! Files and folders that take their names only once they are whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::{Builder, TempDir};

use crate::api::{Error, Result};

/// The scratch folders that exist. Whoever holds the lock may make, empty or remove one.
static SCRATCH: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn scratch_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    SCRATCH.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes all half-written files, for a process that has been told to stop. The process must then
/// end, since any thread that goes on to write a file waits for ever.
pub fn discard_drafts() {
    let folders = scratch_folders();
    for folder in folders.iter() {
        // Under another name, no thread can add to it.
        let aside = folder.with_extension("discarded");
        _ = fs::remove_dir_all(fs::rename(folder, &aside).map_or(folder, |()| &aside));
    }
    std::mem::forget(folders);
}

/// A hidden folder that goes when it is dropped, or with [`discard_drafts`].
pub struct Scratch(Option<TempDir>, PathBuf);

impl Scratch {
    pub fn inside(folder: &Path) -> io::Result<Self> {
        let mut folders = scratch_folders();
        let own = Builder::new().prefix(".routeproof-").tempdir_in(folder)?;
        folders.push(own.path().to_owned());
        let content = own.path().join("draft");
        Ok(Self(Some(own), content))
    }

    /// A name in it.
    pub fn content(&self) -> &Path {
        &self.1
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut folders = scratch_folders();
        if let Some(own) = self.0.take() {
            folders.retain(|folder| folder != own.path());
        }
    }
}

/// The folder of the file that a path leads to, and that file: a link should lead to the new one.
pub fn resolve(path: &Path) -> (PathBuf, PathBuf) {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    (folder.unwrap_or(Path::new(".")).to_owned(), path)
}

/// Whether it must not be replaced by a file: a device, a pipe, a folder, or a link that leads to
/// no named file.
pub fn is_special(path: &Path) -> bool {
    path.is_symlink() && path.canonicalize().is_err()
        || path.metadata().is_ok_and(|existing| !existing.is_file())
}

pub struct Draft {
    path: PathBuf,
    file: File,
    /// Where the file is, and where it will be. `None` if it [is special](is_special).
    places: Option<(Scratch, PathBuf)>,
}

impl Draft {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            if is_special(path) {
                return Ok((File::create(path)?, None));
            }
            let (folder, target) = resolve(path);
            let scratch = Scratch::inside(&folder)?;
            let file = File::create_new(scratch.content())?;
            // A file that was private stays so.
            match target.metadata().map(|earlier| earlier.permissions()) {
                Ok(earlier) if earlier.readonly() => {
                    return Err(io::Error::other("it is read-only"));
                }
                Ok(earlier) => _ = file.set_permissions(earlier),
                Err(_) => {}
            }
            Ok((file, Some((scratch, target))))
        };
        let (file, places) = open().map_err(|error| Error::writing(Some(path), &error))?;
        Ok(Self { path: path.to_owned(), file, places })
    }

    pub fn with(path: &Path, content: &[u8]) -> Result<Self> {
        let mut draft = Self::open(path)?;
        draft.file.write_all(content).map_err(|error| Error::writing(Some(path), &error))?;
        Ok(draft)
    }

    pub fn out(&mut self) -> &mut (dyn Write + Send) {
        &mut self.file
    }

    /// Gives files that belong together their names, with no interruption in between.
    pub fn commit(drafts: impl IntoIterator<Item = Self>) -> Result<()> {
        let closed = drafts.into_iter().filter_map(|draft| Some((draft.path, draft.places?)));
        let closed: Vec<_> = closed.collect();
        let _uninterrupted = scratch_folders();
        closed.iter().try_for_each(|(path, (scratch, target))| {
            fs::rename(scratch.content(), target)
                .map_err(|error| Error::writing(Some(path), &error))
        })
    }
}

/// Has `write` fill a folder, which must be new or empty.
pub fn write_folder<T>(path: &Path, write: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let failed = |error: io::Error| Error::writing(Some(path), &error);
    if path.exists() && !path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        let name = path.display();
        return Err(Error::usage(format!("{name} exists; choose a new or empty folder")));
    }
    let (folder, target) = resolve(path);
    let scratch = Scratch::inside(&folder).map_err(failed)?;
    fs::create_dir(scratch.content()).map_err(failed)?;
    let result = write(scratch.content())?;
    let _uninterrupted = scratch_folders();
    if target.exists() {
        fs::remove_dir(&target).map_err(failed)?;
    }
    fs::rename(scratch.content(), target).map_err(failed).map(|()| result)
}

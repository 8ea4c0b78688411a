//! The files of every `--data`.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use brittle_engine::images::PhotoSource;
use brittle_image::album::Stored;
use brittle_readers::images::{Disk, FileSource};

#[derive(Default)]
pub struct Given {
    pub name: String,
    paths: Vec<String>,
    files: Vec<(PathBuf, u64)>,
    places: HashMap<String, usize>,
}

impl Given {
    pub fn add(&mut self, path: &Path) -> io::Result<()> {
        self.name = path.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into();
        let found = match path.is_dir() {
            true => {
                Disk::open(path).map(|disk| disk.paths().iter().cloned().zip(disk.files.clone()).collect())?
            }
            false => vec![(self.name.clone(), path.to_owned())],
        };
        for (name, file) in found {
            self.places.insert(name.clone(), self.paths.len());
            self.paths.push(name);
            self.files.push((file.clone(), file.metadata()?.len()));
        }
        Ok(())
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().map(|(file, _)| file)
    }
}

impl FileSource for Given {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn size(&self, file: usize) -> u64 {
        self.files[file].1
    }

    /// Only whole files are asked for.
    fn read(&self, file: usize, _: Range<u64>) -> io::Result<Vec<u8>> {
        fs::read(&self.files[file].0)
    }
}

impl PhotoSource for Given {
    async fn read(&self, id: &str, _: Stored) -> Result<Vec<u8>, String> {
        let file = self.places.get(id).filter(|&&own| self.size(own) <= brittle_pixels::MAX_BYTES);
        fs::read(&self.files[*file.ok_or("it is too large")?].0).map_err(|error| error.to_string())
    }
}

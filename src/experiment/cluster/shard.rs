//! The files of one job array. Its folder is a model directory, with a task, a result and a log for each shard.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::features;
use crate::io::create_dir;
use crate::lattice::{Candidate, KBestLists};
use crate::model::{Description, Weights};
use crate::records::SILENT;
use crate::search::System;
use crate::storage::{pack, unpack};
use crate::tune::{Decoding, Source};

#[derive(Serialize, Deserialize)]
struct Task {
    sentences: Vec<String>,
    beam: usize,
    k: usize,
}

pub(super) struct Shard<'a> {
    folder: &'a Path,
    pub index: usize,
}

impl<'a> Shard<'a> {
    /// Writes the tasks of at most `count` shards, none of them empty.
    pub fn cut(
        search: &Decoding,
        weights: &Weights,
        k: usize,
        count: usize,
        folder: &'a Path,
    ) -> Result<Vec<Self>> {
        create_dir(folder)?;
        search.system.description.write(folder, weights)?;
        let (size, count) = (search.sentences.len(), count.min(search.sentences.len()));
        let write = |index: usize| {
            let sentences = search.sentences[index * size / count..(index + 1) * size / count].to_vec();
            let shard = Self { folder, index };
            pack(&shard.file("task"), &Task { sentences, beam: search.beam, k }).map(|()| shard)
        };
        (0..count).map(write).collect()
    }

    /// Its lists, once they are there and whole.
    pub fn result(&self) -> Option<Vec<Vec<Candidate>>> {
        unpack(&self.file("lists")).ok().map(|KBestLists(lists)| lists)
    }

    pub fn log(&self) -> PathBuf {
        self.file("log")
    }

    fn file(&self, kind: &str) -> PathBuf {
        self.folder.join(format!("{}.{kind}", self.index))
    }
}

/// The work of one cluster job: decodes the shard with this index in `folder`.
pub fn decode_shard(folder: &Path, index: usize) -> Result<()> {
    let shard = Shard { folder, index };
    let Task { sentences, beam, k } = unpack(&shard.file("task"))?;
    let description = Description::read(folder)?;
    let (weights, system) = (features::weights(&description)?, &System::load(description)?);
    let lists = Decoding { system, sentences: &sentences, beam }.k_best(&weights, k, SILENT)?;
    pack(&shard.file("lists"), &KBestLists(lists))
}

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
use crate::storage::{load_value, save_value};
use crate::tune::{CandidateSource, Decoding};

/// What one job is asked to decode.
#[derive(Serialize, Deserialize)]
struct ShardTask {
    sentences: Vec<String>,
    beam: usize,
    k: usize,
}

/// The part of a set that one job decodes.
pub struct Shard<'a> {
    folder: &'a Path,
    pub index: usize,
}

impl<'a> Shard<'a> {
    /// Cuts a search into at most `count` shards, none of them empty, and writes their tasks to `folder`.
    pub fn cut(
        search: &Decoding,
        weights: &Weights,
        k: usize,
        count: usize,
        folder: &'a Path,
    ) -> Result<Vec<Self>> {
        create_dir(folder)?;
        search.system.description.write(folder, weights)?;
        let size = search.sentences.len();
        let count = count.min(size);
        let mut shards = Vec::new();
        for index in 0..count {
            let shard = Self { folder, index };
            let sentences = search.sentences[index * size / count..(index + 1) * size / count].to_vec();
            save_value(&shard.file("task"), &ShardTask { sentences, beam: search.beam, k })?;
            shards.push(shard);
        }
        Ok(shards)
    }

    /// The shard's k-best lists, once they are there and whole.
    pub fn result(&self) -> Option<Vec<Vec<Candidate>>> {
        let KBestLists(lists) = load_value(&self.file("lists")).ok()?;
        Some(lists)
    }

    /// The file that holds what the shard's jobs printed.
    pub fn log(&self) -> PathBuf {
        self.file("log")
    }

    fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.index))
    }
}

/// Does the work of one cluster job: decodes the shard with this index in `folder`.
pub fn decode_shard(folder: &Path, index: usize) -> Result<()> {
    let shard = Shard { folder, index };
    let ShardTask { sentences, beam, k } = load_value(&shard.file("task"))?;
    let description = Description::read(folder)?;
    let weights = features::weights(&description)?;
    let system = &System::load(description)?;
    let lists = Decoding { system, sentences: &sentences, beam }.k_best(&weights, k, SILENT)?;
    save_value(&shard.file("lists"), &KBestLists(lists))
}

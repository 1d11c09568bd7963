//! Keeps a page small whatever the corpus: its large parts go in by rank, while there is room.

use std::mem::take;

use serde::Serialize;

use super::script_json;
use crate::records::{LineSearch, Pairs, RecordedSentence, Recording};

/// The parts of a recording that a page can do without.
pub(super) struct Extras {
    /// By frame.
    exhibits: Vec<(Option<LineSearch>, Option<Pairs>)>,
    sentences: Vec<RecordedSentence>,
}

/// The bytes that are left.
struct Room(usize);

impl Room {
    /// Makes room for a part and the comma after it, if it fits.
    fn admit<T: Serialize>(&mut self, part: T) -> Option<T> {
        self.0 = self.0.checked_sub(script_json(&part).len() + 1)?;
        Some(part)
    }
}

impl Extras {
    pub fn take_from(recording: &mut Recording) -> Self {
        let exhibits =
            recording.frames.iter_mut().map(|it| (it.line_search.take(), it.pairs.take())).collect();
        Self { exhibits, sentences: take(&mut recording.sentences) }
    }

    pub fn lines(&self) -> Vec<usize> {
        self.sentences.iter().map(|sentence| sentence.line).collect()
    }

    /// Fills up to `bytes`: a third with the optimizer's exhibits, then with the sentences and their searches in
    /// the first and the `best` frame, then with the other searches. Returns the lines that did not fit.
    pub fn put_back(self, recording: &mut Recording, best: usize, bytes: usize) -> Vec<usize> {
        let mut room = Room(bytes / 3);
        for (frame, exhibits) in recording.frames.iter_mut().zip(self.exhibits) {
            (frame.line_search, frame.pairs) = room.admit(exhibits).unwrap_or_default();
        }
        room.0 += bytes - bytes / 3;

        let (mut left_out, mut searches) = (Vec::new(), Vec::new());
        for mut sentence in self.sentences {
            let (line, place) = (sentence.line, recording.sentences.len());
            let lesser =
                sentence.attempts.iter_mut().enumerate().filter(|(frame, _)| ![0, best].contains(frame));
            let lesser: Vec<_> = lesser.map(|(frame, it)| (place, frame, take(&mut it.stacks))).collect();
            match room.admit(sentence) {
                Some(sentence) => {
                    recording.sentences.push(sentence);
                    searches.extend(lesser);
                }
                None => left_out.push(line),
            }
        }
        for (sentence, frame, stacks) in searches {
            recording.sentences[sentence].attempts[frame].stacks = room.admit(stacks).unwrap_or_default();
        }
        left_out
    }
}

//! Gathers what the report draws.
//!
//! While the loop runs, a [`Recorder`] keeps only weights, scores and what the optimizer shows. Afterwards a few
//! sentences are decoded again under each iteration's weights. Search is deterministic, so that gives back
//! their part of the pool, and ordinary search pays nothing for the drawings.
//!
//! | File | Question |
//! |---|---|
//! | `sample` | Which sentences are shown? |
//! | `follow` | What does each stage of the loop do to the first of them? |
//! | `replay` | What were their candidates and translations? |
//! | `stacks` | Which hypotheses of a search are drawn? |
//! | `files` | How is the page written, and written again? |

mod files;
mod follow;
mod replay;
mod sample;
mod stacks;

use std::sync::Mutex;

pub use files::rebuild_report;
pub(super) use files::{PAGE, RECORDING, write_report};
use follow::Follower;
use replay::Replay;
pub use sample::ReportConfig;

use super::{Config, Dataset};
use crate::error::Result;
use crate::model::Weights;
use crate::records::{Event, Frame, Observer, Recording, stage};
use crate::tune::{Decoding, LoopEvent, Trial};

/// What was recorded of each iteration, with its weights in full, the sparse ones too.
pub(super) type Frames = Vec<(Frame, Weights)>;

/// Watches the loop, and stands in front of its observer.
pub(super) struct Recorder<'a> {
    config: &'a Config,
    dev: &'a Dataset,
    sample: Vec<usize>,
    follower: Follower<'a>,
    frames: Mutex<Frames>,
    next: &'a dyn Observer,
}

impl<'a> Recorder<'a> {
    pub fn new(config: &'a Config, dev: &'a Dataset, next: &'a dyn Observer) -> Result<Self> {
        let sample =
            config.report.choose(&dev.source).map_err(|cause| config.place_of("report").error(cause))?;
        let follower = Follower::new(dev, sample.first().copied().unwrap_or(0), next);
        Ok(Self { config, dev, sample, follower, frames: Mutex::default(), next })
    }

    pub fn watch(&self, moment: LoopEvent) {
        match moment {
            LoopEvent::Decoded { trial: &Trial { ref weights, score, parts, .. }, .. } => {
                let frame = Frame { weights: weights.values.clone(), score, parts, ..Frame::default() };
                if let Ok(mut frames) = self.frames.lock() {
                    frames.push((frame, weights.clone()));
                }
            }
            LoopEvent::Merged(pool) => {
                let oracle = pool.metric().score(&pool.sum(&pool.oracle()));
                self.amend(|frame| frame.oracle = Some(oracle));
            }
            LoopEvent::Optimised { next, .. } => self.amend(|frame| frame.next = Some(next.values.clone())),
        }
        self.follower.watch(&moment);
    }

    /// The frame of this iteration so far.
    pub fn frame(&self) -> Frame {
        self.frames.lock().ok().and_then(|frames| Some(frames.last()?.0.clone())).unwrap_or_default()
    }

    pub fn take_frames(&self) -> Frames {
        self.frames.lock().map(|mut frames| std::mem::take(&mut *frames)).unwrap_or_default()
    }

    /// Decodes the sampled sentences again, with the `searches` that translated the dev set.
    pub fn finish(&self, searches: &[Decoding], frames: Frames) -> Result<Recording> {
        let (frames, weights): (Vec<_>, Vec<_>) = frames.into_iter().unzip();
        let replay =
            Replay { searches, config: self.config, dev: self.dev, weights: &weights, frames: &frames };
        let sentences = stage(self.next, "report", None, || replay.sentences(&self.sample))?;
        Ok(Recording {
            version: Recording::VERSION,
            sign: self.dev.scorer.metric().sign(),
            beam: self.config.beam(),
            dev_hash: files::hash(self.dev),
            labels: weights[0].labels(),
            frozen: weights[0].frozen.clone(),
            has_sparse: replay.has_sparse(),
            has_folds: searches.len() > 1,
            frames,
            sentences,
        })
    }

    pub fn amend(&self, change: impl FnOnce(&mut Frame)) {
        if let Ok(mut frames) = self.frames.lock() {
            frames.last_mut().map(|(frame, _)| frame).map(change);
        }
    }
}

impl Observer for Recorder<'_> {
    fn notify(&self, event: &Event) {
        match *event {
            Event::LineSearched(search) => self.amend(|frame| frame.line_search = Some(search.clone())),
            Event::PairsFitted(pairs) => self.amend(|frame| frame.pairs = Some(pairs.clone())),
            _ => {}
        }
        self.next.notify(event);
    }

    fn check_cancelled(&self) -> Result<()> {
        self.next.check_cancelled()
    }
}

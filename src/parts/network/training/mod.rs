//! Trains a [`Network`](super::table::Network) by noise-contrastive estimation (Gutmann and Hyvärinen 2010).
//!
//! It learns to tell each real word from rivals that are drawn out of context: another move, or another
//! translation of the source word (Zhang et al. 2015). So it spends nothing on what the phrase table knows.

mod layers;
mod lessons;
mod pupil;

use layers::WIDTH;
use lessons::Lessons;
use pupil::Tables;

use crate::parts::classes::table::WordClasses;
use crate::parts::network::table::{EMBEDDING, Network};
use crate::train::AlignedCorpus;

/// Trains two networks from different seeds, and joins them into one that gives their mean. Their errors
/// partly cancel, and two threads are busy without their results depending on each other.
pub fn learn(corpus: &AlignedCorpus, classes: [&WordClasses; 2]) -> Network {
    let lessons = Lessons::new(corpus, classes);
    let halves: [Tables; 2] = rayon::join(|| lessons.teach(1), || lessons.teach(2)).into();
    let beside = |width: usize, table: fn(&Tables) -> &[f32]| {
        let rows = table(&halves[0]).chunks(width).zip(table(&halves[1]).chunks(width));
        rows.flat_map(|(left, right)| [left, right]).collect::<Vec<_>>().concat().into()
    };
    // Each half's embeddings feed only its own hidden units.
    let diagonal = |window: usize| {
        let blocks = halves.each_ref().map(|half| half.windows[window].chunks(EMBEDDING / 2 * WIDTH));
        let ([left, right], zeros) = (blocks, &*vec![0.0; WIDTH]);
        let of_word = |(left, right): (&[f32], &[f32])| {
            let rows =
                left.chunks(WIDTH).map(|row| [row, zeros]).chain(right.chunks(WIDTH).map(|row| [zeros, row]));
            rows.flatten().collect::<Vec<_>>().concat()
        };
        left.zip(right).flat_map(of_word).collect::<Vec<_>>().into()
    };
    let [source, target] = lessons.languages.map(|language| language.rows);
    Network {
        source,
        target,
        embeddings: beside(EMBEDDING / 2, |half| &half.embeddings),
        windows: (diagonal(0), diagonal(1)),
        words: beside(WIDTH, |half| &half.words),
        moves: beside(WIDTH, |half| &half.moves),
        priors: lessons.priors.into(),
    }
}

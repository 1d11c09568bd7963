//! The E step and the M step. As in training, a link counts only as far as both directions agree on it, and each
//! word is aligned with its own counts left out.

use multiversion::multiversion;
use rayon::prelude::*;

use super::forms::{Forms, WHOLE};
use super::jumps::JumpCounts;
use super::pair::Pair;
use super::translations::Translations;
use crate::error::Result;
use crate::records::Observer;
use crate::train::align::fertility::Fertilities;
use crate::train::align::hmm::{Trellis, best_origin};
use crate::train::align::links::SoftLink;

/// A link is likely if the mean of its two posteriors is above this.
const LIKELY: f32 = 0.45;
/// The most sentence pairs that one parallel task aligns.
const PAIRS_PER_TASK: usize = 128;

/// The models of both directions. Each array of two is indexed by side.
pub struct Models {
    translations: Translations,
    pub jumps: [JumpCounts; 2],
    fertilities: [Fertilities; 2],
}

impl Models {
    /// The M step.
    pub fn estimate(forms: &[Forms; 2], pairs: &[Pair]) -> Self {
        let (translations, (jumps, fertilities)) = rayon::join(
            || Translations::new(forms, pairs),
            || {
                rayon::join(
                    || [0, 1].map(|side| JumpCounts::new(side, forms[side].len(WHOLE), pairs)),
                    || {
                        [0, 1].map(|side| {
                            Fertilities::new(
                                forms[side].len(WHOLE),
                                pairs.iter().map(|pair| pair.observation(side)),
                            )
                        })
                    },
                )
            },
        );
        Self { translations, jumps, fertilities }
    }

    /// The E step.
    pub fn realign(&self, pairs: &mut [Pair], observer: &dyn Observer) -> Result<()> {
        pairs.par_iter_mut().with_max_len(PAIRS_PER_TASK).try_for_each_init(
            Default::default,
            |trellises, pair| {
                realign_pair(self, pair, trellises);
                observer.check_cancelled()
            },
        )
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn realign_pair(models: &Models, pair: &mut Pair, trellises: &mut [Trellis; 2]) {
    models.translations.emissions(pair, trellises.each_mut().map(|trellis| &mut trellis.cells));
    let widths = [1, 0].map(|other_side| pair.words[other_side].len() + 1);
    for side in 0..2 {
        models.fertilities[1 - side].weigh(pair.observation(1 - side), &mut trellises[side].cells);
        let jumps = models.jumps[side].of_sentence(pair);
        trellises[side].forward_backward(|word| &jumps[word], widths[side]);
    }

    pair.links.clear();
    pair.likely.clear();
    for (s, row) in trellises[0].cells.chunks(widths[0]).enumerate() {
        for (t, posterior) in row[1..].iter().enumerate() {
            let other_posterior = trellises[1].cells[t * widths[1] + s + 1];
            let point = [s as u16, t as u16];
            if let Some(link) = SoftLink::agreed(point, *posterior, other_posterior) {
                pair.links.push(link);
            }
            if posterior + other_posterior > 2.0 * LIKELY {
                pair.likely.push(point);
            }
        }
    }
    for side in 0..2 {
        pair.origins[side].clear();
        pair.origins[side].extend(trellises[side].cells.chunks(widths[side]).map(best_origin));
    }
}

//! Rewards a translation for swapping two runs of source words that a learned rule says to swap.
//! The values are the sum of the rates of the rules that fire, and their number.

use crate::features::{AnyFeature, Feature, Kind, Scores, SentenceData, Step};
use crate::parts::rules::table::Match;
use crate::parts::rules::table::Rules;
use crate::storage;
use crate::text::legible;

struct Swaps(Rules);

/// For each position, the rules that fit from there on.
type Matches = Vec<Vec<Match>>;

impl Swaps {
    /// The rule whose second part has just been translated, if the step goes back to its first.
    fn fired(step: &Step) -> Option<Match> {
        let fits = |&&Match { bounds: [_, middle, end], .. }: &&Match| {
            end == step.previous_end
                && step.span.end <= middle
                && (step.span.end..end).all(|at| step.coverage.contains(at) == (at >= middle))
        };
        step.reading::<Matches>()?[step.span.start as usize].iter().find(fits).copied()
    }

    /// A rule whose second part the step translates while its first is still open.
    fn pending(step: &Step) -> Option<Match> {
        let hole = step.coverage.holes().take_while(|hole| hole.end <= step.span.start).last()?;
        let fits = |it: &&Match| it.bounds[1] == hole.end && step.span.end <= it.bounds[2];
        step.reading::<Matches>()?[hole.start as usize].iter().find(fits).copied()
    }

    fn values(&self, it: Option<Match>) -> impl Iterator<Item = (usize, f64)> {
        it.into_iter().flat_map(|it| [(0, self.0.rates[it.rule as usize].into()), (1, 1.0)])
    }
}

impl Feature for Swaps {
    type State = ();
    type PhraseData = ();

    fn read(&self, sentence: &[&str]) -> SentenceData {
        let classes: Vec<u32> = sentence.iter().map(|word| self.0.classes.of(word)).collect();
        Box::new((0..classes.len()).map(|start| self.0.matches(&classes, start)).collect::<Matches>())
    }

    fn jump(&self, (): &(), step: &Step, scores: &mut Scores) {
        self.values(Self::fired(step)).for_each(|(index, value)| scores.add(index, value));
        self.values(Self::pending(step)).for_each(|(index, value)| scores.guess(index, value));
    }

    fn remark(&self, step: &Step) -> Option<String> {
        let Match { rule, bounds } = Self::fired(step)?;
        let [start, middle, end] = bounds.map(|at| at as usize);
        let names: Vec<&str> =
            self.0.patterns[rule][1..].iter().map(|&it| self.0.classes.names.word(it)).collect();
        let swap = |words: &[&str]| {
            let [first, second] =
                <[_; 2]>::from(words.split_at(middle - start)).map(|it| legible(&it.join(" ")));
            format!("{first} {second} -> {second} {first}")
        };
        let (words, percent) = (swap(&step.sentence[start..end]), 100.0 * self.0.rates[rule as usize]);
        Some(format!("Rule {} ({percent:.0}% in training): {words}", swap(&names)))
    }
}

inventory::submit!(Kind {
    name: super::KIND,
    label: "Rules",
    weights: |spec| Kind::with_table(spec, &[0.3, 0.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |spec, _| Ok(AnyFeature::new(Swaps(storage::open(spec.file()?)?))),
});

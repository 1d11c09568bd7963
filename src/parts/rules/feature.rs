//! Rewards a translation for swapping two runs of source words that a learned rule says to swap.
//! The values are the sum of the rates of the rules that fire, and their number.

use super::table::{Halves, Match, Rules};
use crate::features::{AnyFeature, Feature, FeatureKind, Scores, SentenceData, Step};
use crate::text::legible;

/// The `type` of the feature in YAML.
pub const KIND: &str = "reordering-rules";

struct RulesFeature {
    rules: Rules,
}

/// For each source position, the rules that fit from there on.
type MatchesByStart = Vec<Vec<Match>>;

/// The rule whose second half has just been translated, if the step goes back to its first half.
fn fired_rule(step: &Step) -> Option<Match> {
    let fires = |candidate: &&Match| {
        let Halves { middle, end, .. } = candidate.halves;
        end == step.previous_end
            && step.span.end <= middle
            && (step.span.end..end).all(|position| step.coverage.contains(position) == (position >= middle))
    };
    step.sentence_data::<MatchesByStart>()?[step.span.start as usize].iter().find(fires).copied()
}

/// A rule whose second half the step translates while its first half is still untranslated.
fn pending_rule(step: &Step) -> Option<Match> {
    let hole = step.coverage.holes().take_while(|hole| hole.end <= step.span.start).last()?;
    let is_pending =
        |candidate: &&Match| candidate.halves.middle == hole.end && step.span.end <= candidate.halves.end;
    step.sentence_data::<MatchesByStart>()?[hole.start as usize].iter().find(is_pending).copied()
}

impl Feature for RulesFeature {
    type State = ();
    type PhraseData = ();

    fn prepare_sentence(&self, sentence: &[&str]) -> SentenceData {
        let classes: Vec<u32> = sentence.iter().map(|word| self.rules.classes.class_of(word)).collect();
        Box::new(
            (0..classes.len()).map(|start| self.rules.matches(&classes, start)).collect::<MatchesByStart>(),
        )
    }

    fn jump(&self, (): &(), step: &Step, scores: &mut Scores) {
        if let Some(fired) = fired_rule(step) {
            scores.add(0, self.rules.rates[fired.rule as usize].into());
            scores.add(1, 1.0);
        }
        if let Some(pending) = pending_rule(step) {
            scores.estimate(0, self.rules.rates[pending.rule as usize].into());
            scores.estimate(1, 1.0);
        }
    }

    fn remark(&self, step: &Step) -> Option<String> {
        let Match { rule, halves: Halves { start, middle, end } } = fired_rule(step)?;
        let show_swap = |words: &[&str]| {
            let (first, second) = words.split_at((middle - start) as usize);
            let first = legible(&first.join(" "));
            let second = legible(&second.join(" "));
            format!("{first} {second} -> {second} {first}")
        };
        let class_names: Vec<&str> = self.rules.patterns[rule][1..]
            .iter()
            .map(|&class| self.rules.classes.names.word(class))
            .collect();
        let words = show_swap(&step.sentence[start as usize..end as usize]);
        let percent = 100.0 * self.rules.rates[rule as usize];
        Some(format!("Rule {} ({percent:.0}% in training): {words}", show_swap(&class_names)))
    }
}

inventory::submit!(FeatureKind {
    name: KIND,
    label: "Rules",
    weights: |spec| FeatureKind::with_table(spec, &[0.3, 0.0]),
    tuned: true,
    in_noisy_channel: false,
    build: |spec, model| Ok(AnyFeature::new(RulesFeature { rules: model.open_table(spec)? })),
});

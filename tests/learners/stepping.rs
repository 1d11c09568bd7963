//! The library's ways to choose an optimizer, to step the loop by hand, and to cancel it.

use std::sync::atomic::{AtomicUsize, Ordering};

use beamtune::metrics::{self, Scorer};
use beamtune::model::Weights;
use beamtune::records::{Event, Observer, SILENT};
use beamtune::tune::optimizers::Mert;
use beamtune::tune::{CandidateSource, Learner, LoopSettings, LoopStep, TuningState};
use beamtune::{Error, Result};

use super::in_the_loop::Cliff;
use super::*;

fn start(learner: Learner) -> Result<TuningState> {
    let references = vec![vec!["a b c d e f".to_owned()]; Cliff.len()];
    let scorer = Scorer::new(metrics::by_name("bleu", &Default::default()).unwrap(), &references);
    let mut weights = Weights::default();
    weights.push("f", &[1.0, 0.1], false);
    let settings = LoopSettings { k_best: 9, max_iterations: 5, seed: 1 };
    TuningState::new(&scorer, Cliff.len(), learner, settings, weights)
}

fn ready_to_optimise(learner: Learner) -> TuningState {
    let mut state = start(learner).unwrap();
    state.decode(&Cliff, SILENT, &()).unwrap();
    state.merge(SILENT, &()).unwrap();
    state
}

fn first_step(mut state: TuningState) -> Vec<f64> {
    state.optimise(&Cliff, SILENT, &()).unwrap();
    state.weights().values.clone()
}

#[test]
fn typed_settings_equal_their_text_and_are_validated() {
    let typed = Learner::new(Mert { reach: 0.2, ..Mert::default() });
    let from_text = Learner::with_settings("mert", &["reach=0.2"]).unwrap();
    assert_eq!(first_step(ready_to_optimise(typed)), first_step(ready_to_optimise(from_text)));
    let refusal = start(Learner::new(Mert { reach: -1.0, ..Mert::default() })).err().unwrap();
    assert!(refusal.to_string().contains("`reach`"), "{refusal}");
    for name in optimizers::names() {
        assert_eq!(Learner::named(name).unwrap().name(), name);
    }
}

#[test]
fn a_state_moves_between_threads_and_refuses_steps_out_of_turn() {
    let mut state = start(Learner::named("mert").unwrap()).unwrap();
    let refusal = state.merge(SILENT, &()).unwrap_err();
    assert_eq!(refusal.to_string(), "cannot merge yet; the next step is to decode");
    assert!(state.best().is_none());
    state.decode(&Cliff, SILENT, &()).unwrap();
    let next = std::thread::spawn(move || state.next_step()).join().unwrap();
    assert_eq!(next, Some(LoopStep::Merge));
}

/// Cancels from its third check on. The first two are made before the optimizer starts.
#[derive(Default)]
struct CancelsInOptimizer(AtomicUsize);

impl Observer for CancelsInOptimizer {
    fn notify(&self, _: &Event) {}

    fn check_cancelled(&self) -> Result<()> {
        if self.0.fetch_add(1, Ordering::Relaxed) >= 2 { Err(Error::Cancelled) } else { Ok(()) }
    }
}

#[test]
fn every_optimizer_can_be_cancelled_and_then_run_again() {
    for name in list_optimizers() {
        let learner = Learner::named(name).unwrap();
        let mut state = ready_to_optimise(learner.clone());
        let outcome = state.optimise(&Cliff, &CancelsInOptimizer::default(), &());
        assert!(matches!(outcome, Err(Error::Cancelled)), "{name}");
        assert_eq!(first_step(state), first_step(ready_to_optimise(learner)), "{name}");
    }
}

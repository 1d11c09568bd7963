//! Smooths the step function of a line search (Cer, Jurafsky and Manning 2008).

use super::Step;

/// For each step, the mean score within `radius` of its middle.
pub fn smoothed_scores(steps: &[Step], radius: f64) -> Vec<f64> {
    let mut before = vec![Integral::default()];
    for (i, step) in steps.iter().enumerate() {
        before.push(before[i].extended(step.to - step.from, step.score));
    }
    // The window only moves right, so each of its ends has a cursor that remembers the step it is on.
    let integral_up_to = |cursor: &mut usize, distance: f64| {
        let last = steps.len() - 1;
        *cursor = (*cursor..last).find(|&i| steps[i].to >= distance).unwrap_or(last);
        let step = steps[*cursor];
        before[*cursor].extended(distance.clamp(step.from, step.to) - step.from, step.score)
    };
    let mut left_cursor = 0;
    let mut right_cursor = 0;
    let mean = |step: &Step| {
        let left = integral_up_to(&mut left_cursor, step.middle() - radius);
        let right = integral_up_to(&mut right_cursor, step.middle() + radius);
        (right.area - left.area) / (right.length - left.length)
    };
    steps.iter().map(mean).collect()
}

/// The length of the steps up to some point, and the area under them.
#[derive(Clone, Copy, Default)]
struct Integral {
    length: f64,
    area: f64,
}

impl Integral {
    fn extended(self, length: f64, score: f64) -> Self {
        Self { length: self.length + length, area: self.area + length * score }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smoothing_prefers_a_plateau_to_a_spike() {
        let step = |from, to, score| Step { from, to, score };
        let steps =
            [step(-4.0, -2.1, 0.0), step(-2.1, -1.9, 10.0), step(-1.9, 1.0, 0.0), step(1.0, 4.0, 6.0)];
        let smoothed = smoothed_scores(&steps, 1.0);
        assert!((smoothed[1] - 1.0).abs() < 1e-9 && (smoothed[3] - 6.0).abs() < 1e-9, "{smoothed:?}");
    }
}

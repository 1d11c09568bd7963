//! The upper envelope of a set of straight lines.

use multiversion::multiversion;

/// How many numbers the compiler should handle with one vector instruction.
const LANES: usize = 8;
/// How many lines are tested at once for whether they can be on the envelope.
const CHUNK: usize = 64;

/// The upper envelope from `-reach` to `reach` of the lines `heights[i] + x * slopes[i]`.
///
/// For each line that is on top somewhere, from left to right, the result has the `x` at which it comes to
/// the top, and its number. Of equal lines the first wins.
#[multiversion(targets("x86_64+avx2"))]
pub fn envelope(heights: &[f32], slopes: &[f32], reach: f64) -> Vec<(f64, usize)> {
    let crossing = |a: usize, b: usize| {
        (f64::from(heights[a]) - f64::from(heights[b])) / (f64::from(slopes[b]) - f64::from(slopes[a]))
    };
    // Nearly all lines lie under the three that are on top at the two ends and in the middle, and need not
    // be sorted. Any other line of the envelope must pass above one of the points where those three cross.
    let end = reach as f32;
    let left = highest_line_at(heights, slopes, -end);
    let middle = highest_line_at(heights, slopes, 0.0);
    let right = highest_line_at(heights, slopes, end);
    let mut lines = vec![left, middle, right];
    for other in [left, right].into_iter().filter(|&other| slopes[other] != slopes[middle]) {
        let at = crossing(middle, other) as f32;
        let crossing_height = heights[middle] + at * slopes[middle];
        for (chunk, (heights, slopes)) in heights.chunks(CHUNK).zip(slopes.chunks(CHUNK)).enumerate() {
            let mut above = [false; CHUNK];
            for ((above, height), slope) in above.iter_mut().zip(heights).zip(slopes) {
                *above = height + at * slope > crossing_height;
            }
            lines.extend(memchr::memchr_iter(1, bytemuck::cast_slice(&above)).map(|i| CHUNK * chunk + i));
        }
    }

    // Of parallel lines only the highest can be on top.
    lines.sort_unstable_by(|&a, &b| {
        slopes[a].total_cmp(&slopes[b]).then(heights[b].total_cmp(&heights[a])).then(a.cmp(&b))
    });
    lines.dedup_by_key(|line| slopes[*line]);

    // Each line is steeper than those before it, and hides any that it overtakes before they reach the top.
    let mut envelope: Vec<(f64, usize)> = Vec::with_capacity(8);
    for line in lines {
        while envelope.pop_if(|&mut (from, top)| crossing(top, line) <= from).is_some() {}
        let from = envelope.last().map_or(-reach, |&(_, top)| crossing(top, line));
        if from < reach || envelope.is_empty() {
            envelope.push((from, line));
        }
    }
    envelope
}

/// The first line that is highest where `x` is `at`.
#[inline(always)]
fn highest_line_at(heights: &[f32], slopes: &[f32], at: f32) -> usize {
    // Each lane keeps the highest value that it has seen, and the chunk in which it saw it.
    let mut tops = [f32::NEG_INFINITY; LANES];
    let mut top_chunks = [0u32; LANES];
    let (heights, last_heights) = heights.as_chunks::<LANES>();
    let (slopes, last_slopes) = slopes.as_chunks::<LANES>();
    for (chunk, (heights, slopes)) in heights.iter().zip(slopes).enumerate() {
        for lane in 0..LANES {
            let value = heights[lane] + at * slopes[lane];
            top_chunks[lane] =
                std::hint::select_unpredictable(value > tops[lane], chunk as u32, top_chunks[lane]);
            tops[lane] = if value > tops[lane] { value } else { tops[lane] };
        }
    }
    for (lane, (height, slope)) in last_heights.iter().zip(last_slopes).enumerate() {
        if height + at * slope > tops[lane] {
            tops[lane] = height + at * slope;
            top_chunks[lane] = heights.len() as u32;
        }
    }
    let top = tops.into_iter().fold(f32::NEG_INFINITY, f32::max);
    (0..LANES)
        .filter(|&lane| tops[lane] == top)
        .map(|lane| top_chunks[lane] as usize * LANES + lane)
        .min()
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_envelope_small_enough_to_draw() {
        // A falling, a level and a rising line, one line under them all, and a copy of the level one.
        let heights = [0.0, 1.0, -1.0, -5.0, 1.0];
        let slopes = [-1.0, 0.0, 1.0, 0.5, 0.0];
        assert_eq!(super::envelope(&heights, &slopes, 10.0), [(-10.0, 0), (-1.0, 1), (2.0, 2)]);
        assert_eq!(super::envelope(&heights, &slopes, 1.5), [(-1.5, 0), (-1.0, 1)]);
    }
}

use std::sync::mpsc;

use crate::error::Result;

/// Results that may wait for an earlier, slower one, for each thread.
const WAITING: usize = 32;

/// Does `work` on numbered items in parallel, and gives each result to `emit` in order, as soon as it and
/// all before it are ready. Reading stays only a little ahead, so memory does not grow with the input.
///
/// Call it from outside rayon's threads: it waits for them.
pub fn stream<T: Send, R: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(usize, T) -> R + Sync,
    mut emit: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let (promises, in_order) = mpsc::sync_channel(WAITING * rayon::current_num_threads());
    let work = &work;
    std::thread::scope(|threads| {
        threads.spawn(move || {
            rayon::in_place_scope_fifo(|jobs| {
                for (index, item) in items.enumerate() {
                    let (keep, promise) = mpsc::sync_channel(1);
                    let is_last = item.is_err();
                    jobs.spawn_fifo(move |_| _ = keep.send(item.map(|item| work(index, item))));
                    if promises.send(promise).is_err() || is_last {
                        break;
                    }
                }
            });
        });
        in_order.into_iter().flatten().try_for_each(|result| emit(result?))
    })
}

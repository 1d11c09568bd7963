//! Processes a stream of items in parallel and keeps their order.

use std::sync::mpsc;

use crate::error::Result;

/// How many results, for each thread, may wait for an earlier and slower one.
const PENDING_PER_THREAD: usize = 32;

/// Calls `work` on each item and its index in parallel, and passes the results to `emit` in order.
///
/// A result is emitted as soon as it and all earlier ones are ready. Reading stays only a little ahead, so
/// memory does not grow with the input. The first error ends the stream.
///
/// This function waits for rayon's threads, so it must not be called from one of them.
pub fn process_in_order<T: Send, R: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(usize, T) -> R + Sync,
    mut emit: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    // Each item gets a channel for its one result. The receiving ends are queued in the order of the items.
    let (queue_sender, queue) = mpsc::sync_channel(PENDING_PER_THREAD * rayon::current_num_threads());
    let work = &work;
    std::thread::scope(|threads| {
        threads.spawn(move || {
            rayon::in_place_scope_fifo(|jobs| {
                for (index, item) in items.enumerate() {
                    let (result_sender, result_receiver) = mpsc::sync_channel(1);
                    let is_error = item.is_err();
                    jobs.spawn_fifo(move |_| {
                        // Sending fails only if the stream has already ended with an error.
                        _ = result_sender.send(item.map(|item| work(index, item)));
                    });
                    if queue_sender.send(result_receiver).is_err() || is_error {
                        break;
                    }
                }
            });
        });
        for result in queue.into_iter().flatten() {
            emit(result?)?;
        }
        Ok(())
    })
}

//! Processes a stream of items in parallel and keeps their order.

use std::sync::mpsc;

use crate::error::Result;

/// How many results, for each thread, may wait for an earlier and slower one.
const PENDING_PER_THREAD: usize = 32;

/// Calls `work` on each item and its index in parallel, and passes the results to `emit` in order.
///
/// A result is emitted as soon as it and all earlier ones are ready. Reading stays only a little ahead, so
/// memory does not grow with the input. The first error ends the stream at once, even while the next item is
/// awaited, as it is when a person or a program gives a line only after the answer to the one before.
///
/// This function waits for rayon's threads, so it must not be called from one of them.
pub fn process_in_order<T: Send + 'static, R: Send>(
    items: impl Iterator<Item = Result<T>> + Send + 'static,
    work: impl Fn(usize, T) -> R + Sync,
    mut emit: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    // Reading cannot be interrupted, so nobody waits for its thread. `None` ends the stream.
    let (item_sender, arrivals) = mpsc::sync_channel(PENDING_PER_THREAD);
    let stop_sender = item_sender.clone();
    std::thread::spawn(move || items.map(Some).chain([None]).try_for_each(|item| item_sender.send(item)));
    let items = arrivals.into_iter().map_while(|item| item);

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
        let emitted = queue.into_iter().flatten().try_for_each(|result| emit(result?));
        _ = stop_sender.send(None);
        emitted
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn an_error_ends_the_stream_while_the_input_is_still_open() {
        let (input, items) = mpsc::channel();
        input.send(Ok(())).unwrap();
        let result = process_in_order(items.into_iter(), |_, ()| Err(Error::Cancelled), |result| result);
        assert!(matches!(result, Err(Error::Cancelled)));
    }
}

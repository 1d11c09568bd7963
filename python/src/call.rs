//! Runs long work on threads of its own, while the calling thread serves it.
//!
//! The calling thread waits without the interpreter's lock. It wakes to show progress, to look for Ctrl-C, and to
//! run the user's functions. So those run where the user expects: Ctrl-C stops them, a debugger works in them,
//! and no two run at once.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use beamtune::cli::progress_text;
use beamtune::records::{Event, Observer};
use beamtune::{Error, Monitor};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::convert::exception;

/// How often the calling thread looks for Ctrl-C and draws the progress bar.
const TICK: Duration = Duration::from_millis(100);
/// The stack of a process's main thread, on which the command does the same work.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce(Python) -> PyResult<()> + Send>;

/// What the working threads send to the calling thread.
enum Message {
    Run(Job),
    Say(String),
    Note(String),
    Done,
}

thread_local! {
    /// On a working thread, the way to the thread that it works for.
    static CALLER: OnceCell<Sender<Message>> = const { OnceCell::new() };
}

/// Runs `job` on the thread that called into this module, and waits for its result.
///
/// If it raises an exception, the whole call is cancelled and raises that exception.
pub fn ask_python<T: Send + 'static>(
    job: impl FnOnce(Python) -> PyResult<T> + Send + 'static,
) -> beamtune::Result<T> {
    let Some(caller) = CALLER.with(|caller| caller.get().cloned()) else {
        // This is the calling thread itself, which finds the exception when it is back in the interpreter.
        return Python::attach(|py| job(py).map_err(|error| error.restore(py)))
            .map_err(|()| Error::Cancelled);
    };
    let (answer, answered) = mpsc::channel();
    let job = move |py: Python| {
        _ = answer.send(job(py)?);
        Ok(())
    };
    _ = caller.send(Message::Run(Box::new(job)));
    answered.recv().map_err(|_| Error::Cancelled)
}

/// Runs `work` on all cores. `progress` is a `beamtune._progress.Progress`.
pub fn call<T: Send + 'static>(
    progress: &Bound<PyAny>,
    work: impl FnOnce(&Monitor) -> beamtune::Result<T> + Send + 'static,
) -> PyResult<T> {
    call_for_items(progress, usize::MAX, work)
}

/// Does the same for work on so many items, with no more threads than items.
///
/// Each call starts its own threads. They wait while a user's function runs, and that function may call this
/// module again. Shared threads would also be missing in the child of a process that forks.
pub fn call_for_items<T: Send + 'static>(
    progress: &Bound<PyAny>,
    items: usize,
    work: impl FnOnce(&Monitor) -> beamtune::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, messages) = mpsc::channel();
    let stages = Arc::new(Mutex::default());
    let monitor = Monitor::new(Reporter { caller: sender.clone(), stages: Arc::clone(&stages) });
    let caller = sender.clone();
    let threads = rayon::ThreadPoolBuilder::new()
        .num_threads(items.clamp(1, thread_limit()))
        .stack_size(STACK_BYTES)
        .start_handler(move |_| CALLER.with(|cell| _ = cell.set(caller.clone())))
        .build()
        .map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;

    let (finish, finished) = mpsc::channel();
    let work_monitor = monitor.clone();
    threads.spawn(move || {
        _ = finish.send(panic::catch_unwind(AssertUnwindSafe(|| work(&work_monitor))));
        _ = sender.send(Message::Done);
    });
    let served = Server { progress, monitor, stages }.serve(messages);
    progress.call_method0("clear")?;
    served?;
    match finished.try_recv() {
        Ok(Ok(result)) => result.map_err(exception),
        Ok(Err(panic)) => panic::resume_unwind(panic),
        Err(_) => Err(exception(Error::Cancelled)),
    }
}

/// The number in `RAYON_NUM_THREADS`, which the command obeys too, or else the number of cores.
fn thread_limit() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    let cores = *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from));
    asked.filter(|&count| count > 0).unwrap_or(cores)
}

/// A stage of the work that is under way.
#[derive(Clone)]
struct Stage {
    name: String,
    done: usize,
    steps: Option<usize>,
}

/// Receives the library's events on the working threads.
struct Reporter {
    caller: Sender<Message>,
    /// The innermost stage comes last.
    stages: Arc<Mutex<Vec<Stage>>>,
}

impl Observer for Reporter {
    fn notify(&self, event: &Event) {
        match *event {
            Event::Started { stage, steps } => {
                lock(&self.stages).push(Stage { name: stage.into(), done: 0, steps });
            }
            Event::Stepped => {
                if let Some(stage) = lock(&self.stages).last_mut() {
                    stage.done += 1;
                }
            }
            Event::Finished { .. } => _ = lock(&self.stages).pop(),
            _ => {}
        }
        if let Some(text) = progress_text(event) {
            let is_note = matches!(event, Event::Notice(_));
            _ = self.caller.send(if is_note { Message::Note(text) } else { Message::Say(text) });
        }
    }
}

/// The calling thread's side of a call.
struct Server<'a, 'py> {
    progress: &'a Bound<'py, PyAny>,
    monitor: Monitor,
    stages: Arc<Mutex<Vec<Stage>>>,
}

impl Server<'_, '_> {
    /// Serves the work until it ends. After an exception it cancels the work, and waits until that has stopped.
    fn serve(&self, mut messages: Receiver<Message>) -> PyResult<()> {
        let py = self.progress.py();
        let Err(error) = self.serve_until_exception(&mut messages) else { return Ok(()) };
        self.monitor.cancel();
        // A job that is dropped tells its sender that the call was cancelled.
        while !matches!(receive(py, &mut messages), Some(Message::Done)) {
            // Another Ctrl-C leaves the work to stop by itself.
            py.check_signals()?;
        }
        Err(error)
    }

    fn serve_until_exception(&self, messages: &mut Receiver<Message>) -> PyResult<()> {
        let py = self.progress.py();
        let mut last_drawn = Instant::now();
        loop {
            match receive(py, messages) {
                Some(Message::Done) => return Ok(()),
                Some(Message::Run(job)) => {
                    self.progress.call_method0("clear")?;
                    job(py)?;
                }
                Some(Message::Say(text)) => _ = self.progress.call_method1("say", (text,))?,
                Some(Message::Note(text)) => _ = self.progress.call_method1("note", (text,))?,
                None => {}
            }
            py.check_signals()?;
            let innermost = lock(&self.stages).last().cloned();
            if let Some(Stage { name, done, steps }) = innermost
                && last_drawn.elapsed() >= TICK
            {
                self.progress.call_method1("draw", (name, done, steps))?;
                last_drawn = Instant::now();
            }
        }
    }
}

/// Waits one tick for a message, without the interpreter's lock.
fn receive(py: Python, messages: &mut Receiver<Message>) -> Option<Message> {
    match py.detach(move || messages.recv_timeout(TICK)) {
        Ok(message) => Some(message),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => Some(Message::Done),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

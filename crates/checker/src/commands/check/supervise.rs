//! Runs a claim's turn on a thread of its own, and does not wait for one that overstays.
//!
//! Every loop polls a stop flag, but one operation on huge numbers cannot be broken off, and may take minutes. So a turn
//! says as it goes what would stand if it never came back.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use crate::evidence::{Ending, Limit, Standing};
use crate::files::StateFile;
use crate::session::{Listener, Progress, Turn};
use crate::{Options, STACK_BYTES, Spec};

/// How long after its deadline or a signal a turn may take to confirm and save. The report still has to be written
/// within two seconds.
const OVERSTAY: Duration = Duration::from_millis(1400);
const TICK: Duration = Duration::from_millis(20);

/// A turn, with all that it needs to outlive the run.
pub(super) struct OwnedTurn {
    pub spec: Arc<Spec>,
    pub options: Arc<Options>,
    /// The claim's place in the spec.
    pub claim: usize,
    pub deadline: Option<Instant>,
    pub standing: Standing,
    pub state: Option<StateFile>,
}

/// What came of a turn.
pub(super) struct Taken {
    pub standing: Standing,
    /// Lost with a turn that was abandoned.
    pub state: Option<StateFile>,
    pub was_abandoned: bool,
}

enum Message {
    Progress(Progress),
    Note(String),
    /// With the way to say whether the report was written.
    Checkpoint(Standing, Sender<bool>),
    Fallback(Standing),
    Done(Box<Taken>),
}

impl Listener for Sender<Message> {
    fn progress(&mut self, progress: &Progress) {
        let _ = self.send(Message::Progress(progress.clone()));
    }

    fn note(&mut self, text: &str) {
        let _ = self.send(Message::Note(text.into()));
    }

    fn checkpoint(&mut self, standing: Standing) -> bool {
        let (reply, answer) = channel();
        self.send(Message::Checkpoint(standing, reply)).is_ok() && answer.recv() == Ok(true)
    }

    fn fallback(&mut self, standing: Standing) {
        let _ = self.send(Message::Fallback(standing));
    }
}

impl OwnedTurn {
    pub fn supervise(self, listener: &mut dyn Listener) -> Taken {
        let (options, deadline, standing) = (self.options.clone(), self.deadline, self.standing.clone());
        let (sender, messages) = channel();
        let (hand_over, turn) = channel::<Self>();
        let work = move || turn.recv().into_iter().for_each(|turn| turn.report_to(sender.clone()));
        let Ok(thread) = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work) else {
            return self.take(listener);
        };
        let _ = hand_over.send(self);
        let taken = listen(&messages, &options, deadline, standing, listener);
        if taken.as_ref().is_none_or(|taken| !taken.was_abandoned) {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        taken.expect("a turn that does not panic says how it ended")
    }

    fn report_to(self, mut sender: Sender<Message>) {
        let taken = self.take(&mut sender);
        let _ = sender.send(Message::Done(taken.into()));
    }

    fn take(self, listener: &mut dyn Listener) -> Taken {
        let Self { spec, options, claim, deadline, standing, mut state } = self;
        let claim = &spec.program.claims[claim];
        let turn = Turn { spec: &spec, claim, options: &options, deadline, state: state.as_mut(), listener };
        Taken { standing: turn.take(standing), state, was_abandoned: false }
    }
}

/// `None` if the turn's thread has panicked.
fn listen(
    messages: &Receiver<Message>,
    options: &Options,
    mut deadline: Option<Instant>,
    mut fallback: Standing,
    listener: &mut dyn Listener,
) -> Option<Taken> {
    let (began, seconds_before) = (Instant::now(), fallback.evidence.seconds);
    loop {
        if options.is_interrupted() {
            deadline = deadline.into_iter().chain([Instant::now()]).min();
        }
        match messages.recv_timeout(TICK) {
            Ok(Message::Progress(progress)) => listener.progress(&progress),
            Ok(Message::Note(text)) => listener.note(&text),
            Ok(Message::Checkpoint(standing, reply)) => {
                fallback = standing.clone();
                let _ = reply.send(listener.checkpoint(standing));
            }
            Ok(Message::Fallback(standing)) => fallback = standing,
            Ok(Message::Done(taken)) => return Some(*taken),
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) if deadline.is_some_and(|deadline| deadline.elapsed() > OVERSTAY) => break,
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    fallback.ending = Ending::Stopped(Limit::of_alarm(options));
    fallback.evidence.seconds = seconds_before + began.elapsed().as_secs_f64();
    Some(Taken { standing: fallback, state: None, was_abandoned: true })
}

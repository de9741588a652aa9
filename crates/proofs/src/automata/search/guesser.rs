//! Guesses automata, and keeps each guess until it is shown right or wrong.

use std::cell::RefCell;

use upto_lang::Program;
use upto_limits::Halt;
use upto_solver::automata::{Automaton, Numeration, Sign, Track};

use super::{Oracle, hints, samples};
use crate::automata::check::{Candidates, Check, Failure, Linear, Step, Subject, Translator};

/// The guesses in one numeration.
pub struct Guesser<'s, 'o> {
    oracle: &'s RefCell<&'o mut dyn Oracle>,
    /// For the subjects that are not yet established, innermost first.
    open: RefCell<Vec<Progress>>,
}

#[derive(Default)]
struct Progress {
    subjects: Vec<Subject>,
    /// The claim's own formula, unless it has been shown wrong.
    stated: Option<Automaton>,
    /// The digits of the numbers that `learnt` comes from.
    length: usize,
    learnt: Vec<Automaton>,
    /// Whether the last data left it unchanged. Wrong guesses are costly to check, so only then is it checked.
    is_steady: bool,
    /// The last learnt guess that failed its check, and why.
    wrong: (Vec<Automaton>, String),
}

enum Trial {
    Passed,
    Failed(String),
    TooCostly,
}

/// A quarter of the steps is held back, so that the search can go on after a costly wrong guess.
fn trial<'a>(translator: &mut Translator<'a>, check: Check<'_, 'a>, guess: &[Automaton]) -> Step<Trial> {
    let kept_back = translator.meter.steps_left() / 4;
    translator.meter.set_steps(3 * kept_back);
    let result = check(translator, guess);
    translator.meter.set_steps(translator.meter.steps_left() + kept_back);
    match result {
        Ok(()) => Ok(Trial::Passed),
        Err(Failure::Unshown(why)) => Ok(Trial::Failed(why)),
        Err(Failure::Halted(Halt::OutOfSteps)) => Ok(Trial::TooCostly),
        Err(failure) => Err(failure),
    }
}

impl Candidates for Guesser<'_, '_> {
    fn checked<'a>(
        &self,
        translator: &mut Translator<'a>,
        subjects: &[Subject],
        check: Check<'_, 'a>,
    ) -> Step<Vec<Automaton>> {
        let earlier = self.open.borrow_mut().extract_if(.., |open| open.subjects == subjects).next();
        let mut progress = earlier.map_or_else(|| begin(translator, subjects, check), Ok)?;
        let result = self.advance(&mut progress, translator, check);
        self.open.borrow_mut().extend(result.is_err().then_some(progress));
        result
    }
}

fn begin<'a>(translator: &mut Translator<'a>, subjects: &[Subject], check: Check<'_, 'a>) -> Step<Progress> {
    // A check of the zero function finds at once which numeration a recurrence needs, or that it lies outside the method.
    let mut zeros = Vec::new();
    for subject in subjects {
        let Subject::Graph(id) = subject else { break };
        let domain =
            translator.relation(&Linear::from(Track(0)).plus(-translator.first_argument(*id)?), Sign::NotNegative)?;
        zeros.push(translator.logic.and(&domain, &translator.relation(&Track(1).into(), Sign::Zero)?)?);
    }
    if !zeros.is_empty() {
        trial(translator, check, &zeros)?;
    }
    let stated = hints::stated(translator, &subjects[0])?;
    Ok(Progress { subjects: subjects.to_vec(), stated, length: 1, ..Progress::default() })
}

impl<'s, 'o> Guesser<'s, 'o> {
    pub fn new(oracle: &'s RefCell<&'o mut dyn Oracle>) -> Self {
        Self { oracle, open: RefCell::default() }
    }

    fn advance<'a>(
        &self,
        progress: &mut Progress,
        translator: &mut Translator<'a>,
        check: Check<'_, 'a>,
    ) -> Step<Vec<Automaton>> {
        if let Some(stated) = progress.stated.clone().map(|stated| vec![stated]) {
            match trial(translator, check, &stated)? {
                Trial::Passed => return Ok(stated),
                Trial::Failed(_) => progress.stated = None,
                Trial::TooCostly => return Err(Halt::OutOfSteps.into()),
            }
        }
        let mut too_costly = Vec::new();
        loop {
            if progress.is_steady && progress.learnt != progress.wrong.0 && progress.learnt != too_costly {
                match trial(translator, check, &progress.learnt)? {
                    Trial::Passed => return Ok(progress.learnt.clone()),
                    Trial::Failed(why) => progress.wrong = (progress.learnt.clone(), why),
                    Trial::TooCostly => too_costly = progress.learnt.clone(),
                }
            }
            let (length, mut guesses) = (progress.length + 1, Vec::new());
            let limit = translator.logic.numeration().weight(length).ok_or(Halt::OutOfSteps)?;
            for subject in &progress.subjects {
                let members = samples::members(translator, &mut **self.oracle.borrow_mut(), subject, limit)?;
                guesses.push(translator.logic.guess(subject.arity(), &members, length)?);
            }
            (progress.is_steady, progress.learnt, progress.length) = (guesses == progress.learnt, guesses, length);
        }
    }

    /// What an unfinished search still lacks, and what would help.
    pub fn lack(&self, program: &Program, numeration: Numeration) -> String {
        let open = self.open.borrow();
        let Some(progress) = open.first() else {
            let is_unusual =
                numeration.to_string().starts_with("morphism") && program.data.iter().any(|data| data.word.is_some());
            let caveat =
                if is_unusual { ", and addition need have none unless the morphism is of Pisot type" } else { "" };
            return format!(
                "the automata of the claim grew too large{caveat}; more time, or fewer variables, may help"
            );
        };
        let name = progress.subjects[0].name(program);
        if progress.is_steady && progress.learnt == progress.wrong.0 {
            return format!("the guess for `{name}` settled, but {}", progress.wrong.1);
        }
        if progress.is_steady || progress.stated.is_some() {
            return format!("the check of the guess for `{name}` did not finish; more time may help");
        }
        let states = progress.learnt.first().map_or(0, Automaton::states);
        let advice = match progress.subjects[0] {
            Subject::Graph(_) => {
                "it, or a sum of it that the claim takes, may have no automaton: none exists for a function that grows like a root, a logarithm or a square"
            }
            _ => "if you know a formula, state the claim as `g.is_p(x, y) iff FORMULA`, and that is tried as the guess",
        };
        let limit = numeration.weight(progress.length).unwrap_or(u64::MAX);
        format!(
            "no guess settled for `{name}` ({states} states in {numeration} from the numbers below {limit}); {advice}"
        )
    }
}

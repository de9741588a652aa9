//! Proofs by periodicity: the games' values repeat for ever, and so does the claim.

use std::rc::Rc;

use serde_json::{Value, json};
use upto_lang::Inapplicable;
use upto_limits::Meter;
use upto_number::IBig;
use upto_proofs::periodicity::{self, GamePeriod, Obstacle, ProvedPeriod, Reduction, Repeat, Theorem};
use upto_report::{Method, Proof};

use super::{NoProof, Prover, Shown};
use crate::on_large_stack;
use crate::problem::Problem;

const WINDOW_LEMMA: &str = "If each Grundy value is one function of the m values before it, as in a finite subtraction \
    game, and G(n + p) = G(n) for m successive n from n0, then this holds for all n >= n0.";
const GUY_SMITH_LEMMA: &str = "Guy and Smith: if an octal game takes at most t tokens, n0 >= 1, and G(n + p) = G(n) for \
    n0 <= n < 2*n0 + p + t, then this holds for all n >= n0.";
/// The summary spells out so many games; the certificate has all.
const MOST_GAMES_TOLD: usize = 6;

pub(crate) struct Periodicity;

impl From<Obstacle> for NoProof {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::Refused(why) => Self::Refused(why),
            Obstacle::Halted(halt) => Self::Halted(halt),
        }
    }
}

impl Prover for Periodicity {
    fn method(&self) -> Method {
        Method::Periodicity
    }

    fn lacks(&self) -> &str {
        "no period of the game was proved within the limits"
    }

    fn applies(&self, problem: &Problem) -> Result<(), Inapplicable> {
        let meter = Meter::new(Default::default(), problem.memory.clone());
        on_large_stack(|| periodicity::applies(&problem.program, &problem.claim, &problem.first, &meter))
    }

    fn attempt(&self, problem: &Problem, _wanted: usize, meter: &Rc<Meter>) -> Result<(Shown, Proof), NoProof> {
        Ok(conclusion(problem, &search(problem, None, meter)?))
    }

    fn recheck(
        &self,
        problem: &Problem,
        certificate: &Value,
        _wanted: usize,
        meter: &Rc<Meter>,
    ) -> Result<(Shown, Proof), NoProof> {
        let malformed = "the certificate must list `games`, each with a `sequence`, a `preperiod` and a `period`";
        let periods = read(certificate).ok_or_else(|| NoProof::Refused(malformed.into()))?;
        let reduction =
            on_large_stack(|| periodicity::recheck(&problem.program, &problem.claim, &problem.first, &periods, meter))?;
        Ok(conclusion(problem, &reduction))
    }
}

///  A `bound` limits the heaps computed.
pub(crate) fn search(problem: &Problem, bound: Option<&IBig>, meter: &Meter) -> Result<Reduction, Obstacle> {
    on_large_stack(|| periodicity::search(&problem.program, &problem.claim, &problem.first, bound, meter))
}

fn read(certificate: &Value) -> Option<Vec<GamePeriod>> {
    let game = |game: &Value| {
        let count = |key: &str| usize::try_from(game.get(key)?.as_u64()?).ok();
        let repeat = Repeat { preperiod: count("preperiod")?, period: count("period")? };
        Some(GamePeriod { sequence: game.get("sequence")?.as_str()?.into(), repeat })
    };
    certificate.get("games")?.as_array()?.iter().map(game).collect()
}

/// Why the games repeat, a sentence each.
pub(crate) fn reasons(games: &[ProvedPeriod]) -> Vec<String> {
    let reason = |ProvedPeriod { period: GamePeriod { sequence, repeat }, theorem, .. }: &ProvedPeriod| {
        let (Repeat { preperiod, period }, end) = (repeat, theorem.window(*repeat).end);
        let why = match theorem {
            Theorem::Window(length) => format!("each later value is one function of the {length} before it"),
            Theorem::GuySmith(taken) => {
                format!("by Guy and Smith's theorem that suffices for an octal game whose moves take at most {taken}")
            }
        };
        format!(
            "{sequence} has period {period} from n = {preperiod} for ever: the computed values repeat for \
             {preperiod} <= n < {end}, and {why}."
        )
    };
    let mut reasons: Vec<String> = games.iter().take(MOST_GAMES_TOLD).map(reason).collect();
    if games.len() > MOST_GAMES_TOLD {
        reasons.push(format!("The periods of {} more games are shown likewise.", games.len() - MOST_GAMES_TOLD));
    }
    reasons
}

fn conclusion(problem: &Problem, Reduction { threshold, period, enough, games, .. }: &Reduction) -> (Shown, Proof) {
    let (last, variable) = (enough.clone().max(IBig::ZERO), &problem.claim.variables[problem.claim.swept()[0]]);
    let each =
        if *enough < threshold + period { "For each value of the finite variables it repeats sooner. " } else { "" };
    let mut sentences = reasons(games);
    sentences.push(format!(
        "From {variable} = {threshold} on, each value in the claim is linear in {variable} plus a periodic part, and \
         values that grow at different rates no longer cross, so the claim comes out the same at {variable} + {period} \
         as at {variable}. {each}The cases up to {variable} = {last} therefore settle it."
    ));
    let lemma =
        |game: &ProvedPeriod| if let Theorem::Window(_) = game.theorem { WINDOW_LEMMA } else { GUY_SMITH_LEMMA };
    let lemmas: std::collections::BTreeSet<_> = games.iter().map(lemma).collect();
    let entry = |ProvedPeriod { period: GamePeriod { sequence, repeat }, .. }: &ProvedPeriod| json!({ "sequence": sequence, "preperiod": repeat.preperiod, "period": repeat.period });
    let proof = Proof {
        method: Method::Periodicity.name().into(),
        summary: sentences.join(" "),
        lemmas: lemmas.into_iter().map(String::from).collect(),
        certificate: Some(json!({ "games": games.iter().map(entry).collect::<Vec<_>>() })),
    };
    (Shown::SettledBy(last), proof)
}

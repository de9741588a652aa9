//! `upto explain`: the method of each claim, the solver of each game, and the storage of each definition.

mod trial;

use std::fmt::Write;
use std::time::Duration;

use upto_games::Route;
use upto_lang::{Callee, Claim, Game, Type};
use upto_plan::Storage;
use upto_report::{Method, text};

use crate::methods::{Choice, Outset, choose};
use crate::problem::Problem;
use crate::resources::alarm::Alarm;
use crate::session::redone_by_shards;
use crate::{Error, Options, Spec, on_large_stack, provers};

/// What a run takes with no table: the program, its compiled code and its audits, and then each thread.
const BYTES_OF_ANY_RUN: f64 = 24e6;
const BYTES_OF_A_THREAD: f64 = 2e6;

/// A warning for each claim whose shards would all redo the same work.
pub fn shard_warnings(spec: &Spec, options: &Options) -> Result<Vec<String>, Error> {
    on_large_stack(|| {
        let mut warnings = Vec::new();
        for claim in spec.selected(options)?.into_iter().filter(|claim| !claim.is_finite()) {
            let choice = spec.plan(claim, options)?.1.map_err(Error::new)?;
            if choice.stages.iter().any(|stage| stage.strategy.builds_on_earlier_sizes()) {
                warnings.push(redone_by_shards(&claim.name));
            }
        }
        Ok(warnings)
    })
}

/// How each claim would be checked, and why not faster.
pub fn explain(spec: &Spec, options: &Options) -> Result<String, Error> {
    if spec.program.claims.is_empty() {
        return Ok("The spec has no claims, so nothing would be run.".into());
    }
    on_large_stack(|| {
        let mut sections = Vec::new();
        for claim in spec.selected(options)? {
            let (problem, choice) = spec.plan(claim, options)?;
            let named = options.method.unwrap_or(Method::Sweep);
            let choice =
                choice.map_err(|why| Error::new(format!("`{named}` does not apply to `{}`: {why}", claim.name)))?;
            let mut section = format!("{}: {}", claim.name, claim.statement);
            for prover in provers::for_claim(claim, options) {
                let _ = match prover.applies(&problem) {
                    Ok(()) => write!(section, "\n  a proof is sought by {}", prover.method()),
                    Err(why) if options.method.is_none() => {
                        write!(section, "\n  no proof by {}: {why}", prover.method())
                    }
                    Err(why) => {
                        return Err(Error::new(format!("`{named}` does not apply to `{}`: {why}", claim.name)));
                    }
                };
            }
            for line in lines(claim, &problem, &choice).into_iter().chain(costs(claim, &problem, &choice, options)) {
                let _ = write!(section, "\n  {line}");
            }
            sections.push(section);
        }
        Ok(text::visible_lines(&sections.join("\n\n")))
    })
}

impl Spec {
    fn plan(
        &self,
        claim: &Claim,
        options: &Options,
    ) -> Result<(Problem, Result<Choice, upto_lang::Inapplicable>), Error> {
        let meter = Alarm::new(&options.interrupt, Duration::ZERO, None).meter(&options.budget());
        let problem =
            Problem::new(&self.program, claim, options.bound_of(claim).and_then(|bound| bound.last_size()), &meter)
                .map_err(|fault_at| self.complaint(&self.program, fault_at.fault, options))?;
        let choice = choose(&problem, options.method.filter(|method| !method.proves()), &Outset::fresh(&problem));
        Ok((problem, choice))
    }
}

fn lines(claim: &Claim, problem: &Problem, choice: &Choice) -> Vec<String> {
    let mut methods: Vec<_> = choice.stages.iter().map(|stage| stage.strategy.method().name()).collect();
    methods.dedup();
    methods.truncate(2);
    let mut lines = vec![format!("method: {}", methods.join(", then "))];
    if claim.is_finite() {
        lines.push("finite: it ignores the bound, and is proved once every point holds".into());
    } else {
        lines.extend(choice.notes.iter().cloned());
    }
    if let Some(engine) = choice.stages.last().and_then(|stage| stage.strategy.engine()) {
        let plan = &engine.plan;
        for &query in &plan.asked {
            let name = plan.program.name_of(Callee::Game(query));
            lines.push(match engine.games.route(query) {
                Route::Solver(offer) => format!("{name}: {}", offer.name),
                Route::General { .. } if engine.games.sum_reader(query).is_some() => {
                    format!("{name}: a search over sorted lists of parts, packed in one table that the threads share")
                }
                Route::General { .. } if takes_a_list(&plan.program.games[query.game.0]) => {
                    format!("{name}: its moves compiled, and positions packed in one table that the threads share")
                }
                Route::General { why } => {
                    format!("{name}: its moves compiled, and values kept in a table; no faster solver, since {why}")
                }
            });
        }
        for (&callee, storage) in &plan.storage {
            let Callee::Definition(id) = callee else { continue };
            if plan.chains_of_balls.get(&id).is_some_and(|chain| !chain.may_be_whole) {
                lines.push(format!("{}: a sliding window of floats with error bounds", plan.program.name_of(callee)));
            } else if *storage != Storage::Inline || id.0 < problem.program.definitions.len() {
                lines.push(format!("{}: {storage}", plan.program.name_of(callee)));
            }
        }
    }
    lines.dedup();
    lines
}

fn takes_a_list(game: &Game) -> bool {
    game.frame[..game.arity()].iter().any(Type::has_list)
}

/// These rest on a short trial, so they may differ a little from one run to the next.
fn costs(claim: &Claim, problem: &Problem, choice: &Choice, options: &Options) -> Vec<String> {
    let forecast = trial::forecast(problem, choice, options);
    let engine = choice.stages.last().and_then(|stage| stage.strategy.engine());
    let mut lines = Vec::from_iter(match engine.map(|engine| engine.machine(upto_native::Precision::Narrow)) {
        Some(Err(why)) => Some(format!("it runs exactly, and not as native code: {why}")),
        _ => forecast.left_native_code.map(|why| format!("it leaves native code for exact arithmetic: {why}")),
    });
    let bytes = (forecast.bytes + BYTES_OF_ANY_RUN + BYTES_OF_A_THREAD * options.threads() as f64) as u64;
    let limit = problem.memory.limit();
    lines.push(match (&problem.last, text::bytes(bytes)) {
        (None, _) if forecast.grows => "memory: it grows with the size".into(),
        (_, bytes) if !forecast.grows => format!("memory: constant, about {bytes}"),
        (Some(last), figure) if !claim.is_finite() => {
            let excess = if bytes > limit { ", which is past the limit" } else { "" };
            format!("memory: about {figure} at the bound {}{excess}", text::exact_size(&last.to_string()))
        }
        (_, bytes) => format!("memory: about {bytes}"),
    });
    lines
}

//! `upto explain`: the method of each claim, the solver of each game, and the storage of each definition.

use std::fmt::Write;
use std::time::Duration;

use upto_games::{Offer, Route};
use upto_lang::{Callee, Claim};
use upto_plan::Storage;
use upto_report::{Method, text};

use crate::methods::{Choice, Outset, choose};
use crate::problem::Problem;
use crate::resources::alarm::Alarm;
use crate::session::redone_by_shards;
use crate::{Error, Options, Spec, on_large_stack, provers};

/// What a dense table's entry is taken to need, before its values are known.
const ENTRY_BYTES: f64 = 4.0;
const INDEXED_BYTES: f64 = 24.0;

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
                    Ok(()) => write!(section, "\n  a proof is sought first by {}", prover.method()),
                    Err(why) if options.method.is_none() => {
                        write!(section, "\n  no proof by {}: {why}", prover.method())
                    }
                    Err(why) => {
                        return Err(Error::new(format!("`{named}` does not apply to `{}`: {why}", claim.name)));
                    }
                };
            }
            for line in lines(claim, &problem, &choice) {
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
    let size = problem.last.as_ref().map(|last| last.to_f64().value().max(0.0) + 1.0);
    let (mut bytes, mut tables) = (choice.bytes_per_size * size.unwrap_or(0.0), false);
    if let Some((stage, engine)) =
        choice.stages.last().and_then(|stage| Some((&stage.strategy, stage.strategy.engine()?)))
    {
        let (plan, on_demand) = (&engine.plan, stage.method() != Method::Sparse);
        let mut grow = |per_entry: f64, dimensions: usize| {
            tables = true;
            bytes += per_entry * size.unwrap_or(0.0).powi(dimensions as i32);
        };
        for &query in &plan.asked {
            let name = plan.program.name_of(Callee::Game(query));
            lines.push(match engine.games.route(query) {
                Route::Solver(Offer { name: solver, bytes, power }) => {
                    if on_demand {
                        grow(bytes, power as usize);
                    }
                    format!("{name}: {solver}")
                }
                Route::General { why } => {
                    grow(2.0, plan.program.games[query.game.0].coordinates);
                    format!("{name}: its moves compiled, and values kept in a table; no faster solver, since {why}")
                }
            });
        }
        for (&callee, storage) in &plan.storage {
            let Callee::Definition(id) = callee else { continue };
            if *storage == Storage::Inline && id.0 >= problem.program.definitions.len() {
                continue;
            }
            lines.push(format!("{}: {storage}", plan.program.name_of(callee)));
            if matches!(storage, Storage::Index(_)) {
                grow(INDEXED_BYTES, 1);
            }
            if matches!(storage, Storage::Table(table) if !table.cache && table.chain.is_none_or(|chain| chain.lookback.is_none()))
            {
                grow(ENTRY_BYTES, plan.program.definitions[id.0].arity.min(problem.claim.variables.len()));
            }
        }
        if let Err(why) = engine.machine(upto_native::Precision::Narrow) {
            lines.push(format!("it runs exactly, and not as native code: {why}"));
        }
    }
    let grows = tables || choice.bytes_per_size > 0.0;
    lines.push(match problem.last.as_ref().filter(|_| !claim.is_finite()) {
        _ if !grows => "memory: constant".into(),
        Some(last) => {
            let proviso = if tables { ", if arguments stay near the bound" } else { "" };
            format!(
                "memory: about {} at the bound {}{proviso}",
                upto_report::text::bytes(bytes as u64),
                text::exact_size(&last.to_string())
            )
        }
        None => "memory: it grows with the arguments asked for".into(),
    });
    lines.dedup();
    lines
}

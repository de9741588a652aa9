//! Claims that can fail only at the few cells where some game has a given small value.
//!
//! An *atom* asks whether a sliding game has a value at the claim's two variables, and the *support* is
//! where some atom is true. With every atom taken as false, the prover shows that the claim is defined and
//! holds throughout its domain. So only the support is left to check, and it has a few cells of each size.

mod lattice;
mod stream;

use std::io::{self, Read};
use std::sync::Arc;

use upto_games::recognise::HIGHEST_VALUE;
use upto_lang::Inapplicable;
use upto_lang::{Ask, Callee, Claim, Expr, GameId, Kind, Program, Relation};
use upto_limits::Memory;
use upto_number::Function;
use upto_solver::sliding::{Convention, SlidingGame, SlidingSolver, room_for_lines};

use super::ends::Ends;
use super::expose::{EXTRA as MASK, Exposer};
use crate::narrow::narrow_queries;
use upto_games::recognise::{Heaps, convention, describe, recognise, state_bytes_per_size};
use upto_logic::symbolic::{Evaluator, frame_of};
use upto_logic::{Formula, Linear, Logic};

use lattice::LatticeAudit;
pub use stream::Support;

const MAX_ATOMS: usize = 62;

/// A game whose values up to `highest` have to be computed. Atoms with the same rules and convention share one.
#[derive(Clone, Debug)]
struct Source {
    rules: SlidingGame,
    convention: Convention,
    highest: u32,
}

/// Where the cells of an atom come from.
#[derive(Clone, Copy, Debug)]
struct Feed {
    source: usize,
    value: u32,
    /// Whether the game's first heap is the claim's second variable.
    mirrored: bool,
}

/// A claim reduced to its support.
#[derive(Clone, Debug)]
pub struct SparsePlan {
    /// The claim at one cell. Its variables are the two of the original, then the mask of true atoms. Its
    /// domain is empty, and `filter` rejects cells outside the original's.
    pub claim: Claim,
    /// False if `where` is surely false off the support.
    pub off_support_admitted: bool,
    /// The method and the games' rules, in words for the user.
    pub description: String,
    atoms: Vec<Expr>,
    feeds: Vec<Feed>,
    sources: Vec<Source>,
}

impl SparsePlan {
    /// The atom of each bit of the mask, lowest first. Slots 0 and 1 are the claim's two variables.
    pub fn atoms(&self) -> Vec<Expr> {
        self.atoms.clone()
    }

    /// About how much memory the solvers take at this size.
    pub fn bytes_at(&self, size: f64, memory: &Memory) -> f64 {
        let bytes = |source: &Source| {
            let most = if source.rules.is_plain() { 1.5 * room_for_lines(memory) as f64 } else { f64::INFINITY };
            most.min(size.max(0.0) * state_bytes_per_size(&source.rules, source.highest))
        };
        self.sources.iter().map(bytes).sum()
    }

    fn solvers(&self, memory: &Memory) -> impl Iterator<Item = SlidingSolver> {
        self.sources.iter().map(|source| SlidingSolver::new(&source.rules, source.convention, source.highest, memory))
    }

    /// The support, from size 0.
    pub fn stream(&self, memory: &Memory) -> Support {
        Support::new(self, self.solvers(memory).collect(), LatticeAudit::new(self, true))
    }

    /// Resumes from what [`Support::save`] wrote for the same plan. `has_audit` is false for state files of format 1,
    /// which lack the cells kept for the check of the mex rule.
    pub fn restore(&self, input: &mut dyn Read, has_audit: bool, memory: &Memory) -> io::Result<Support> {
        let solvers = self.solvers(memory).map(|solver| solver.restore(input)).collect::<io::Result<Vec<_>>>()?;
        if solvers.iter().any(|solver| solver.next_size() != solvers[0].next_size()) {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "the saved solvers are at different sizes"));
        }
        let audit = if has_audit { LatticeAudit::restore(self, input)? } else { LatticeAudit::new(self, false) };
        Ok(Support::new(self, solvers, audit))
    }
}

/// Reduces a claim to its support, or says why that would not be sound.
pub fn plan_sparse(program: &Arc<Program>, claim: &Claim) -> Result<SparsePlan, Inapplicable> {
    let mut ends = Ends::of(claim)?;
    program.uses_only(claim, upto_logic::symbolic::TAKES)?;
    let mut exposer = Exposer::new(program, &claim.frame);
    ends.least.iter_mut().chain(&mut ends.greatest).for_each(|end| *end = exposer.expose(end));
    let mut expose = |expr: &Expr| {
        let mut exposed = exposer.expose(expr);
        narrow_queries(&mut exposed, &|_| true);
        exposed
    };
    let (mut filter, mut holds) = (claim.filter.as_ref().map(&mut expose), expose(&claim.holds));
    let frame = exposer.into_frame();

    let mut atoms = Atoms::default();
    let mut queries = Vec::new();
    filter.iter().chain([&holds]).for_each(|part| part.walk(&mut |expr| queries.push(expr)));
    queries.into_iter().try_for_each(|expr| atoms.consider(program, expr))?;
    if atoms.exprs.is_empty() {
        return Err("it tests no game for a small value at exactly its two variables".into());
    }
    let off_support_admitted = prove_off_support(program, &ends, filter.as_ref(), &holds, &atoms.exprs, frame.len())?;

    filter.iter_mut().chain([&mut holds]).for_each(|part| part.rewrite(&mut |expr| atoms.replace_by_bit(expr)));
    let filter = ends.conditions().chain(filter).reduce(Expr::and);
    let variables = claim.variables.iter().cloned().chain(["mask".into()]).collect();
    let description = format!("only the cells where a game has a tested value: {}", atoms.descriptions.join("; "));
    Ok(SparsePlan {
        claim: Claim { variables, frame, domain: Vec::new(), filter, holds, counterexample: None, ..claim.clone() },
        off_support_admitted,
        description,
        atoms: atoms.exprs,
        feeds: atoms.feeds,
        sources: atoms.sources,
    })
}

/// Shows that the claim holds wherever the atoms are false, and says whether `where` may admit such a point.
fn prove_off_support(
    program: &Program,
    ends: &Ends,
    filter: Option<&Expr>,
    holds: &Expr,
    atoms: &[Expr],
    frame_length: usize,
) -> Result<bool, Inapplicable> {
    let logic = &Logic::new();
    let point: [Linear; 2] = [(); 2].map(|()| logic.variable(64).into());
    let frame = &mut frame_of(&point, frame_length);
    let mut evaluator = Evaluator::new(program, logic);
    let mut value_of = |evaluator: &mut Evaluator, end: &Expr| {
        let symbol = evaluator.evaluate(end, frame);
        evaluator.integer(&symbol)
    };
    evaluator.path = logic.at_most(&value_of(&mut evaluator, &ends.least[0]), &point[0]);
    let above = logic.at_most(&value_of(&mut evaluator, &ends.least[1]), &point[1]);
    let greatest = ends.greatest.as_ref().map(|end| value_of(&mut evaluator, end));
    let below = greatest.as_ref().map_or(Formula::TRUE, |end| logic.at_most(&point[1], end));
    let domain = logic.all([evaluator.path, above, below]);
    if !evaluator.was_defined(Formula::TRUE) {
        return Err("the ends of its ranges are not shown to be defined".into());
    }
    if greatest.is_some() && !logic.refutes(&[domain, !logic.at_most(&point[1], &point[0])]) {
        return Err("its second variable may exceed the size of the point".into());
    }

    evaluator.assumed_false = atoms;
    evaluator.path = Formula::TRUE;
    let admitted = filter.map_or(Formula::TRUE, |filter| evaluator.truth(filter, frame));
    if !evaluator.was_defined(domain) {
        return Err("`where` is not shown to be defined at the cells where no game has a tested value".into());
    }
    if logic.refutes(&[domain, admitted]) {
        return Ok(false);
    }
    let is_true = evaluator.truth(holds, frame);
    if !evaluator.was_defined(logic.and(domain, admitted)) {
        return Err("`holds` is not shown to be defined at the cells where no game has a tested value".into());
    }
    if !logic.refutes(&[domain, admitted, !is_true]) {
        return Err("it might fail at a cell where no game has a tested value".into());
    }
    Ok(true)
}

#[derive(Default)]
struct Atoms {
    exprs: Vec<Expr>,
    feeds: Vec<Feed>,
    sources: Vec<Source>,
    descriptions: Vec<String>,
    recognised: Vec<((GameId, Vec<i64>), SlidingGame)>,
}

impl Atoms {
    /// Adds the expression if it has the form of an atom. Other queries stay calls, which the proof must
    /// show are not reached off the support.
    fn consider(&mut self, program: &Program, expr: &Expr) -> Result<(), Inapplicable> {
        let Kind::Call(Callee::Game(query), args) = &expr.kind else { return Ok(()) };
        let Ask::Has(value @ 0..=HIGHEST_VALUE) = query.ask else { return Ok(()) };
        let uses_both = [0, 1].iter().all(|&slot| args.contains(&Expr::local(slot)));
        if !uses_both || self.exprs.contains(expr) || self.exprs.len() == MAX_ATOMS {
            return Ok(());
        }
        let game = &program.games[query.game.0];
        let heaps = Heaps::of(program, game)?;
        let mirrored = match heaps.0.map(|index| &args[index].kind) {
            [Kind::Local(0), Kind::Local(1)] => false,
            [Kind::Local(1), Kind::Local(0)] => true,
            _ => return Ok(()),
        };
        let Some(fixed) = heaps.others(args).map(Expr::as_small).collect::<Option<Vec<_>>>() else { return Ok(()) };
        let key = (query.game, fixed);
        let rules = match self.recognised.iter().find(|(known, _)| *known == key) {
            Some((_, rules)) => rules.clone(),
            None => {
                let rules = recognise(program, game, heaps, &key.1)?;
                self.descriptions.push(format!("`{}` has {}", game.name, describe(&rules)));
                self.recognised.push((key, rules.clone()));
                rules
            }
        };
        let convention = convention(query.play);
        let known = self.sources.iter().position(|source| source.rules == rules && source.convention == convention);
        let source = known.unwrap_or_else(|| {
            self.sources.push(Source { rules, convention, highest: 0 });
            self.sources.len() - 1
        });
        self.sources[source].highest = self.sources[source].highest.max(value);
        self.feeds.push(Feed { source, value, mirrored });
        self.exprs.push(expr.clone());
        Ok(())
    }

    fn replace_by_bit(&self, expr: &mut Expr) {
        if let Some(bit) = self.exprs.iter().position(|atom| atom == expr) {
            let masked = Expr::apply(Function::BitAnd, [Expr::local(MASK), Expr::constant(1i64 << bit)]);
            expr.kind = Expr::compare(Relation::Unequal, masked, Expr::constant(0)).kind;
        }
    }
}

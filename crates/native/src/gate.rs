//! Decides which claims are compiled. One that would take long to compile is declined, since nothing can interrupt
//! the compiler.

use upto_lang::{Callee, Expr, Inapplicable, Kind, Sort};
use upto_plan::{Plan, Storage};

/// The types that fit in machine words.
const TAKES: &[Sort] = &[Sort::Truth, Sort::Number, Sort::Tuple, Sort::List, Sort::Real];
/// The most expression nodes, after inlining. This many take some seconds to compile.
const MOST_NODES: usize = 60_000;
/// The code is compiled again whenever a table changes its layout, so nodes count once for each table.
const MOST_NODES_TIMES_TABLES: usize = 200_000;
/// Looking a value up takes as much code as this many plain nodes.
const NODES_OF_A_LOOKUP: usize = 10;
const DEEPEST_LOOPS: usize = 32;

/// A running estimate of the size of the code, in expression nodes.
struct CodeSize<'p> {
    plan: &'p Plan,
    nodes: usize,
    most_nodes: usize,
}

pub(crate) fn check(plan: &Plan) -> Result<(), Inapplicable> {
    plan.program.uses_only(&plan.claim, TAKES)?;
    let is_table = |(callee, storage): &(&Callee, &Storage)| match (callee, storage) {
        (Callee::Definition(id), Storage::Table(_)) => plan.program.definitions[id.0].arity > 0,
        _ => matches!(storage, Storage::Table(_)),
    };
    let tables = plan.storage.iter().filter(is_table).count();
    let mut size_so_far =
        CodeSize { plan, nodes: 0, most_nodes: MOST_NODES.min(MOST_NODES_TIMES_TABLES / tables.max(1)) };
    let bodies = plan.storage.keys().flat_map(|callee| match callee {
        Callee::Definition(id) => vec![&plan.program.definitions[id.0].body],
        Callee::Game(query) => plan.program.games[query.game.0].expressions(),
        Callee::Data(_) => Vec::new(),
    });
    plan.claim.expressions().into_iter().chain(bodies).try_for_each(|expr| size_so_far.add(expr, 0))
}

impl CodeSize<'_> {
    fn add(&mut self, expr: &Expr, mut loops: usize) -> Result<(), Inapplicable> {
        match &expr.kind {
            Kind::Constant(_) => return Ok(()),
            Kind::Fold(fold) => loops += fold.clauses.len(),
            Kind::Call(callee @ Callee::Definition(id), _)
                if self.plan.storage.get(callee) == Some(&Storage::Inline) =>
            {
                self.add(&self.plan.program.definitions[id.0].body, loops)?;
            }
            Kind::Call(..) => self.nodes += NODES_OF_A_LOOKUP,
            _ => {}
        }
        self.nodes += 1;
        if self.nodes > self.most_nodes {
            return Err(format!("its code would have more than {} parts", self.most_nodes).into());
        }
        if loops > DEEPEST_LOOPS {
            return Err(format!("its loops and filters nest more than {DEEPEST_LOOPS} deep").into());
        }
        expr.children().into_iter().try_for_each(|child| self.add(child, loops))
    }
}

pub(crate) fn has_lists(plan: &Plan) -> bool {
    plan.program.uses_only(&plan.claim, &[Sort::Truth, Sort::Number, Sort::Tuple, Sort::Real]).is_err()
}

//! What the wording of a claim suggests: a numeration, and a first guess.

use upto_lang::{Ask, Binding, Callee, Claim, Expr, GameQuery, Kind, Program, Relation, Value, Word};
use upto_number::{Function, Number, UBig};
use upto_solver::automata::{Automaton, Numeration, Sign, Track};

use super::Entrant;
use crate::automata::check::{
    Board, Failure, Linear, Step, Subject, Symbol, Translator, Unit, frame_of, position, reached,
};

fn word_in<'p>(program: &'p Program, expr: &Expr) -> Option<&'p Word> {
    let Kind::Call(Callee::Data(id), _) = expr.kind else { return None };
    program.data[id.0].word.as_ref()
}

/// A word whose images grow by a whole factor is likelier to have an automaton in that base than in its own numeration.
fn of_word(word: &Word) -> Option<Numeration> {
    let own = Numeration::of_morphism(&word.images)?;
    let weights: Vec<_> = (0..64).map_while(|length| own.weight(length)).collect();
    let [.., before, last] = weights[..] else { return None };
    let factor = (2..=16)
        .find(|&factor| (u128::from(before) * u128::from(factor)).abs_diff(last.into()) < u128::from(before >> 16));
    let root = |factor: u8| (2..=factor).find(|root| root.pow(factor.ilog(*root)) == factor);
    factor.and_then(root).map_or(Some(own), Numeration::base)
}

fn suggested_by(program: &Program, expr: &Expr) -> Option<Numeration> {
    use Function as F;
    match &expr.kind {
        Kind::Constant(Value::Number(Number::Surd(surd))) => Unit::of_radicand(&surd.radicand)?.numeration(),
        Kind::Apply(F::Sqrt, args) => Unit::of_radicand(&UBig::try_from(args[0].as_small()?).ok()?)?.numeration(),
        Kind::Apply(F::IsFib | F::FibIndex, _) => Some(Numeration::ZECKENDORF),
        Kind::Apply(F::Popcount | F::Xor | F::BitAnd | F::BitOr, _) => Numeration::base(2),
        _ => of_word(word_in(program, expr)?),
    }
}

/// The likeliest first. One that a part of the claim needs is tried whether or not it is here.
pub fn numerations(program: &Program, claim: &Claim) -> Vec<Entrant> {
    let usual = [
        (Some(Numeration::ZECKENDORF), 1),
        (Numeration::base(2), 1),
        (Numeration::base(3), 4),
        (Numeration::metallic(2), 4),
        (Numeration::metallic(3), 4),
        (Numeration::base(5), 4),
        (Some(Numeration::NARAYANA), 4),
        (Some(Numeration::TRIBONACCI), 4),
    ];
    let usual = usual.into_iter().filter_map(|(numeration, share)| Some((numeration?, share)));
    let parts = reached(program, claim);
    let Some(first) = parts.iter().find_map(|expr| suggested_by(program, expr)) else { return usual.collect() };
    let of_words = parts.iter().filter_map(|expr| Numeration::of_morphism(&word_in(program, expr)?.images));
    let mut entrants = vec![(first, 1)];
    for (other, share) in of_words.map(|own| (own, 2)).chain(usual.map(|(other, share)| (other, 32 * share))) {
        if entrants.iter().all(|entrant| entrant.0 != other) {
            entrants.push((other, share));
        }
    }
    entrants
}

/// Whether some finite variable has values that no swept one changes.
pub fn has_cases(claim: &Claim) -> bool {
    let is_fixed = |expr: &&Expr| !claim.swept().iter().any(|&slot| expr.uses(slot));
    (claim.domain.iter()).any(
        |binding| matches!(binding, Binding::Finite { collection, .. } if collection.children().iter().all(is_fixed)),
    )
}

/// The set that the claim says the subject is, as in `g.is_p(x, y) iff FORMULA` or `g.grundy(x, y) == FORMULA`.
pub fn stated(translator: &mut Translator, subject: &Subject) -> Step<Option<Automaton>> {
    let (board, ask) = match subject {
        Subject::Positions(board, value) => (board, Ask::Has(*value)),
        Subject::GrundyValues(board) => (board, Ask::Grundy),
        Subject::Graph(_) => return Ok(None),
    };
    let (wanted, mut sides) = (Callee::Game(GameQuery { game: board.game, play: board.play, ask }), Vec::new());
    translator.prepared.claim.holds.walk(&mut |expr| {
        if let Kind::Compare(Relation::Equal, pair) = &expr.kind {
            sides.extend([(&pair[0], &pair[1]), (&pair[1], &pair[0])]);
        }
    });
    let asks_a_game = |expr: &Expr| matches!(expr.kind, Kind::Call(Callee::Game(_), _));
    let found = sides.into_iter().find_map(|(call, formula)| match &call.kind {
        Kind::Call(callee, args) if *callee == wanted && !formula.contains(&asks_a_game) => Some((args, formula)),
        _ => None,
    });
    match found.map(|(args, formula)| set_of(translator, board, args, formula)) {
        None | Some(Err(Failure::Outside(_) | Failure::Unshown(_))) => Ok(None),
        Some(result) => result,
    }
}

fn set_of(translator: &mut Translator, board: &Board, args: &[Expr], formula: &Expr) -> Step<Option<Automaton>> {
    let (frame, mut unbound) = (&mut frame_of(Vec::new(), translator.prepared.claim.frame.len()), formula.free_slots());
    for ((arg, value), fixed) in args.iter().zip(position(board)).zip(&board.fixed) {
        match arg.kind {
            Kind::Local(slot) => (frame[slot], _) = (value, unbound.remove(&slot)),
            _ if fixed.is_some() => {}
            _ => return Ok(None),
        }
    }
    if !unbound.is_empty() {
        return Ok(None);
    }
    let mut tracks = board.tracks() as u32;
    let mut parts = vec![match translator.eval(formula, frame)? {
        Symbol::Truth(truth) => truth,
        number => {
            tracks += 1;
            translator.compare(Relation::Equal, &number, &Linear::from(Track(tracks - 1)).into())?
        }
    }];
    for track in (0..tracks).map(Track) {
        parts.push(translator.relation(&track.into(), Sign::NotNegative)?);
    }
    translator.all(parts).map(Some)
}

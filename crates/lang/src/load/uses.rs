//! Checks that `uses` names other claims, and never leads back to where it started.

use rustc_hash::FxHashMap;

use super::mistake::Mistake;
use super::syntax::{ClaimSyntax, Name};
use crate::text::excerpt::quoted;

pub fn mistakes(claims: &[ClaimSyntax]) -> Vec<Mistake> {
    let places: FxHashMap<&str, usize> =
        claims.iter().enumerate().map(|(place, claim)| (&*claim.name, place)).collect();
    if let Some(name) = claims.iter().flat_map(|claim| &claim.uses).find(|name| !places.contains_key(&*name.text)) {
        let mistake = Mistake::new(name.span, format!("`uses` names {}, which is no claim here", quoted(&name.text)));
        let mistake = mistake.help("a lemma is another [claim.NAME] of the same spec");
        return vec![mistake.suggest(&name.text, places.keys().copied())];
    }
    let circle = link_of_a_circle(claims, |name| places[&*name.text]).map(|(claim, used)| {
        let message = match claim.name == used.text {
            true => format!("{} uses itself", quoted(&claim.name)),
            false => format!("{} uses {}, which in turn rests on it", quoted(&claim.name), quoted(&used.text)),
        };
        Mistake::new(used.span, message)
            .help("a claim is its own hypothesis already; to prove two together, join them by `and` in one claim")
    });
    circle.into_iter().collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotBegun,
    Open,
    Done,
}

/// A search in depth, with a stack of its own, since a chain of claims can be long.
fn link_of_a_circle(claims: &[ClaimSyntax], place_of: impl Fn(&Name) -> usize) -> Option<(&ClaimSyntax, &Name)> {
    let mut visits = vec![Visit::NotBegun; claims.len()];
    for start in 0..claims.len() {
        let mut path = vec![(start, claims[start].uses.iter())];
        while let Some((place, rest)) = path.last_mut() {
            visits[*place] = Visit::Open;
            match rest.next().map(|used| (used, place_of(used))) {
                Some((used, next)) if visits[next] == Visit::Open => return Some((&claims[*place], used)),
                Some((_, next)) if visits[next] == Visit::NotBegun => path.push((next, claims[next].uses.iter())),
                Some(_) => {}
                None => {
                    visits[*place] = Visit::Done;
                    path.pop();
                }
            }
        }
    }
    None
}

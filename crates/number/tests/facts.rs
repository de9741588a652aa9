//! The analyses trust the table of built-ins, so each row is held to the function's definition.

use std::collections::HashSet;

use upto_limits::Meter;
use upto_number::{Calculator, Domain, Function, Number, Range};

const ARGUMENTS: [i64; 14] = [-97, -8, -1, 0, 1, 2, 3, 4, 5, 12, 30, 64, 97, 360];

fn all_arguments(arity: usize) -> Vec<Vec<i64>> {
    (0..arity).fold(vec![Vec::new()], |lists, _| {
        lists.iter().flat_map(|list| ARGUMENTS.map(|next| [&list[..], &[next]].concat())).collect()
    })
}

fn value(function: Function, args: &[i64]) -> Option<Number> {
    let args: Vec<_> = args.iter().copied().map(Number::from).collect();
    Calculator::new(Meter::unlimited().into()).apply(function, &args).ok()
}

#[test]
fn each_function_keeps_to_its_row() {
    for &function in Function::ALL {
        let facts = function.facts();
        for args in all_arguments(function.arity()) {
            let result = value(function, &args);
            let place = format!("{}{args:?}", facts.name);
            if function.is_defined_at_integers(|index, least| args[index] >= least) {
                assert!(result.is_some(), "{place} is in the domain");
            }
            let is_below =
                |(domain, arg): (&Domain, &i64)| matches!(domain, Domain::AtLeast(least) if *arg < (*least).into());
            if facts.domain.iter().zip(&args).any(is_below) {
                assert_eq!(result, None, "{place} is outside the domain");
            }
            let Some(result) = result else { continue };
            if facts.range != Range::Any {
                let (least, most) = function.result_bounds(args[0].abs().into(), args[args.len() - 1].abs().into());
                let is_within =
                    |end: i128, order| [i128::MIN, i128::MAX].contains(&end) || result.cmp(&end.into()) != order;
                assert!(result.is_integer(), "{place}");
                assert!(
                    is_within(least, std::cmp::Ordering::Less) && is_within(most, std::cmp::Ordering::Greater),
                    "{place}"
                );
            }
            if facts.rises_from.is_some_and(|least| args[0] >= least) {
                assert!(value(function, &[&[args[0] + 1], &args[1..]].concat()) >= Some(result), "{place} falls");
            }
        }
    }
}

#[test]
fn no_two_functions_hash_alike() {
    let tags: HashSet<_> = Function::ALL.iter().map(|function| function.facts().tag).collect();
    assert_eq!(tags.len(), Function::ALL.len());
}

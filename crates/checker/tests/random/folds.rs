//! Comprehensions that the planner carries forward or indexes.

use upto_checker::{Options, Spec, Verdict};
use upto_testing::{for_all, fragments};

use crate::agree;

#[test]
fn random_folds_agree_with_the_reference() {
    // With a claim that cannot fail, an error is reached wherever it lies.
    let verdicts =
        for_all(130, fragments::folds::spec, |text| [agree(text), agree(&text.replace("!= n % 5", "< 5"))]).concat();
    assert!([Verdict::Verified, Verdict::Refuted, Verdict::Error].iter().all(|verdict| verdicts.contains(verdict)));
}

#[test]
fn the_usual_spellings_are_carried_or_indexed() {
    for (holds, storage) in [
        ("sum(j*j for j in 1..n) > 0", "window"),
        ("max(b(j) for j in 1..n if is_prime(j)) > 0", "window"),
        ("part(1, n) > part(3, n)", "window"),
        ("any(b(j) == n for j in 0..n)", "index"),
        ("count(b(j) == n for j in 0..n) == 0", "index"),
        ("first(j for j in 0.. if b(j) > n) > 0", "index"),
        ("nth(n, j for j in 0.. if is_prime(j)) > 0", "window"),
        ("first(k for k in 1.. if gcd(k, b(n)) > 1 and all(b(j) != k for j in 1..n)) > 0", "window"),
    ] {
        let define = "b(n) = xor(n, n // 2)\npart(r, h) = count(j % 4 == r for j in 1..h)";
        let spec =
            Spec::parse(&format!("define = '''{define}'''\n[claim.c]\nfor = 'n >= 3'\nholds = '{holds}'")).unwrap();
        let explanation = upto_checker::internal::explain(&spec, &Options::default()).unwrap();
        assert!(explanation.contains(storage), "{explanation}");
    }
}

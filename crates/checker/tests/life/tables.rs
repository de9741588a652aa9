//! The tables of games of several heaps, saved and taken up again.

use upto_checker::internal::check_all;
use upto_checker::{Options, Spec, Verdict};

use crate::folder::Folder;
use crate::gist;

const WYTHOFF: &str = "'(x - k, y) for k in 1..x', '(x, y - k) for k in 1..y', '(x - k, y - k) for k in 1..min(x, y)'";

/// Each claim first fails, or first admits a point, between its first bound and its last.
#[test]
fn a_run_from_saved_tables_ends_as_a_fresh_one_does() {
    let two = |more: &str, claim: &str| {
        format!("[game.g]\nposition = '(x, y)'\nmoves = [{WYTHOFF}{more}]\n[claim.c]\nfor = 'x >= 0, y >= 0'\n{claim}")
    };
    let three = |last_move: &str, holds: &str| {
        format!(
            "[game.g]\nposition = '(x, y, z)'\nmoves = ['(x - k, y, z) for k in 1..x', '(x, y - k, z) for k in 1..y', \
             '{last_move}']\n[claim.c]\nfor = 'x >= 0, y >= 0, z >= 0'\nholds = '{holds}'"
        )
    };
    let (knight, long_slide) = (", '(x - 1, y - 2)'", ", '(x - 2*k, y - k) for k in 1..y'");
    let streamed = "holds = 'x + y < 700 or g.grundy(x, y) % 97 != 5'";
    for (text, bounds) in [
        (two("", streamed), [127, 300, 500]),
        (two("", streamed), [256, 349, 350]),
        (two(knight, streamed), [200, 340, 500]),
        (two(long_slide, streamed), [200, 260, 500]),
        (two("", "where = 'x > 210'\nholds = 'g.grundy(x, y) <= x + y'"), [200, 205, 300]),
        (two(knight, "holds = 'x + y < 700 or g.grundy(x + 1, y) % 97 != 5'"), [200, 300, 500]),
        (three("(x - k, y, z - k) for k in 1..min(x, z)", "x + y < 70 or g.grundy(x, y, z) != 41"), [20, 30, 60]),
        (three("(x - j, y, z - k) for k in 1..z for j in 0..k", "g.is_p(x, y, z) implies x + z < 50"), [20, 24, 60]),
    ] {
        let (spec, folder) = (Spec::parse(&text).unwrap(), Folder::new());
        for bound in bounds {
            let mut options = folder.options(bound, true);
            options.run.always_save_state = true;
            let resumed = check_all(&[(&spec, &options)], &mut &folder).remove(0).unwrap().report.claims.remove(0);
            let mut fresh = Options::default();
            fresh.bound = options.bound;
            assert_eq!(gist(&resumed), gist(&spec.check(&fresh).unwrap().claims[0]), "{text}\nto {bound}");
            assert!(bound > bounds[0] || (resumed.verdict != Verdict::Refuted && folder.state_bytes() > 900), "{text}");
        }
        assert_eq!(folder.notes().iter().find(|note| note.contains("state file")), None, "{text}");
    }
}

//! Searches for the first place in a sequence whose key matches a target.
//!
//! The thread's index (`FirstPlaces`) is asked first. If it knows no match, the search goes on from the first place
//! that the index has not seen, and adds each key to it, so that later searches need not compute that key again.

use upto_lang::TupleShaped;
use upto_lang::{Callee, DefId, Relation};
use upto_plan::{Index, Storage};

use super::expr::Want;
use super::val::Join;
use super::{Emitter, Int, Val};
use crate::runtime::helpers;

impl Emitter<'_, '_> {
    pub(super) fn search_index(&mut self, id: DefId, index: Index, args: &[Val]) -> Option<Val> {
        let earlier = self.plan.storage.range(..Callee::Definition(id));
        let number = earlier.filter(|(_, storage)| matches!(storage, Storage::Index(_))).count();
        let args = self.words(args)?;
        let (target, last) = (args[0], args.get(1).copied());
        let answer = |this: &mut Self, join: &mut Join, place: Int| {
            let val = last.map_or(place.into(), |last| Val::Truth(this.compare_ints(Relation::AtMost, place, last)));
            this.arrive(join, val);
            None
        };
        let (mut join, known) = (Join::default(), self.ask_helper(helpers::find_place, number, &[target], 2));
        let is_known = self.compare_ints(Relation::Unequal, known[0], Int::constant(0));
        self.when(is_known, false, |this| answer(this, &mut join, known[1]));
        let exhausted = self.count_up(known[1], last, &mut |this, place| {
            let keyed = this.call_with(Callee::Definition(index.key), vec![place.into()], Want::Whole)?;
            let (counts, words) = (keyed.parts()[0].truth(), this.words(&[keyed])?);
            this.ask_helper(helpers::note_place, number, &[place, words[0], words[1]], 0);
            let answers = this.compare_ints(index.relation, words[1], target);
            let found = this.both(counts, answers);
            this.when(found, false, |this| answer(this, &mut join, place));
            Some(())
        });
        if exhausted.is_some() {
            let no = self.truth(false);
            self.arrive(&mut join, Val::Truth(no));
        }
        self.merge(join)
    }
}

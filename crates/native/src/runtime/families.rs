//! Steps through partitions, permutations and the like in one list, which is changed in place.

use upto_number::{Family, Member};

use super::context::{Context, Status};
use super::lists::List;

/// In place of the level of a claim's variable, for a loop that ends before compiled code leaves.
pub(crate) const NO_LEVEL: i64 = -1;

#[derive(Default)]
pub(crate) struct Enumeration {
    /// `None` after the last.
    member: Option<Member>,
    /// Its place in the family, from 0.
    index: i64,
    /// The list that shows it, and the alphabet with the width of its rows.
    view: Option<(List, Option<(List, usize)>)>,
}

impl Enumeration {
    #[inline]
    fn show_from(&self, kept: usize) -> Option<()> {
        let (items, (list, alphabet)) = (self.member.as_ref()?.items(), self.view?);
        list.set_length(items.len());
        let changed = items.iter().copied().enumerate().skip(kept);
        match alphabet {
            None => changed.for_each(|(place, part)| list.fill(place, &[part as i64])),
            Some((letters, 1)) => {
                let letters = letters.words(1);
                changed.for_each(|(place, letter)| list.fill(place, &[letters[letter]]));
            }
            Some((letters, width)) => {
                changed.for_each(|(place, letter)| {
                    list.fill(place * width, &letters.words(width)[letter * width..][..width])
                });
            }
        }
        Some(())
    }
}

/// Takes the alphabet or 0, the width of its rows, the size, the level, and whether that level goes on where it was left.
/// Gives the enumeration and its list.
pub(crate) extern "C" fn open_family(context: &mut Context, family: usize) -> Status {
    let [alphabet, width, size, level, goes_on] = [0, 1, 2, 3, 4].map(|at| context.arg(at) as i64);
    // SAFETY: compiled code passes a live list.
    let alphabet = (alphabet != 0).then(|| (unsafe { List::at(alphabet) }, width as usize));
    let (family, letters) = (Family::ALL[family], alphabet.map_or(0, |(letters, _)| letters.length()));
    let Some(list) =
        context.lists.allocate(if family.has_size() { size.max(0) as usize } else { letters }, width as usize)
    else {
        return Status::Retry;
    };
    let enumeration = if level == NO_LEVEL {
        let scratch = context.open_scratch();
        &mut context.scratch[scratch].enumeration
    } else {
        &mut context.domain_enumerations[level as usize]
    };
    if goes_on == 0 {
        (enumeration.member, enumeration.index) =
            (usize::try_from(size).ok().and_then(|size| Member::first(family, letters, size)), 0);
    }
    enumeration.view = Some((list, alphabet));
    enumeration.show_from(0);
    (context.out[0], context.out[1]) = (&raw mut **enumeration as i128, list.address().into());
    Status::Done
}

/// Goes on to the member at this index, and says whether there is one.
pub(crate) extern "C" fn seek(enumeration: &mut Enumeration, index: i64) -> i64 {
    let mut kept = usize::MAX;
    while enumeration.index < index {
        let Some(unchanged) = enumeration.member.as_mut().and_then(Member::advance) else {
            enumeration.member = None;
            return 0;
        };
        (kept, enumeration.index) = (kept.min(unchanged), enumeration.index + 1);
    }
    enumeration.show_from(kept).is_some().into()
}

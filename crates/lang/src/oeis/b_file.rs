//! B-files: an index and a term on each line, and comments after `#`.

use super::{Fault, Sequence, index, lines, term};
use crate::BadInput;
use crate::text::excerpt::quoted;

pub fn read(text: &str) -> Result<Sequence, Fault> {
    let mut sequence = Sequence::default();
    for (number, line) in lines(text) {
        let content = line.split_once('#').map_or(line, |(before, _)| before);
        if !content.is_empty() {
            add(&mut sequence, content).map_err(|cause| Fault::at(number, cause))?;
        }
    }
    if sequence.terms.is_empty() { Err(Fault::of_file("the file has comments but no terms")) } else { Ok(sequence) }
}

fn add(sequence: &mut Sequence, line: &str) -> Result<(), BadInput> {
    let mut words = line.split_whitespace();
    let (Some(written_index), Some(written_term), None) = (words.next(), words.next(), words.next()) else {
        return Err(format!(
            "{} is not a line of a b-file, which has an index, a space and a term, or starts with `#`",
            quoted(line)
        )
        .into());
    };
    let found = index("index", written_index)?;
    if sequence.terms.is_empty() {
        sequence.offset = found;
    }
    let last = sequence.offset + sequence.terms.len() as i64 - 1;
    if found > last + 1 {
        return Err(format!("there is a gap in the indices: {found} follows {last}").into());
    } else if found < sequence.offset {
        return Err(format!("the indices must ascend, but {found} follows {last}").into());
    } else if found <= last {
        return Err(format!("the index {found} is repeated; {} should come next", last + 1).into());
    }
    sequence.terms.push(term(written_term)?);
    Ok(())
}

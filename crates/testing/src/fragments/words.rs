//! Morphisms, given as the image of each letter.

/// The first letters of the fixed point, by rewriting.
pub fn fixed_point(images: &[Vec<usize>], length: usize) -> Vec<usize> {
    let (mut word, mut next) = (images[0].clone(), 1);
    while word.len() < length {
        word.extend_from_slice(&images[word[next]]);
        next += 1;
    }
    word
}

/// The part of a spec that calls the fixed point `w`.
pub fn word_table(images: &[Vec<usize>]) -> String {
    let entry = |(letter, image): (usize, &Vec<usize>)| {
        format!("{letter} = '{}'", image.iter().map(usize::to_string).collect::<String>())
    };
    format!("[word.w]\nmorphism = {{ {} }}\n", images.iter().enumerate().map(entry).collect::<Vec<_>>().join(", "))
}

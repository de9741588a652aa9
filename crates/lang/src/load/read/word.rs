//! Reading `[word.NAME]`.

use std::collections::BTreeMap;

use toml::de::{DeTable, DeValue};

use super::table::{Item, SpecReader, exact_number, span_of, wrong_kind};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::Name;
use crate::text::excerpt::quoted;
use crate::{Data, Span, Word};

const KEYS: &[&str] = &["morphism", "coding"];
const LONGEST_IMAGE: usize = 10_000;
const MORPHISM: &str = "write morphism = { 0 = \"01\", 1 = \"0\" }";

type ByLetter<T> = BTreeMap<u8, (T, Span)>;

impl SpecReader<'_> {
    pub fn word(&mut self, name: &Name, table: &DeTable) -> Option<Data> {
        let header = format!("[word.{}]", name.text);
        let all_known = self.check_keys(table, &header, KEYS);
        let word = match table.get("morphism") {
            Some(morphism) => word(morphism, table.get("coding")),
            None if all_known => Err(Mistake::new(name.span, format!("{header} has no `morphism`")).help(MORPHISM)),
            None => return None,
        };
        Some(Data {
            name: name.text.clone(),
            arity: 1,
            terms: Vec::new(),
            places: BTreeMap::new(),
            is_flattened_triangle: false,
            word: Some(self.keep(word)?),
        })
    }
}

fn by_letter<T>(key: &str, item: &Item, help: &str, read: impl Fn(&Item) -> Outcome<T>) -> Outcome<ByLetter<T>> {
    let DeValue::Table(table) = item.get_ref() else {
        return Err(wrong_kind(key, "a table with an entry for each letter", item).help(help));
    };
    let mut entries = BTreeMap::new();
    for (letter, value) in table {
        let &[digit @ b'0'..=b'9'] = letter.get_ref().as_bytes() else {
            return Err(not_a_letter(letter.get_ref(), span_of(letter)));
        };
        entries.insert(digit - b'0', (read(value)?, span_of(value)));
    }
    Ok(entries)
}

fn not_a_letter(text: &str, span: Span) -> Mistake {
    Mistake::new(span, format!("{} is not a letter: the letters of a word are the digits 0 to 9", quoted(text)))
        .help("number the letters from 0, and give other values with `coding`")
}

fn image(item: &Item) -> Outcome<Vec<u8>> {
    let DeValue::String(text) = item.get_ref() else {
        return Err(wrong_kind("image", "a string of letters", item).help(MORPHISM));
    };
    if !(1..=LONGEST_IMAGE).contains(&text.len()) {
        return Err(Mistake::new(span_of(item), format!("an image must have from 1 to {LONGEST_IMAGE} letters")));
    }
    let letter = |letter: char| {
        letter.to_digit(10).map(|digit| digit as u8).ok_or_else(|| not_a_letter(&letter.to_string(), span_of(item)))
    };
    text.chars().map(letter).collect()
}

fn code(item: &Item) -> Outcome<i64> {
    let integer = exact_number(item).and_then(|number| number.small());
    integer.ok_or_else(|| {
        Mistake::new(span_of(item), "`coding` must give each letter an integer of at most 63 bits, without quotes")
    })
}

fn word(morphism: &Item, coding: Option<&Item>) -> Outcome<Word> {
    let images = by_letter("morphism", morphism, MORPHISM, image)?;
    let has_no_image =
        |letter: u8, span| Mistake::new(span, format!("the morphism gives the letter {letter} no image"));
    match images.get(&0).ok_or_else(|| has_no_image(0, span_of(morphism)).help("the word starts with 0"))? {
        (image, _) if matches!(image[..], [0, _, ..]) => {}
        (_, span) => {
            return Err(Mistake::new(
                *span,
                "the image of 0 must start with 0 and be longer than it, for there to be a fixed point",
            )
            .help("renumber the letters, or take a power of the morphism"));
        }
    }
    for (image, span) in images.values() {
        image
            .iter()
            .find(|letter| !images.contains_key(letter))
            .map_or(Ok(()), |&letter| Err(has_no_image(letter, *span)))?;
    }
    let codes = coding.map(|item| by_letter("coding", item, "write coding = { 0 = 1, 1 = -1 }", code)).transpose()?;
    if let Some((item, codes)) = coding.zip(codes.as_ref()) {
        if let Some((&letter, (_, span))) = codes.iter().find(|(letter, _)| !images.contains_key(letter)) {
            return Err(has_no_image(letter, *span));
        }
        if let Some(letter) = images.keys().find(|letter| !codes.contains_key(letter)) {
            return Err(Mistake::new(span_of(item), format!("`coding` gives the letter {letter} no value")));
        }
    }
    let (mut met, mut word) = (vec![0], Word { images: Vec::new(), coding: Vec::new() });
    while let Some(&letter) = met.get(word.images.len()) {
        let number = |part: &u8| {
            met.extend(Some(*part).filter(|part| !met.contains(part)));
            met.iter().take_while(|known| *known != part).count() as u8
        };
        word.images.push(images[&letter].0.iter().map(number).collect());
        word.coding.push(codes.as_ref().map_or(letter.into(), |codes| codes[&letter].0));
    }
    Ok(word)
}
